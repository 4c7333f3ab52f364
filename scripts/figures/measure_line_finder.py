"""Score the built-in line finder against pages whose lines are known.

    python scripts/measure_line_finder.py FOLDER... [--overlays OUT]

A transcribed line is found when exactly one detected polygon covers at least 75% of its baseline.
A detected line is spurious when it covers less than 25% of every baseline, transcribed or not.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.document.page import Line
from hwr.document.shapes import Points
from hwr.imaging.loading import load_image
from hwr.recognition.cutting import Cutter
from hwr.segmenting.classic.finder import find_lines
from hwr.support.arrays import Array
from hwr.support.errors import InputError


def coverage(baselines: Sequence[Points], polygons: Sequence[Points]) -> Array:
    """Return float[baselines, polygons]: the share of each baseline's length in each polygon."""
    shares = np.zeros((len(baselines), len(polygons)))
    outlines = [np.array(polygon, np.float32) for polygon in polygons]
    for row, baseline in enumerate(map(np.array, baselines)):
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(baseline, axis=0).T))]
        steps = (np.arange(100) + 0.5) / 100 * along[-1]
        points = np.column_stack([np.interp(steps, along, axis) for axis in baseline.T]).tolist()
        for column, outline in enumerate(outlines):
            inside = [cv2.pointPolygonTest(outline, point, False) >= 0 for point in points]
            shares[row, column] = np.mean(inside)
    return shares


def judge(lines: Sequence[Line], polygons: Sequence[Points]) -> tuple[list[Line], Array]:
    """Return the transcribed lines that were missed, and which polygons are spurious."""
    shares = coverage([line.baseline for line in lines], polygons)
    found = (shares >= 0.75).sum(axis=1) == 1
    missed = [line for line, hit in zip(lines, found, strict=True) if line.text and not hit]
    return missed, (shares < 0.25).all(axis=0)


def draw(grey: Array, polygons: Sequence[Points], missed: Sequence[Line], path: Path) -> None:
    """Save the page with detected lines in blue and missed baselines in red."""
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    cv2.polylines(picture, [np.int32(polygon) for polygon in polygons], True, (0, 90, 255), 2)
    cv2.polylines(picture, [np.int32(line.baseline) for line in missed], False, (255, 0, 0), 4)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


def measure(folder: Path, overlays: Path | None) -> str:
    total: Counter[str] = Counter()
    seconds = 0.0
    for page in read_collection(folder).pages:
        if page.image is None or page.layout is None:
            continue
        cut = Cutter().cut_page(page)
        for problem in cut.problems:
            print(problem, file=sys.stderr)
        lines = [each.line for each in cut.lines if each.line.baseline]
        grey = load_image(page.image, page.image_index)
        start = time.process_time()
        polygons = [polygon for polygon, _ in find_lines(grey)]
        seconds += time.process_time() - start
        missed, spurious = judge(lines, polygons)
        transcribed = sum(bool(line.text) for line in lines)
        total.update(pages=1, lines=transcribed, missed=len(missed), spurious=int(spurious.sum()))
        if overlays:
            draw(grey, polygons, missed, overlays / f"{page.layout.stem}.png")
    if not total["lines"]:
        raise InputError(f"{folder}: has no transcribed lines with baselines")
    found = total["lines"] - total["missed"]
    return (
        f"{folder}: {total['pages']} pages, {found} of {total['lines']} lines found "
        f"({found / total['lines']:.1%}), {total['spurious']} spurious, "
        f"{seconds / total['pages']:.2f} s of CPU a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, help="PAGE or ALTO files and their images")
    parser.add_argument("--overlays", type=Path, help="a folder for a picture of each page")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    try:
        for folder in arguments.folders:
            print(measure(folder, arguments.overlays))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
