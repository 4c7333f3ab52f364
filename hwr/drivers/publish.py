"""The driver of the formats that make a whole folder: a website, IIIF and METS."""

import importlib
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby

from hwr.collection.checksum import digest
from hwr.collection.due import provenance, scans_of, work_through
from hwr.document.page import Page
from hwr.editions.edition import Edition, EditionWriter, Published
from hwr.editions.folder import EditionFolder, Part
from hwr.support.files import size_and_time


def writer_of(format_name: str) -> EditionWriter:
    writer: EditionWriter = importlib.import_module(f"hwr.editions.{format_name}").WRITER
    return writer


def publish(
    pages: Sequence[Page],
    prepare: Callable[[Page], Part | None],
    writer: EditionWriter,
    edition: Edition,
    folder: EditionFolder,
    fingerprint: str,
    fail: Callable[[str], object],
    jobs: int | None,
) -> list[Part]:
    """Prepare the pages that are due, and then write all that follows from them.

    `prepare` gives None for a page that is left out. If all are, the folder stays as it was.
    """
    made_from = {page.id: _provenance(page, writer, fingerprint) for page in pages}
    parts = {page.id: folder.part(made_from[page.id]) for page in pages}
    due = [page for page in pages if parts[page.id] is None]
    with closing(work_through("Exporting", due, prepare, fail, jobs)) as results:
        for page, part in results:
            parts[page.id] = part
            if part is not None and not part["problems"]:
                folder.remember(made_from[page.id], part)
    published = [Published(page.filing, part) for page in pages if (part := parts[page.id])]
    if published:
        runs = groupby(published, lambda page: page.filing.document)
        writer.publish(edition._replace(documents=[(d, list(run)) for d, run in runs]), folder)
        folder.finish()
    return [page.part for page in published]


def _provenance(page: Page, writer: EditionWriter, fingerprint: str) -> str:
    layout = page.layout and [page.layout.name, size_and_time(page.layout)]
    place = writer.depends_on_filing and [page.filing.document.id, page.filing.number]
    lines = [(line.text, line.picture and digest(line.picture)) for line in page.lines]
    revision = json.dumps([layout, page.image_index, place, lines])
    return provenance(scans_of(page), revision, fingerprint)
