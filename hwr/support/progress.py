"""Long work says how far it has come, to a callback that can also stop it."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOG_LINES = 30


class Progress(NamedTuple):
    """`done` of `total` parts of one step of the work, such as "Reading lines"."""

    task: str
    done: float
    total: float
    detail: str = ""


_callback: ContextVar[Callable[[Progress], None] | None] = ContextVar("callback", default=None)
_portion: ContextVar[tuple[float, float]] = ContextVar("portion", default=(0.0, 1.0))


@contextmanager
def on_progress(callback: Callable[[Progress], None]) -> Iterator[None]:
    """Report the progress of what this thread does inside the block.

    An exception from `callback` cancels the work. What was finished is kept, as after Ctrl-C.
    """
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)


@contextmanager
def portion(start: float, stop: float) -> Iterator[None]:
    """Say that the block is this stretch, between 0 and 1, of the work around it."""
    low, high = _portion.get()
    token = _portion.set((low + start * (high - low), low + stop * (high - low)))
    try:
        yield
    finally:
        _portion.reset(token)


def share_of_whole(report: Progress) -> float:
    """For a callback: how far the whole work has come, by the portions that it is in."""
    low, high = _portion.get()
    return low + (high - low) * report.done / (report.total or 1)


class Task:
    """One step of the work. With no callback, it is logged now and then."""

    def __init__(self, name: str, total: float, done: float = 0) -> None:
        self._name, self._total, self._done, self._logged = name, total, done, time.monotonic()
        self.advance(0)

    def advance(self, amount: float = 1, detail: str = "") -> None:
        self._done = min(self._done + amount, self._total)
        if callback := _callback.get():
            callback(Progress(self._name, self._done, self._total, detail))
        elif time.monotonic() - self._logged >= _SECONDS_BETWEEN_LOG_LINES:
            self._logged = time.monotonic()
            log.info("%s: %.0f%% %s", self._name, 100 * self._done / (self._total or 1), detail)


def progress(name: str, total: int, items: Iterable[Item], done: int = 0) -> Iterator[Item]:
    """Yield `items`, and count each as done when the next is asked for."""
    task = Task(name, total, done)
    for item in items:
        yield item
        task.advance()
