"""Folders that hold one page several times. Each page should count once."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hwr.collection.checksum import has_checksum
from hwr.document.page import Page
from hwr.support.files import path_resolver, size_and_time

if TYPE_CHECKING:
    from hwr.formats.xml.assembling import LayoutFile

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"-\d+$")


@contextmanager
def quietly() -> Iterator[None]:
    """For the workbench, which asks about one page at a time, again and again."""
    was, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was


def repeated_layouts(pages: Sequence[Page], files: Mapping[Path, "LayoutFile"]) -> set[Path]:
    """Tools export a page as both PAGE and ALTO. Keep PAGE, which has the finer outlines, unless
    the other says that a person has worked on it, or this is a mere reading of ours. Work in the
    workbench's own file counts before a copy of it."""
    real = path_resolver()
    versions: dict[tuple[str, str], list[Path]] = {}
    for page in pages:
        if page.layout:
            # Without an image, page/ and alto/ are known by the folder that holds both.
            in_export = page.layout.parent.name.lower() in ("page", "alto")
            owner = page.image or (page.layout.parent.parent if in_export else page.layout)
            versions.setdefault((real(owner), page.layout.stem), []).append(page.layout)
    repeated = set()
    for paths in (paths for paths in versions.values() if len(paths) > 1):
        paths.sort(
            key=lambda p: (
                not files[p].is_worked_on,
                has_checksum(p) != files[p].is_worked_on,
                len(p.parts),
                files[p].format != "page",
            )
        )
        repeated.update(paths[1:])
    if repeated:
        log.info("%d layouts that repeat another are left out: %s", len(repeated), min(repeated))
    return repeated


def superseded_layouts(pages: Sequence[Page], files: Mapping[Path, "LayoutFile"]) -> set[Path]:
    """hwr never overwrites another program's file, so its own may lie beside that as `NAME-2.xml`.
    Of the two, ours counts if a person has worked on it, and the other otherwise."""
    real = path_resolver()
    by_scan: dict[tuple[str, int], list[Page]] = {}
    for page in pages:
        if page.layout and page.image:
            by_scan.setdefault((real(page.image), page.image_index), []).append(page)
    superseded = set[Path]()
    for rivals in (group for group in by_scan.values() if len(group) > 1):
        scan, paths = rivals[0].images[0], [page.layout for page in rivals if page.layout]
        ours = [page.layout for page in rivals if page.layout and page.scan_digest]
        for path in ours:
            # Layouts of other names may describe the two halves of a spread.
            others = [other for other in paths if other != path and other not in superseded]
            sources = [other for other in others if _is_named_after(path, other)]
            if path in superseded:
                continue
            if files[path].is_worked_on or not has_checksum(path):
                superseded.update(source for source in sources if source not in ours)
                for source in (source for source in sources if source in ours):
                    superseded.add(min(path, source, key=partial(_standing, files)))
            elif sources or (others and scan.stem in (path.stem, _NUMBER.sub("", path.stem))):
                superseded.add(path)
    if superseded:
        log.info(
            "%d layouts give way to another of their scan: %s", len(superseded), min(superseded)
        )
    return superseded


def _is_named_after(result: Path, source: Path) -> bool:
    """As `a-2.xml`, `a-2-2.xml` and `box_a.xml` are after `box/a.xml`."""
    stem, flattened = re.escape(source.stem), re.escape(f"{source.parent.name}_{source.stem}")
    return bool(re.fullmatch(rf"({stem}|.*{flattened})(-\d+)*", result.stem))


def _standing(files: Mapping[Path, "LayoutFile"], path: Path) -> tuple[bool, int]:
    """Of two files of ours, the one with a person's work counts, and then the newer."""
    return files[path].is_worked_on, (size_and_time(path) or (0, 0))[1]


def earlier_stages(mets: Path, pages: Sequence[Page]) -> set[Path]:
    """An OCR-D workspace keeps a page at every stage of the work. Keep its most finished layout."""
    from hwr.formats.mets import files_of_pages, stage_of

    found = {page.layout or page.image for page in pages}
    earlier, chosen = set(), []
    for listed in files_of_pages(mets):
        files = [path for path in listed if path in found]
        layouts = [path for path in reversed(files) if path.suffix.lower() == ".xml"]
        best = max(layouts, key=lambda path: stage_of(path.parent.name), default=None)
        best = best or next(iter(files), None)
        earlier.update(set(files) - {best})
        chosen += [best] if len(layouts) > 1 or len(files) - len(layouts) > 1 else []
    if chosen:
        log.info("%s: lists several versions of a page; one is read, such as %s", mets, chosen[0])
    return earlier


def warn_of_shared_images(pages: Sequence[Page]) -> None:
    real = path_resolver()
    owners: dict[tuple[str, int], Page] = {}
    for page in (page for page in pages if page.layout and page.image):
        first = owners.setdefault((real(page.images[0]), page.image_index), page)
        if first is not page:
            advice = "if they are versions of one page, name only one's folder"
            log.warning(
                "%s and %s share one image, and are both read; %s", first.id, page.id, advice
            )
            return
