"""Make `english` with the commands that users have. A run that was stopped goes on.

    python -m scripts.recipes.english DATA WORK --text BROWN NOVELS

The network learns IAM, and then IAM and Copiste. The language model stays that of the first step.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import hwr
from hwr.language.pruning import prune
from hwr.model.catalogue import model_path
from hwr.model.file import load_model, save_model

_NGRAM_ENTRIES = 3_000_000


def english(data: Path, work: Path, text: list[Path], output: Path, epochs: int | None) -> None:
    iam, dev = data / "iam" / "train.tsv", data / "iam" / "dev.tsv"
    first, second = work / "iam.hwr", work / "iam-and-copiste.hwr"
    if not first.exists():
        hwr.train(iam, first, dev=dev, text=text, language="en", epochs=epochs)
    if not second.exists():
        hands = [iam, data / "copiste" / "train"]
        hwr.train(hands, second, dev=dev, base=first, epochs=epochs or 6)
    model = load_model(first)
    words = model.first_language.model
    words = replace(words, ngram=prune(words.ngram, _NGRAM_ENTRIES))
    languages = {"en": replace(model.first_language, model=words)}
    card = replace(load_model("english").card, rates=())
    model = replace(model, optical=load_model(second).optical, languages=languages, card=card)
    untuned = work / "untuned.hwr"
    save_model(model, untuned, compact=True)
    hwr.tune(untuned, dev, work / "tuned.hwr")
    save_model(load_model(work / "tuned.hwr"), output, compact=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds iam/ and copiste/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("-o", "--output", type=Path, default=model_path("english"))
    given = parser.parse_args()
    english(given.data, given.work, given.text, given.output, given.epochs)


if __name__ == "__main__":
    main()
