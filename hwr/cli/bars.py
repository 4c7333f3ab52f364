"""The command line's view of progress: a bar on standard error, rarely redrawn in a log file."""

import logging
import sys
from typing import Any

from hwr.support.progress import Progress

_FORMAT = "{desc}: {percentage:3.0f}% |{bar:20}| {elapsed}, {remaining} left{postfix}"


class Bars(logging.StreamHandler):
    """Also the handler of messages, which share the terminal with the bar."""

    _bar: Any = None

    def show(self, progress: Progress) -> None:
        if self._bar is not None and self._bar.desc != progress.task:
            self.close()
        # A single line should not wait for the bar's imports.
        if self._bar is None and progress.total - progress.done > (progress.total == 1):
            from tqdm import tqdm

            self._bar = tqdm(
                desc=progress.task,
                total=progress.total,
                initial=progress.done,
                bar_format=_FORMAT,
                delay=1,
                smoothing=0.02,
                mininterval=0.2 if sys.stderr.isatty() else 30,
                maxinterval=60,
            )
        if self._bar is not None:
            self._bar.set_postfix_str(progress.detail, refresh=False)
            self._bar.update(progress.done - self._bar.n)
            if progress.done >= progress.total:
                self.close()

    def emit(self, record: logging.LogRecord) -> None:
        if self._bar is not None and sys.stderr.isatty():
            self._bar.clear()
        super().emit(record)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
