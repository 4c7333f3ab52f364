"""Bringing an index up to date with a collection."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from hwr.collection.correcting import is_corrections, read_corrections
from hwr.collection.due import provenance, scans_of, work_through
from hwr.collection.identity import Identities, has_own_file, image_key
from hwr.collection.inputs import read_collection
from hwr.collection.running import with_neighbours
from hwr.document.page import Page
from hwr.indexing import database
from hwr.indexing.records import IndexingResult
from hwr.indexing.spotting import Spotter
from hwr.support.errors import InputError
from hwr.support.files import Paths

log = logging.getLogger(__name__)


def pages_to_index(inputs: Paths, corrections: Paths) -> tuple[list[Page], list[str]]:
    """Return the pages with their corrections, and the problems."""
    collection = read_collection(inputs)
    scanned = [page for page in collection.pages if not is_corrections(page)]
    among_inputs = list(filter(is_corrections, collection.pages)) if scanned else []
    corrector, pages, placed = read_corrections(corrections, among_inputs), [], set()
    for page in scanned or collection.pages:
        try:
            page, numbers = corrector.correct(page)
            placed |= numbers
        except InputError:  # Reading the page will meet the same, and report it.
            pass
        pages.append(page)
    return with_neighbours(pages), collection.problems + corrector.unplaced(placed)


def add_pages(
    path: Path,
    pages: Sequence[Page],
    spotter: Spotter,
    fingerprint: str,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> IndexingResult:
    """`fingerprint` differs whenever the model or an option does."""
    folder, is_new, problems = path.resolve().parent, not path.exists(), list[str]()
    identities, done, lines = Identities(pages, folder), 0, 0

    def report(problem: str) -> None:
        log.warning("%s", problem)
        problems.append(problem)

    try:
        with database.opened(path, create=True) as connection:
            keys = dict(zip(map(id, pages), identities.images, strict=True))

            def made_from(page: Page) -> str:
                revision = _revision(page, identities.images[keys[id(page)]])
                return provenance(scans_of(page), revision, fingerprint)

            due, replaced = _plan(connection, identities, lambda n: made_from(pages[n]))
            results = work_through(
                "Indexing", [pages[n] for n in due], spotter.spot_page, report, jobs, scheduler
            )
            with closing(results):
                for page, result in results:
                    for problem in result.problems:
                        report(problem)
                    for warning in result.warnings:
                        log.warning("%s", warning)
                    if result.problems and not result.lines:
                        continue
                    # Without its provenance, a page that was read only in part is tried again.
                    key, stated = keys[id(page)], "" if result.problems else made_from(page)
                    database.store_page(
                        connection, folder, key, page, stated, result.lines, replaced.get(key, [])
                    )
                    done, lines = done + 1, lines + len(result.lines)
    finally:
        if is_new and not done:
            path.unlink(missing_ok=True)
    return IndexingResult(done, lines, len(pages) - len(due), tuple(problems))


def _plan(
    connection: sqlite3.Connection, identities: Identities, made_from: Callable[[int], str]
) -> tuple[list[int], dict[str, list[str]]]:
    """Return the numbers of the pages to read and, by key, the earlier pages that each replaces."""
    stored, removed, described = database.stored_pages(connection), [], set()
    replaced: dict[str, list[str]] = {}
    used = {image for images in identities.images.values() for image in images}
    waiting = {key: database.StoredPage("", []) for key in database.waiting_keys(connection)}
    for key, page in (waiting | stored).items():
        images = [image_key(*image) for image in page.images]
        successor = identities.successor(key, images)
        if successor == key:
            continue
        is_gone = identities.is_gone(
            key, page.images[0][0] if images else key.partition("#page")[0]
        )
        if successor and key in stored and (is_gone or used.issuperset(images)):
            replaced.setdefault(successor, []).append(key)
        elif is_gone or (successor and key not in stored):
            removed.append(key)
        elif has_own_file(key):
            described.update(images)
    due = []
    for number, (key, images) in enumerate(identities.images.items()):
        is_current = (
            key in stored and stored[key].digest == made_from(number) and key not in replaced
        )
        # A scan that is named alone adds nothing to its layout, which may have people's text.
        is_described = (
            key not in stored and not has_own_file(key) and described.intersection(images)
        )
        if not is_current and not is_described:
            due.append(number)
    keys = list(identities.images)
    database.prepare(connection, removed, [keys[n] for n in due if keys[n] not in stored])
    return due, replaced


def _revision(page: Page, images: Sequence[str]) -> str:
    """Changes with the places of the page's images, and with its lines' outlines and text."""
    return ascii(
        [images, [(x.polygon, x.baseline, x.text, page.is_checked(x)) for x in page.lines]]
    )
