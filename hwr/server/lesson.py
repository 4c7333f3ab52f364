"""What the teach button does. It runs in the served folder, and resumes if it was interrupted."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hwr.collection.recognizer import Recognizer
from hwr.collection.truth import read_truth
from hwr.document.page import Line, Page
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.scoring.errors import error_rates
from hwr.server.schema import Comparison
from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes
from hwr.support.progress import progress
from hwr.training.convolutional import has_pytorch
from hwr.training.layout import train_finder
from hwr.training.recipe import train

_HELD_OUT_SHARE, _LEAST_HELD_OUT, _MOST_HELD_OUT = 0.14, 4, 400


def teach(
    work: str,
    layouts: list[str],
    mended: list[str],
    base: str,
    current: str,
    language: str,
    output: str,
) -> None:
    """Write the model `output`, its comparison to `current` and, for mended lines, a finder."""
    folder = Path(work)
    if not (folder / "copied").exists():
        _copy_truth(layouts, folder)
        write_bytes(folder / "copied", b"")
    model = folder / "model.hwr"
    if not model.exists():
        train(
            folder / "train", model, base=base, language=language, note="Taught in the workbench."
        )
    if mended and has_pytorch() and not (folder / "model.finder").exists():
        train_finder(mended, folder / "model.finder")
    pairs = (current, language), (str(model), "auto")
    (before, lines), (after, _) = (
        _errors(folder / "test", *p) for p in progress("Comparing", 2, pairs)
    )
    taught = sum(
        bool(line.text) for page in read_truth(folder / "train").pages for line in page.lines
    )
    comparison = Comparison(
        before=before,
        after=after,
        heldout_lines=lines,
        training_lines=taught,
        earlier_model=Path(current).name,
    )
    write_bytes(Path(output).with_suffix(".json"), comparison.model_dump_json().encode())
    if (folder / "model.finder").exists():
        (folder / "model.finder").replace(Path(output).with_suffix(".finder"))
    model.replace(output)


def _copy_truth(layouts: Sequence[str], folder: Path) -> None:
    """The copies stay as they are while people go on typing.

    A line's name decides whether it is held out, so that no earlier lesson has learned from it.
    """
    pages = read_truth(layouts).pages
    lots = sorted(_lot(line) for page in pages for line in page.lines if line.text)
    if len(lots) < 3 * _LEAST_HELD_OUT:
        raise InputError(
            f"Only {len(lots)} checked lines have text and no mark of doubt. Check some more."
        )
    limit = min(
        max(_HELD_OUT_SHARE, lots[_LEAST_HELD_OUT]), lots[min(_MOST_HELD_OUT, len(lots) - 1)]
    )
    for name, is_held in ("train", False), ("test", True):
        make_folder(folder / name)
        for number, page in enumerate(pages):
            if lines := tuple(x for x in page.lines if x.text and (_lot(x) < limit) == is_held):
                _write(replace(page, lines=lines), folder / name / f"{number}.xml")


def _lot(line: Line) -> float:
    return zlib.crc32(ascii(line.id).encode()) * 0.6180339887 % 1


def _write(page: Page, path: Path) -> None:
    write_bytes(path, FORMATS["page"].render(page, ExportOptions(path.parent)))


def _errors(test: Path, model: Path | str, language: str) -> tuple[float, int]:
    pages = Recognizer.load(model, language=language).decode_files(test)
    pairs = [
        (item.line.text or "", item.transcription.text) for page in pages for item in page.lines
    ]
    return error_rates(pairs)[1], len(pairs)
