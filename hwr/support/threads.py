"""Threads for work that releases the GIL, with results in order and memory bounded."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

_WAITING_PER_THREAD = 4


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Limits:
    """They hold for the whole process, so the first user sets them and the last one lifts them."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
                self._undo.enter_context(threadpool_limits(1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


_limits = _Limits()


def single_threaded_libraries() -> AbstractContextManager[None]:
    """Keep BLAS and OpenCV from fighting our threads, and their sums from depending on cores."""
    return _limits


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Like `map`, on `jobs` threads (by default one a core)."""
    jobs = jobs or available_cores()
    with single_threaded_libraries():
        # Also for one job: Ctrl-C goes to the main thread, and a kernel there would swallow it.
        pool = ThreadPoolExecutor(jobs)
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) >= _WAITING_PER_THREAD * (jobs - 1) + 2:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
