"""What a model gains on one hand, from its bare scans or from their transcripts.

    python -m scripts.figures.measure_hand DATA hooker test --pages 60 --self-train

DATA is as for the recipes. The pages are spread evenly over the source's training fold.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from hwr import Recognizer
from hwr.collection.inputs import read_collection
from scripts.benchmarks.timed import run_hwr
from scripts.figures.measure_accuracy import measure
from scripts.recipes.sources import named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("source")
    parser.add_argument("fold", choices=["dev", "test"])
    parser.add_argument("--from", dest="base", default="general")
    parser.add_argument("--pages", type=int)
    parser.add_argument("--self-train", action="store_true")
    parser.add_argument("--without-pytorch", action="store_true")
    given = parser.parse_args()

    pages = read_collection(named(given.source).paths(given.data, "train")).pages
    count = min(given.pages or len(pages), len(pages))
    pages = [pages[number * len(pages) // count] for number in range(count)]
    with TemporaryDirectory() as folder:
        model = Path(folder, "hand.hwr")
        # A copy of a scan has no transcript beside it.
        inputs = [shutil.copy(x.image, folder) if given.self_train else x.layout for x in pages]
        options = ["--from", given.base, "-o", model, *["--self-train"] * given.self_train]
        cost = run_hwr("train", *inputs, *options, pytorch=not given.without_pytorch)
        print(f"{count} pages: {cost}")
        print(measure(Recognizer.load(model), given.source, given.data, given.fold))


if __name__ == "__main__":
    main()
