"""Bringing an index up to date with a collection."""

import hashlib
import logging
from contextlib import closing
from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.indexing import database
from hwr.indexing.spotting import Spotter
from hwr.model.catalogue import model_path
from hwr.model.file import load_model
from hwr.recognition.cutting import BareImage, Cutter
from hwr.support.files import PathLike, Paths, file_digest, size_and_time
from hwr.support.progress import progress

log = logging.getLogger(__name__)


def add_pages(
    path: Path,
    inputs: Paths,
    model: PathLike | None,
    language: str,
    layout: BareImage,
    jobs: int | None,
    scheduler: str | None,
) -> tuple[int, int, int, tuple[str, ...]]:
    """Return the numbers of pages read, of their lines and of unchanged pages, and the problems."""
    collection = read_collection(inputs)
    problems = collection.problems
    for problem in problems:
        log.warning("%s", problem)
    if not collection.pages:
        return 0, 0, 0, tuple(problems)
    spotter = Spotter(load_model(model).in_language(language), Cutter(layout))
    reader = file_digest(model_path(model)) + language + layout
    folder = path.resolve().parent
    done = lines = 0
    with database.opened(path, create=True) as connection:
        known = database.digests(connection)
        due = [
            (page, digest)
            for page in collection.pages
            if (digest := _digest(page, reader)) != known.get(database.source_of(page, folder))
        ]
        pages = (page for page, _ in due)
        results = map_pages(spotter.spot_page, pages, jobs=jobs, scheduler=scheduler)
        with closing(results):
            shown = progress("Indexing", len(due), results)
            for (page, digest), result in zip(due, shown, strict=True):
                faults = [result.problem] if isinstance(result, Failure) else result.problems
                for problem in faults:
                    log.warning("%s", problem)
                problems += faults
                if isinstance(result, Failure) or (faults and not result.lines):
                    continue
                # Without its digest, a page that was read only in part is tried again next time.
                database.store_page(
                    connection, folder, page, "" if faults else digest, result.lines
                )
                done, lines = done + 1, lines + len(result.lines)
    return done, lines, len(collection.pages) - len(due), tuple(problems)


def _digest(page: Page, reader: str) -> str:
    """Changes with the page's images, with its lines' outlines, and with what reads it."""
    images = [page.image] if page.image else [line.image for line in page.lines if line.image]
    outlines = [(line.polygon, line.baseline) for line in page.lines]
    facts = reader, outlines, [size_and_time(image) for image in images]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
