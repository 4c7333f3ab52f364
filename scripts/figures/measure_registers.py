"""Read the notaries' registers from their bare scans, and have `judge_records` judge the result.

    python -m scripts.figures.measure_registers DATA test [--model M] [--finder F] [--teach WORK]

The form is drawn once, from the true columns of the first page. Only the four columns of numbers
are read. With `--teach`, the model first learns five pages, which are then not judged.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from hwr.collection.inputs import read_collection
from hwr.collection.recognizer import Recognizer, adjusted_model
from hwr.document.forms import Column, Form
from hwr.document.grids import grids_of
from hwr.document.page import Line, Page, walk
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_image
from hwr.recognition.line_images import CutPage
from hwr.support.threads import single_threaded_libraries
from hwr.training.frames import spread_over
from hwr.training.recipe import train
from scripts.figures.judge_records import found_lines, judge_page, summary, true_lines
from scripts.figures.measure_line_finder import matches
from scripts.recipes.sources import REGISTERS

COLUMNS = (
    Column("No", "number", order="counting"),
    Column("Day", "number", "1", "31", "rising"),
    Column("En brevet"),
    Column("En minute"),
    Column("Parties"),
    Column("Registered", "number", "1", "31"),
    Column("Fee", "number"),
)
_PAGES_TAUGHT = 5


def drawn_form(page: Page) -> Form:
    outlines = {
        tag.label: np.float32(region.polygon)
        for region in walk(page.regions)
        for tag in region.markup.tags
    }
    own = [outlines[f"Col_{number}"] for number in range(1, len(COLUMNS) + 1)]
    widths = (cv2.contourArea(outline) / float(np.ptp(outline[:, 1])) for outline in own)
    columns = (replace(c, width=width) for c, width in zip(COLUMNS, widths, strict=True))
    return Form(tuple(columns), page.size[1])


def _judged(truth: Path, page: Page, texts: Mapping[str, str]) -> Counter[str]:
    """The judge sees only the file that a user would get."""
    lines = tuple(replace(line, text=texts.get(line.id, "")) for line in page.lines)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "found.xml"
        path.write_bytes(FORMATS["page"].render(replace(page, lines=lines), ExportOptions()))
        return judge_page(true_lines(truth), found_lines(path))


def _with_lines(cut: CutPage) -> Page:
    return replace(cut.page, lines=tuple(item.line for item in cut.lines))


def _numbers(page: Page) -> set[str]:
    return {
        line.id
        for grid in grids_of(page)
        for (_, column), cell in grid.cells.items()
        if grid.columns[column].kind == "number"
        for line in cell.lines
    }


def measure_page(recognizer: Recognizer, form: Form, truth: Page) -> dict[str, Counter[str]]:
    grey, bare = load_image(truth.image), Page(truth.id, image=truth.image)
    found = _with_lines(recognizer.cutter.cut_pixels(bare, grey))
    cut = recognizer.cutter.for_records(form, True).cut_pixels(bare, grey)
    fitted, plain = _with_lines(cut), dict[str, str]()
    numbers = _numbers(fitted)
    read = recognizer.reader.read(
        replace(cut, lines=[item for item in cut.lines if item.line.id in numbers]),
        on_line=lambda line, searched: plain.update({line.id: searched.text if searched else ""}),
    )
    by_kind = {item.line.id: item.transcription.text for item in read.lines}
    lines: Sequence[Line] = [line for line in truth.lines if len(line.baseline or ()) > 1]
    matched = len(matches(lines, found.lines))
    return {
        "lines": Counter(matched=2 * matched, all=len(lines) + len(found.lines)),
        "no form, not read": _judged(truth.layout, found, {}),
        "form, no kinds": _judged(truth.layout, fitted, plain),
        "form and kinds": _judged(truth.layout, fitted, by_kind),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="as for the recipes")
    parser.add_argument("fold", choices=["dev", "test"])
    parser.add_argument("--model", default="general")
    parser.add_argument("--finder", default="learned")
    parser.add_argument("--teach", type=Path, help="a folder for the taught model")
    given = parser.parse_args()
    paths = [path for path in REGISTERS.paths(given.data, given.fold) if true_lines(path)]
    pages, model = read_collection(paths).pages, given.model
    form, totals = drawn_form(pages[0]), defaultdict[str, Counter[str]](Counter)
    if given.teach:
        taught = [pages[index] for index in spread_over(len(pages), _PAGES_TAUGHT)]
        pages, model = [page for page in pages if page not in taught], given.teach / "taught.hwr"
        if not model.exists():
            train([page.layout for page in taught], model, base=given.model, language="fr")
    recognizer = Recognizer(adjusted_model(model, language="fr"), finder=given.finder)
    with single_threaded_libraries():
        for page in pages:
            for name, counts in measure_page(recognizer, form, page).items():
                totals[name] += counts
    lines = totals.pop("lines")
    print(f"line F1 {100 * lines['matched'] / lines['all']:.1f}")
    for name, counts in totals.items():
        print(f"{name}: {summary(counts)}")
    print(f"{time.process_time():.0f} CPU s")


if __name__ == "__main__":
    main()
