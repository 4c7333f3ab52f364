"""Threads that each run single-threaded matrix products, and the split of work among them.

Work is split by its size alone and summed in order, so no result depends on the number of threads.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from threadpoolctl import threadpool_limits

from hwr.support.threads import available_cores

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@contextmanager
def workers(jobs: int | None) -> Iterator[Map]:
    """Give a `map` that runs on `jobs` threads, by default one a core."""
    jobs = jobs or available_cores()
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(jobs) as pool:
        yield pool.map if jobs > 1 else map


def split(count: int, size: int, at_most: int | None = None) -> list[slice]:
    """Cut range(count) into even parts of up to `size`, or into `at_most` longer ones."""
    parts = max(1, -(-count // size))
    if at_most is not None:
        parts = min(parts, at_most)
    return [slice(*ends) for ends in pairwise(count * i // parts for i in range(parts + 1))]
