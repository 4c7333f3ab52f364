"""Train and score recognisers on IAM.

    python -m scripts.recipes.iam IAM --splits DIR --text FILE... [--systems NAME...] [-o DIR]

The Gaussian and polynomial systems have the paper's closed vocabulary of 50,000 words. Models and
transcripts are left in the output folder, and a row of figures is printed for each system.
"""

import argparse
from pathlib import Path

import hwr
from scripts.benchmarks.timed import run_hwr

PAPER = ["--closed-vocabulary", "--lexicon-size", "50000"]
SYSTEMS = {"gmm": PAPER, "poly1": PAPER, "poly2": PAPER, "poly3": PAPER, "conv": []}


def error_rates(folder: Path, model: object, name: str) -> str:
    """WER and CER on dev and test with punctuation as words, then the same for plain words."""
    cells = {"punctuation": [], "words": []}
    for fold in ("dev", "test"):
        reference, hypotheses = folder / f"{fold}.tsv", folder / f"{name}-{fold}.tsv"
        run_hwr("decode", reference, "--model", model, "-o", hypotheses)
        for tokens, row in cells.items():
            score = hwr.score(reference, hypotheses, tokens=tokens)
            row.append(f"{fold} {score.wer:.1f} / {score.cer:.1f}")
    return " | ".join([*cells["punctuation"], "at white space: " + ", ".join(cells["words"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root", type=Path, help="the database, with ascii/ and lines/")
    parser.add_argument("--splits", type=Path, required=True)
    parser.add_argument(
        "--text", type=Path, nargs="*", default=[], help="without dev and test text"
    )
    parser.add_argument(
        "--systems", nargs="+", choices=[*SYSTEMS, "english"], default=["gmm", "poly2", "conv"]
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("work/iam"))
    options = parser.parse_args()

    folder = options.output
    run_hwr("prepare", "iam", options.root, "--splits", options.splits, "-o", folder)
    data = [folder / "train.tsv", "--dev", folder / "dev.tsv"]
    data += [argument for path in options.text for argument in ("--text", path)]
    for name in options.systems:
        model, cost = (name, "bundled") if name == "english" else (folder / f"{name}.hwr", "")
        cost = cost or run_hwr("train", *data, "--features", name, *SYSTEMS[name], "-o", model)
        print(f"| {name} | {cost} | {error_rates(folder, model, name)} |", flush=True)


if __name__ == "__main__":
    main()
