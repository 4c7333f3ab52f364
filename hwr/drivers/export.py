"""Writing any format from the text that is there, with no recognition."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hwr.collection.correcting import Corrector, is_corrections, read_corrections
from hwr.collection.layouts import with_content
from hwr.document.blocks import without_types
from hwr.document.hyphens import with_word_brought_back
from hwr.document.names import is_web_address
from hwr.document.page import Page
from hwr.drivers.driver import Driver, Rendered, names_a_folder
from hwr.exporting.writers import EDITIONS, FORMATS, PROGRAMS, Format, implied_format
from hwr.formats.losses import losses
from hwr.formats.options import ExportOptions
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, listed
from hwr.support.text import counted

if TYPE_CHECKING:
    from hwr.aligning.boxing import Boxer

log = logging.getLogger(__name__)

_RUNNING_TEXT = ("text", "docx", "tei")


@dataclass(frozen=True)
class ExportResult:
    pages: int
    lines: int
    """Those that have text."""
    corrections: int
    """How many were placed on their lines."""
    problems: tuple[str, ...]
    """A message for each file, page or correction that was left out."""
    losses: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    """A message for each kind of thing that the pages have, and the format cannot hold."""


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
    documents: Iterable[str] = (),
    dates: str = "",
    finished: bool = False,
    fields: PathLike | None = None,
    title: str = "",
    headings: bool = False,
    mirror: bool = False,
    base_url: str = "",
) -> ExportResult:
    """Write the inputs' text to a file, to a folder with a file a page, or to standard output.

    The arguments are the options of `hwr export`, with `program` for `--for`.
    """
    name, files = _format_name(format, program, output), listed(corrections)
    if base_url and not is_web_address(base_url):
        raise InputError(f"--base-url {base_url}: must be a web address, as https://example.org/x/")
    format_ = (FORMATS | PROGRAMS).get(name, FORMATS["tei"])
    driver = Driver(listed(inputs), output, format_, mirror, need_images=False, with_content=False)
    driver.other_inputs += map(Path, [*files, *filter(None, [fields])])
    scanned = [page for page in driver.pages if not is_corrections(page)]
    corrector = read_corrections(
        files, list(filter(is_corrections, driver.pages)) if scanned else []
    )
    driver.refile(fields, title)
    driver.pages = [page for page in driver.pages if not scanned or not is_corrections(page)]
    driver.choose(documents, dates)
    types = [without] if isinstance(without, str) else list(without)
    driver.may_update_inputs = not types
    is_bare = name in ("text", "tsv") and not (paragraphs or finished or corrector.lines)
    source = _Source(corrector, types, finished, model, with_shapes=not is_bare)
    if name in EDITIONS:
        _publish(driver, source, name, base_url and base_url.rstrip("/") + "/", jobs)
    else:
        is_described = any(dossier.listing for dossier in driver.arrangement.dossiers)
        headings = headings or (is_described and name in ("page", "alto"))
        options = ExportOptions(driver.folder.absolute(), paragraphs, scans, headings)
        is_running = paragraphs and name in _RUNNING_TEXT and not driver.is_folder
        work = _Export(name, format_, options, source, driver.pages if is_running else ())
        # Nothing here is slow enough to be worth resuming. Threads pay only where pixels are read.
        reads_pixels = format_.needs_boxes or format_.suffix in (".zip", ".html") or scans or files
        driver.run("Exporting", work, "", jobs=jobs or (None if reads_pixels else 1))
    if not (documents or dates or finished):
        driver.report(corrector.unplaced(driver.corrections))
    if finished and not driver.counts["pages"] and not driver.problems:
        raise InputError(
            "no page is finished: none is marked as done, or has all its lines checked"
        )
    counts = driver.counts["pages"], driver.counts["lines"], len(driver.corrections)
    return ExportResult(
        *counts, tuple(driver.problems), losses=_reported_losses(driver.counts, name)
    )


def _format_name(name: str | None, program: str | None, output: PathLike | None) -> str:
    is_file = output not in (None, "-") and not names_a_folder(output or "")
    if program is None:
        name = name or implied_format(Path(output or "") if is_file else None, "text")
        if name not in (*FORMATS, *EDITIONS):
            known = ", ".join([*FORMATS, *EDITIONS])
            raise InputError(f"the format must be one of {known}, not {name!r}")
        if name in EDITIONS and (is_file or output in (None, "-")):
            raise InputError(f"--format {name} writes a folder of files; name one: -o {name}/")
        return name
    if program not in PROGRAMS:
        raise InputError(f"the program must be {' or '.join(PROGRAMS)}, not {program!r}")
    if name not in (None, "page") or (output not in (None, "-") and not is_file):
        raise InputError(f"--for {program} writes one zip of scans and PAGE files: -o NAME.zip")
    return program


def _reported_losses(counts: Counter[str], name: str) -> tuple[str, ...]:
    lost = {key.removeprefix("lost "): n for key, n in counts.items() if key.startswith("lost ")}
    messages = [
        f"The {name} format has no place for {kind}, which {counted(pages, 'page')} "
        f"{'has' if pages == 1 else 'have'}."
        for kind, pages in lost.items()
    ]
    for message in messages:
        log.warning("%s", message)
    return tuple(messages)


@dataclass
class _Source:
    """Gives each page as it is to be exported."""

    corrector: Corrector
    without: Sequence[str]
    only_finished: bool
    model: PathLike | None
    with_shapes: bool
    _boxer: "Boxer | None" = None

    def load(self, page: Page, problems: list[str]) -> tuple[Page | None, list[int]]:
        """None for a page that is left out. The numbers are of the corrections placed on it."""
        page, placed = self.corrector.correct(with_content(page, problems, self.with_shapes))
        if self.only_finished and not page.is_finished:
            return None, []
        return without_types(page, self.without), list(placed)

    def with_boxes(self, page: Page) -> Page:
        from hwr.aligning.boxing import Boxer  # The recogniser loads slowly.

        self._boxer = self._boxer or Boxer(self.model)
        return self._boxer.with_boxes(page)


class _Export:
    def __init__(
        self,
        name: str,
        format_: Format,
        options: ExportOptions,
        source: _Source,
        run: Sequence[Page],
    ) -> None:
        """Among the pages of `run`, a word may run on to the next page of its document."""
        self._name, self._format, self._options, self._source = name, format_, options, source
        pairs = [(a, b) for a, b in pairwise(run) if a.filing.document == b.filing.document]
        self._next, self._previous = {a.id: b for a, b in pairs}, {b.id: a for a, b in pairs}
        self._load = lru_cache(maxsize=4)(self._load_anew) if run else self._load_anew

    def __call__(self, listed: Page) -> Rendered:
        page, placed, problems = self._load(listed)
        if page is None:
            return Rendered(None, {})
        if not page.lines and not page.layout and self._format.suffix != ".zip":
            return Rendered(None, {}, [f"{page.id}: has no text yet; `hwr decode` reads it"])
        counts = {f"lost {kind}": 1 for kind in losses(page, self._name, self._options.paragraphs)}
        counts["lines"] = sum(bool(line.text) for line in page.lines)
        if before := self._neighbour(self._previous.get(page.id)):
            page = with_word_brought_back(before, page)[1]
        if after := self._neighbour(self._next.get(page.id)):
            page = with_word_brought_back(page, after)[0]
        if self._format.needs_boxes:
            page = self._source.with_boxes(page)
        return Rendered(self._format.render(page, self._options), counts, problems, (), placed)

    def _load_anew(self, page: Page) -> tuple[Page | None, list[int], list[str]]:
        problems: list[str] = []
        return *self._source.load(page, problems), problems

    def _neighbour(self, page: Page | None) -> Page | None:
        try:
            return page and self._load(page)[0]
        except InputError:  # It is reported in its own turn.
            return None


def _publish(driver: Driver, source: _Source, name: str, base_url: str, jobs: int | None) -> None:
    from hwr.drivers.publish import publish, writer_of  # The writers' libraries load slowly.
    from hwr.editions.edition import Edition
    from hwr.editions.folder import EditionFolder, Part

    if not driver.pages:
        return
    writer, folder = writer_of(name), EditionFolder(driver.folder, name)

    def prepare(listed: Page) -> Part | None:
        problems: list[str] = []
        page, placed = source.load(listed, problems)
        if page is None:
            return None
        if page.image is None and len(page.images) == 1:  # A single line is its own scan.
            page = replace(page, image=page.images[0])
        if page.layout and not page.image:
            problems.append(f"{page.id}: its scan is not found")
        notes = {"losses": losses(page, name), "problems": problems, "corrections": placed}
        page = source.with_boxes(page) if writer.needs_boxes else page
        return writer.prepare(page, folder) | notes

    corrections = [(line.id, line.text, line.author) for line in source.corrector.lines]
    fingerprint = repr((source.without, source.only_finished, corrections))
    filing = driver.pages[0].filing
    edition = Edition(filing.collection, driver.arrangement.about, base_url, filing.names, [])
    for part in publish(
        driver.pages, prepare, writer, edition, folder, fingerprint, driver.fail, jobs
    ):
        driver.report(part["problems"])
        driver.corrections.update(part["corrections"])
        driver.counts.update(
            (f"lost {kind}" for kind in part["losses"]), pages=1, lines=part["lines"]
        )
