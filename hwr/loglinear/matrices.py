"""Feature matrices as people save them: .npy, .npz and CSV."""

import csv
import logging
import zipfile
import zlib
from pathlib import Path

import numpy as np

from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike, read_text

log = logging.getLogger(__name__)


def is_matrix(path: PathLike) -> bool:
    return Path(path).name.lower().endswith((".npy", ".npz", ".csv", ".csv.gz"))


def read_matrix(path: PathLike, array: str | None = None) -> Array:
    """Return a file's examples by features. `array` chooses among the matrices of an .npz file."""
    numpy_file = Path(path).suffix.lower() in (".npy", ".npz")
    matrix = _read_numpy(path, array) if numpy_file else _read_csv(path)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{path}: {matrix.dtype} of shape {matrix.shape} is no matrix of numbers")
    return matrix


def _read_numpy(path: PathLike, array: str | None) -> Array:
    try:
        with Path(path).open("rb") as stream:
            content = np.load(stream)
            if isinstance(content, np.ndarray):
                return content
            arrays = {name: np.asarray(content[name]) for name in content if array in (None, name)}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: damaged, or not a NumPy file of plain numbers") from error
    if array in arrays:
        return arrays[array]
    matrices = [name for name, values in arrays.items() if values.ndim == 2]
    if len(matrices) == 1:
        return arrays[matrices[0]]
    names = ", ".join(matrices or content.files)
    raise InputError(f"{path}: choose one of its arrays with --array: {names}")


def _read_csv(path: PathLike) -> Array:
    """Read rows of numbers, less a header and any columns of text, such as class names."""
    lines = read_text(path).splitlines()
    last = next((line for line in reversed(lines) if line.strip()), None)
    if last is None:
        raise InputError(f"{path}: the file is empty")
    delimiter = next((mark for mark in "\t;," if mark in last), " ")
    reader = csv.reader(map(str.strip, lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, cells) for cells in reader if cells]
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}") from error
    width = len(rows[0][1])
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"{path}: line {line} has {len(cells)} columns, not {width}")
    values = np.array([[_number(cell) for cell in cells] for _, cells in rows])
    numeric = ~np.isnan(values[1:]).all(axis=0)
    if not numeric.any():
        raise InputError(f"{path}: expected two or more rows of numbers")
    if not numeric.all():
        columns = ", ".join(map(str, np.flatnonzero(~numeric) + 1))
        log.warning("%s: left out the columns without numbers: %s", path, columns)
    header = int(np.isnan(values[0, numeric]).all())
    for row, column in np.argwhere(~np.isfinite(values[header:]) & numeric)[:1]:
        line, cells = rows[row + header]
        place = f"line {line}, column {column + 1}"
        raise InputError(f"{path}: {place}: {cells[column]!r} is not a finite number")
    return values[header:, numeric]


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))  # where semicolons part cells, commas are decimal
    except ValueError:
        return np.nan
