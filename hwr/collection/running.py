"""One function over many pages, here or on a cluster."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from hwr.document.page import Page
from hwr.support.errors import InputError
from hwr.support.extras import require_package
from hwr.support.threads import thread_map

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Failure(NamedTuple):
    """Stands in for the result of a page that could not be done."""

    problem: str
    """Names the page or its file, and gives the cause."""


def with_neighbours(pages: Sequence[Page]) -> list[Page]:
    """Pages in different folders are no neighbours."""
    folders = [page.image and page.image.parent for page in pages]

    def beside(place: int) -> tuple[Page, ...]:
        others = (n for n in (place - 1, place + 1) if 0 <= n < len(pages))
        return tuple(pages[n] for n in others if folders[n] == folders[place])

    return [replace(p, neighbours=beside(n)) if p.image else p for n, p in enumerate(pages)]


def map_pages(
    function: Callable[[Page], Result],
    pages: Iterable[Page],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result | Failure, None, None]:
    """Yield `function(page)` for each page, in order, or a Failure if it raises.

    The work runs on `jobs` threads, or on the Dask cluster whose scheduler has that address, and
    only a few pages a thread are under way at a time. Close the generator to stop early.

    A cluster gets `function` pickled, once for each worker, and pages with absolute paths.
    """
    work = partial(_attempt, function)
    if scheduler is None:
        yield from thread_map(work, pages, jobs)
        return
    require_package("distributed", "--scheduler")
    from hwr.collection.cluster import cluster_map

    yield from cluster_map(work, pages, scheduler, lost=Failure)


def _attempt(function: Callable[[Page], Result], page: Page) -> Result | Failure:
    try:
        return function(page)
    except InputError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure(f"{page.id}: needs more memory than there is; try fewer threads")
    except Exception as error:  # A fault of ours on one odd page must not end a week's run.
        log.debug("%s: failed", page.id, exc_info=True)
        return Failure(f"{page.id}: met a fault in hwr ({type(error).__name__}: {error})")
