"""Score a line finder against pages whose lines are known.

    python -m scripts.figures.measure_line_finder DATA test [--finder F] [--sets NAME...]

A true and a found line match, one to one, when three quarters of each baseline lie within 0.4 of
the page's median line height of the other. So a line that joins two cells matches nothing.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.distance import cdist

from hwr.collection.inputs import read_collection
from hwr.document.page import Line, Page
from hwr.document.turning import quarters_to_level
from hwr.imaging.loading import load_image
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter
from hwr.recognition.reader import Reader
from hwr.scoring.errors import error_rates
from hwr.segmenting.finders import load_finder
from hwr.support.arrays import Array
from hwr.support.threads import single_threaded_libraries
from scripts.recipes.convention import fold
from scripts.recipes.sources import named

SETS = {
    "dev": ["peraire", "htromance", "cremma-18", "copiste", "stanford", "tapuscorpus"],
    "test": ["registers", "cremma-19", "peraire", "copiste-test"],
}


def _run(line: Line) -> Array:
    return np.r_[0, np.hypot(*np.diff(line.baseline, axis=0).T).cumsum()]


def _dotted(line: Line, step: float) -> Array:
    run = _run(line)
    places = np.linspace(0, run[-1], max(int(run[-1] / step), 8))
    return np.column_stack([np.interp(places, run, axis) for axis in np.transpose(line.baseline)])


def matches(truth: Sequence[Line], found: Sequence[Line]) -> dict[int, int]:
    """For each true line that was found, the number of the found one."""
    heights = (
        cv2.contourArea(np.float32(x.polygon)) / max(_run(x)[-1], 1) for x in truth if x.polygon
    )
    near = 0.4 * np.median(list(heights))
    ours, theirs = ([_dotted(line, near / 2) for line in lines] for lines in (truth, found))
    lows, highs = (np.reshape([f(d, 0) for d in theirs], (-1, 2)) for f in (np.min, np.max))
    shares = []
    for i, dots in enumerate(ours):
        for j in np.flatnonzero(
            ((lows < dots.max(0) + near) & (highs > dots.min(0) - near)).all(1)
        ):
            close = cdist(dots, theirs[j]) <= near
            shares.append((min(close.any(axis=0).mean(), close.any(axis=1).mean()), i, int(j)))
    pairs: dict[int, int] = {}
    for share, i, j in sorted(shares, reverse=True):
        if share >= 0.75 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def draw(grey: Array, found: Page, spurious: list[Line], missed: list[Line], path: Path) -> None:
    """Found baselines are blue, or orange if they match nothing, and missed ones red."""
    picture, width = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), 1 + len(grey) // 700
    colours = (missed, (255, 0, 0)), (found.lines, (0, 90, 255)), (spurious, (255, 160, 0))
    for lines, colour in colours:
        cv2.polylines(picture, [np.int32(x.baseline) for x in lines], False, colour, width)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


def measure(pages: Sequence[Page], finder: str, overlays: Path | None = None) -> str:
    total: Counter[str] = Counter()
    for page in pages:
        grey = load_image(page.image, page.image_index)
        truth = [x for x in page.scaled_to(grey.shape[::-1]).lines if len(x.baseline or ()) > 1]
        if not truth:
            continue
        if not total:  # The first page also loads the kernels.
            load_finder(finder)(grey, (), False)
        start = time.process_time()
        found = load_finder(finder)(grey, (), False)
        total["seconds"] += time.process_time() - start
        pairs = matches(truth, found.lines)
        total.update(pages=1, true=len(truth), found=len(found.lines), matched=len(pairs))
        if overlays:
            missed = [x for i, x in enumerate(truth) if i not in pairs]
            spurious = [x for j, x in enumerate(found.lines) if j not in pairs.values()]
            draw(grey, found, spurious, missed, overlays / f"{page.image.stem}.jpg")
    matched, true, count = (total[name] for name in ("matched", "true", "found"))
    return (
        f"{total['pages']} pages, F1 {200 * matched / (true + count):.1f} "
        f"(recall {100 * matched / true:.1f}, precision {100 * matched / max(count, 1):.1f}), "
        f"{total['seconds'] / total['pages']:.2f} CPU s a page"
    )


def measure_reading(pages: Sequence[Page], finder: str) -> str:
    """The CER of pages from their layouts and from bare scans, and how many turns are seen."""
    model = load_model()
    reader, cutter = Reader(model), Cutter("page", finder, model.optical)
    given, bare, turns = [], [], []
    for page in (page for page in pages if any(line.text for line in page.lines)):
        grey, truth = load_image(page.image), fold(" ".join(x.text or "" for x in page.lines))
        for pairs, known in (given, page), (bare, Page(page.id)):
            lines = reader.read(cutter.cut_pixels(known, grey), text_only=True).lines
            pairs.append((truth, fold(" ".join(item.transcription.text for item in lines))))
        for quarters in range(4):
            cut = cutter.cut_pixels(Page(page.id), np.ascontiguousarray(np.rot90(grey, quarters)))
            seen = quarters_to_level(Page("", tuple(item.line for item in cut.lines)))
            turns.append(seen == (quarters + quarters_to_level(page)) % 4)
    return (
        f"CER {error_rates(given)[1]:.1f} with the lines given and {error_rates(bare)[1]:.1f} "
        f"without; the way up is right in {sum(turns)} of {len(turns)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="as for the recipes")
    parser.add_argument("fold", choices=SETS)
    parser.add_argument("--finder", default="learned")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--overlays", type=Path, help="a folder for a picture of each page")
    parser.add_argument("--read", action="store_true", help="also read each page, and turn it")
    given = parser.parse_args()
    with single_threaded_libraries():
        for name in given.sets or SETS[given.fold]:
            pages = read_collection(named(name).paths(given.data, given.fold)).pages
            overlays = given.overlays and given.overlays / name
            print(f"{name}: {measure(pages, given.finder, overlays)}", flush=True)
            if given.read:
                print(f"{name}: {measure_reading(pages, given.finder)}", flush=True)


if __name__ == "__main__":
    main()
