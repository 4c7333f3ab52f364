"""One function over many pages, here or on a cluster."""

import logging
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from hwr.document.page import Page
from hwr.support.errors import InputError
from hwr.support.extras import require_extra
from hwr.support.threads import thread_map

log = logging.getLogger(__name__)

Tool = TypeVar("Tool")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a page that could not be done."""

    page: Page
    problem: str
    """Names the page or its file, and gives the cause."""


def map_pages(
    function: Callable[[Tool, Page], Result],
    recognizer: Tool,
    pages: Iterable[Page],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result | Failure, None, None]:
    """Yield `function(recognizer, page)` for each page, in order, or a Failure if it raises.

    The work runs on `jobs` threads, or on the Dask cluster whose scheduler has that address, and
    only a few pages a thread are under way at a time. Close the generator to stop early.

    For a cluster, `function` is a module's own function or a `partial` of one. It and the
    recogniser are pickled and sent to each worker once; a page arrives with absolute paths.
    """
    work = partial(_attempt, function, recognizer)
    if scheduler is None:
        yield from thread_map(work, pages, jobs)
        return
    require_extra("cluster", "distributed", "--scheduler")
    from hwr.collection.cluster import cluster_map

    for page, result in cluster_map(work, pages, scheduler, lost=Failure):
        yield Failure(page, result.problem) if isinstance(result, Failure) else result


def _attempt(
    function: Callable[[Tool, Page], Result], recognizer: Tool, page: Page
) -> Result | Failure:
    try:
        return function(recognizer, page)
    except InputError as error:
        return Failure(page, str(error))
    except MemoryError:
        return Failure(page, f"{page.id}: needs more memory than there is; try fewer threads")
    except Exception as error:  # A fault of ours on one odd page must not end a week's run.
        log.debug("%s: failed", page.id, exc_info=True)
        return Failure(page, f"{page.id}: met a fault in hwr ({type(error).__name__}: {error})")
