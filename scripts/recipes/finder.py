"""The bundled line finder, from open collections and composed pages.

python -m scripts.recipes.finder DATA WORK -o FINDER
"""

import argparse
import logging
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hwr.segmenting.learned.network import ZONES, LayoutNetwork
from hwr.support.files import write_bytes
from hwr.training.checkpoints import Checkpoints
from hwr.training.frames import spread_over
from hwr.training.layout_examples import Cutting, Example, cutting, example
from hwr.training.neural.layout import train_layout_network
from hwr.training.samples import joined
from scripts.recipes.composed import composed_page
from scripts.recipes.lines import lines_of, pages_of
from scripts.recipes.sources import Source, named

NOTE = "Trained on the CC BY 4.0 collections that `hwr info open` credits, and on composed pages."
SHARES = {
    **{"repertoires": 20, "copiste": 6, "poilus": 6},
    **{"cremma-17": 5, "cremma-18": 8, "cremma-20": 1},
    **{"htromance": 9, "fondue-fr-18": 5, "fondue-fr-19": 5, "fondue-de-18": 2, "stanford": 2},
    **{"timeus": 3, "bronod": 2, "mariages": 2, "tapuscorpus": 3, "composed": 25},
}
_MOST_PAGES, _COMPOSED_PAGES = 130, 1500
_STAGES = (
    # steps, rate, shares
    (14_000, 0.01, SHARES),
    (24_000, 0.007, SHARES | {"repertoires": 36}),
)
_LEAST_SIDE = 1_400


def examples(name: str, data: Path, work: Path) -> list[Example]:
    path = work / f"{name}.layouts"
    if not path.exists():
        made = _composed(data, work) if name == "composed" else _real(named(name), data)
        write_bytes(path, pickle.dumps(made))
    return pickle.loads(path.read_bytes())


def _real(source: Source, data: Path) -> list[Example]:
    pages, made = pages_of(source, data, "train"), []
    for index in spread_over(len(pages), min(_MOST_PAGES, 12 * SHARES[source.name])):
        with Image.open(pages[index].image) as image:
            page = replace(pages[index], size=pages[index].size or image.size)
            image.draft("L", (_LEAST_SIDE, _LEAST_SIDE))
            grey = np.asarray(ImageOps.exif_transpose(image).convert("L"))
        if (page.size[0] > page.size[1]) == (grey.shape[1] > len(grey)) and (
            found := example(page, grey)
        ):
            made.append(_as_table(found) if source.name == "repertoires" else found)
    return made


def _as_table(page: Example) -> Example:
    points = np.concatenate(page.baselines)
    (left, top), (right, bottom) = np.quantile(points, [0.005, 0.995], axis=0)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)
    margins = page.line_height * np.array([(-0.5, -1), (0.5, -1), (0.5, 0.5), (-0.5, 0.5)])
    return page._replace(zones=[(ZONES.index("TableZone"), corners + margins)])


def _composed(data: Path, work: Path) -> list[Example]:
    def lines(*names: str) -> list:
        return [lines_of(named(name), data, "train", work, 1) for name in names]

    hand, typed = (
        joined(lines("copiste", "poilus", "htromance", "fondue-fr-18")),
        lines("tapuscorpus")[0],
    )
    return [composed_page(hand, typed, np.random.default_rng(n)) for n in range(_COMPOSED_PAGES)]


def _stage(
    number: int, start: LayoutNetwork | None, pages: list[list[Example]], work: Path, jobs: int
) -> LayoutNetwork:
    path, (steps, rate, shares) = work / f"stage{number}.finder", _STAGES[number]
    chances = np.array(list(shares.values())) / sum(shares.values())

    def draw(rng: np.random.Generator) -> Cutting:
        chosen = pages[rng.choice(len(pages), p=chances)]
        return cutting(chosen[rng.integers(len(chosen))], rng)

    if not path.exists():
        checkpoints = Checkpoints(path)
        checkpoints.fingerprint = repr((_STAGES[: number + 1], list(map(len, pages))))
        train_layout_network(draw, start, steps, rate, checkpoints, number, jobs).save(path)
        checkpoints.remove()
    return LayoutNetwork.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)
    pages = [examples(name, given.data, given.work) for name in SHARES]
    network = None
    for number in range(len(_STAGES)):
        network = _stage(number, network, pages, given.work, given.jobs)
    replace(network, note=NOTE).save(given.output)


if __name__ == "__main__":
    main()
