"""The paths that training and tuning are given."""

import os
from collections.abc import Iterable
from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.collection.naming import check_not_input
from hwr.support.files import PathLike, check_writable

Paths = PathLike | Iterable[PathLike]


def listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def check_outputs(outputs: list[PathLike], data: list[PathLike], inputs: list[PathLike]) -> None:
    """Raise InputError now if an output cannot be written, or is an input or part of `data`."""
    for output in map(Path, outputs):
        check_writable(output)
        if output.exists():
            check_not_input(output, read_collection(data).pages, map(Path, inputs))
