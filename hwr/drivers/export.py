"""Writing any format from the text that is there, with no recognition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hwr.aligning.boxing import Boxer
from hwr.collection.correcting import Corrector, is_corrections, read_corrections
from hwr.collection.layouts import with_content
from hwr.document.blocks import without_types
from hwr.document.page import Page
from hwr.drivers.driver import Driver, Rendered, names_a_folder
from hwr.exporting.writers import FORMATS, PROGRAMS, Format, implied_format
from hwr.formats.options import ExportOptions
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, listed


@dataclass(frozen=True)
class ExportResult:
    pages: int
    lines: int
    """Those that have text."""
    corrections: int
    """How many were placed on their lines."""
    problems: tuple[str, ...]
    """A message for each file, page or correction that was left out."""


def export(
    inputs: Paths,
    output: PathLike | None = None,
    *,
    format: str | None = None,
    program: Literal["escriptorium", "transkribus"] | None = None,
    corrections: Paths = (),
    paragraphs: bool = False,
    scans: bool = False,
    without: Iterable[str] = (),
    model: PathLike | None = None,
    jobs: int | None = None,
) -> ExportResult:
    """Write the inputs' text to a file, to a folder with a file a page, or to standard output.

    The arguments are the options of `hwr export`, with `program` for `--for`.
    """
    format_, files = _format(format, program, output), listed(corrections)
    driver = Driver(listed(inputs), output, format_, need_images=False, with_content=False)
    driver.other_inputs += map(Path, files)
    scanned = [page for page in driver.pages if not is_corrections(page)]
    corrector = read_corrections(
        files, list(filter(is_corrections, driver.pages)) if scanned else []
    )
    driver.pages = scanned or driver.pages
    types = [without] if isinstance(without, str) else list(without)
    driver.may_update_inputs = not types
    options = ExportOptions(driver.folder.absolute(), paragraphs, scans)
    # Nothing here is slow enough to be worth resuming. Threads pay only where pixels are read.
    reads_pixels = format_.needs_boxes or format_.suffix in (".zip", ".html") or scans or files
    work = _Export(format_, options, corrector, types, Boxer(model))
    driver.run("Exporting", work, "", jobs=jobs or (None if reads_pixels else 1))
    driver.report(corrector.unplaced(driver.corrections))
    counts = driver.counts["pages"], driver.counts["lines"], len(driver.corrections)
    return ExportResult(*counts, tuple(driver.problems))


def _format(name: str | None, program: str | None, output: PathLike | None) -> Format:
    is_file = output not in (None, "-") and not names_a_folder(output or "")
    if program is None:
        name = name or implied_format(Path(output or "") if is_file else None, "text")
        if name not in FORMATS:
            raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {name!r}")
        return FORMATS[name]
    if program not in PROGRAMS:
        raise InputError(f"the program must be {' or '.join(PROGRAMS)}, not {program!r}")
    if name not in (None, "page") or (output not in (None, "-") and not is_file):
        raise InputError(f"--for {program} writes one zip of scans and PAGE files: -o NAME.zip")
    return PROGRAMS[program]


@dataclass
class _Export:
    format: Format
    options: ExportOptions
    corrector: Corrector
    without: Sequence[str]
    boxer: Boxer

    def __call__(self, page: Page) -> Rendered:
        problems: list[str] = []
        page, placed = self.corrector.correct(with_content(page, problems))
        if not page.lines and not page.layout and self.format.suffix != ".zip":
            return Rendered(None, {}, [f"{page.id}: has no text yet; `hwr decode` reads it"])
        page = without_types(page, self.without)
        if self.format.needs_boxes:
            page = self.boxer.with_boxes(page)
        lines = sum(bool(line.text) for line in page.lines)
        return Rendered(
            self.format.render(page, self.options), {"lines": lines}, problems, (), placed
        )
