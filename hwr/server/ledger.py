"""Files of JSON rows that only ever grow, so that a crash can tear no row but its own."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_rows(path: Path) -> Iterator[Any]:
    """A file that is missing has none, and a torn row is passed over."""
    with suppress(OSError), path.open("rb") as file:
        for row in file:
            with suppress(ValueError, RecursionError):
                yield json.loads(row)


def add_rows(path: Path, rows: Iterable[object], wait: bool = False) -> None:
    """With `wait`, they are on the disk when this returns."""
    with path.open("ab") as file:
        file.write("".join(f"\n{json.dumps(row, separators=(',', ':'))}" for row in rows).encode())
        if wait:
            file.flush()
            os.fsync(file.fileno())
