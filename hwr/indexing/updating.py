"""Bringing an index up to date with a collection."""

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from hwr.collection.correcting import is_corrections, read_corrections
from hwr.collection.identity import Identities, has_own_file, image_key
from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.indexing import database
from hwr.indexing.records import IndexingResult
from hwr.indexing.spotting import Spotter
from hwr.support.errors import InputError
from hwr.support.files import Paths, size_and_time
from hwr.support.progress import progress
from hwr.support.version import VERSION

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
    return pages, collection.problems + corrector.unplaced(placed)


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
    try:
        with database.opened(path, create=True) as connection:
            digests = [_digest(page, fingerprint) for page in pages]
            due, replaced = _plan(connection, identities, digests)
            keys = list(identities.images)
            results = map_pages(
                spotter.spot_page, (pages[n] for n in due), jobs=jobs, scheduler=scheduler
            )
            with closing(results):
                for result, n in zip(progress("Indexing", len(due), results), due, strict=True):
                    faults = [result.problem] if isinstance(result, Failure) else result.problems
                    for message in (
                        *faults,
                        *(() if isinstance(result, Failure) else result.warnings),
                    ):
                        log.warning("%s", message)
                    problems += faults
                    if isinstance(result, Failure) or (faults and not result.lines):
                        continue
                    # Without its digest, a page that was read only in part is tried again.
                    digest, old = "" if faults else digests[n], replaced.get(keys[n], [])
                    database.store_page(
                        connection, folder, keys[n], pages[n], digest, result.lines, old
                    )
                    done, lines = done + 1, lines + len(result.lines)
    finally:
        if is_new and not done:
            path.unlink(missing_ok=True)
    return IndexingResult(done, lines, len(pages) - len(due), tuple(problems))


def _plan(
    connection: sqlite3.Connection, identities: Identities, digests: Sequence[str]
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
        is_current = key in stored and stored[key].digest == digests[number] and key not in replaced
        # A scan that is named alone adds nothing to its layout, which may have people's text.
        is_described = (
            key not in stored and not has_own_file(key) and described.intersection(images)
        )
        if not is_current and not is_described:
            due.append(number)
    keys = list(identities.images)
    database.prepare(connection, removed, [keys[n] for n in due if keys[n] not in stored])
    return due, replaced


def _digest(page: Page, fingerprint: str) -> str:
    """Changes with the page's images, its lines' outlines, people's text, and what reads it."""
    lines = [
        (x.polygon, x.baseline, x.image and x.image.name, x.is_by_person and x.text)
        for x in page.lines
    ]
    facts = VERSION, fingerprint, lines, [size_and_time(image) for image in page.images]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
