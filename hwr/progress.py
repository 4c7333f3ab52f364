"""Progress and time remaining, on standard error."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

log = logging.getLogger(__name__)

_FORMAT = "{desc}: {percentage:3.0f}% |{bar:20}| {elapsed}, {remaining} left{postfix}"


def progress(
    what: str, total: float, items: Iterable[Any] | None = None, done: float = 0, delay: float = 1
) -> tqdm:
    """A bar that shows when the `hwr` logger reports information, and rarely in a log file."""
    return tqdm(
        items,
        desc=what,
        total=total,
        initial=done,
        bar_format=_FORMAT,
        delay=delay,
        smoothing=0.02,
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
        disable=not log.isEnabledFor(logging.INFO),
    )
