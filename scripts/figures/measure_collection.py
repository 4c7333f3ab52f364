"""Train on a collection of transcribed pages with default options, and score its test pages.

    python -m scripts.figures.measure_collection FOLDER [--from english] [--pages N --draws 3]

FOLDER holds train/ and test/, each with images and their PAGE or ALTO files.
"""

import argparse
import random
from pathlib import Path
from statistics import mean

import hwr
from hwr.collection.inputs import read_collection
from hwr.scoring.errors import error_rates
from scripts.benchmarks.timed import run_hwr


def page_errors(model: Path, test: Path) -> tuple[float, float]:
    """The CER of whole pages, with their lines given in XML and with their lines found."""
    recognizer, pages = hwr.Recognizer.load(model), read_collection(test).pages
    truths = [" ".join(line.text for line in page.lines if line.text) for page in pages]
    rates = []
    for inputs in ([page.layout for page in pages], [page.image for page in pages]):
        results = recognizer.decode_files(inputs, layout="page")
        texts = [" ".join(line.transcription.text for line in page.lines) for page in results]
        rates.append(error_rates(zip(truths, texts, strict=True))[1])
    return rates[0], rates[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--from", dest="base")
    parser.add_argument("--pages", type=int, help="train on this many pages, drawn at random")
    parser.add_argument("--draws", type=int, default=1)
    parser.add_argument("--without-pytorch", action="store_true")
    parser.add_argument("--bare", action="store_true", help="also read the pages without their XML")
    parser.add_argument("-o", "--output", type=Path, default=Path("work/collections"))
    options = parser.parse_args()

    options.output.mkdir(parents=True, exist_ok=True)
    test, rates = options.folder / "test", []
    files = [page.layout for page in read_collection(options.folder / "train").pages]
    for draw in range(options.draws):
        parts = [options.folder.name, Path(options.base or "scratch").stem, options.pages or "all"]
        name = "-".join(map(str, [*parts, draw, *["frozen"] * options.without_pytorch]))
        model, text = options.output / f"{name}.hwr", options.output / f"{name}.tsv"
        data = (
            random.Random(draw).sample(files, options.pages) if options.pages else [files[0].parent]
        )
        start = ["--from", options.base] if options.base else []
        cost = run_hwr("train", *data, *start, "-o", model, pytorch=not options.without_pytorch)
        run_hwr("decode", test, "--model", model, "-o", text)
        score = hwr.score(test, text)
        rates.append(score.cer)
        print(f"{name}: {cost}; test CER {score.cer:.2f}, WER {score.wer:.2f}", flush=True)
        if options.bare:
            print("page CER {:.2f} with XML, {:.2f} without".format(*page_errors(model, test)))
    if options.draws > 1:
        print(f"mean CER {mean(rates):.2f}")


if __name__ == "__main__":
    main()
