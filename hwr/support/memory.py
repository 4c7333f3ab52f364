"""Keeping the peak of memory low where one step needs much of it for a moment."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_turn = threading.Lock()


@contextmanager
def alone_in_memory() -> Iterator[None]:
    """Threads take turns at such a step, and what was freed before it goes back to the system."""
    with _turn:
        # Other systems' allocators do that by themselves. glibc keeps each thread's own peak.
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
        yield
