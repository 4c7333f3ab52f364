"""What is due, and the one loop that works through it.

Every store of results, be it an output folder, an index or the workbench's, keeps the `provenance`
of each page's result. The page is due when that differs from today's.
"""

import json
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import TypeVar

from hwr.collection.checksum import digest
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.support.digests import scan_digest
from hwr.support.errors import InputError
from hwr.support.progress import progress
from hwr.support.version import VERSION

Result = TypeVar("Result")


def provenance(scans: Sequence[str], revision: str, settings: str) -> str:
    """Stands for a result of these scans' digests, this state of the page, and these settings."""
    return digest(json.dumps([VERSION, list(scans), revision, settings]).encode())


def scans_of(page: Page) -> list[str]:
    """The digests of the page's images. One that cannot be read has none."""
    digests = [""] * len(page.images)
    for place, image in enumerate(page.images):
        with suppress(InputError):
            digests[place] = scan_digest(image)
    return digests


def work_through(
    task: str,
    due: Sequence[Page],
    work: Callable[[Page], Result],
    fail: Callable[[str], object],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[Page, Result], None, None]:
    """Yield each page with its result, in order. The cause of a failure goes to `fail`."""
    with closing(map_pages(work, due, jobs=jobs, scheduler=scheduler)) as results:
        for result, page in zip(progress(task, len(due), results), due, strict=True):
            if isinstance(result, Failure):
                fail(result.problem)
            else:
                yield page, result
