"""A JSON header and named arrays in one zip file. Reading one runs no code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike, atomic_write

MAX_UNPACKED_BYTES = 2 << 30
_HEADER = "header.json"


class Archive(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, Array]


def write_archive(
    path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, Array], compress: bool = True
) -> None:
    """The same content gives the same bytes."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1), method)
        for name, array in arrays.items():
            content = io.BytesIO()
            np.lib.format.write_array(content, np.asarray(array, order="C"), (1, 0), False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content.getbuffer(), method)


def read_archive(path: PathLike, kind: str, header_only: bool = False) -> Archive:
    """`kind` says in messages what the file should have been."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
            header = json.loads(_read(archive, archive.getinfo(_HEADER)))
            arrays = {
                member.filename.removesuffix(".npy"): _parse_array(_read(archive, member))
                for member in members
                if member.filename.endswith(".npy") and not header_only
            }
            return Archive(dict(header), arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: is not {kind}, or is cut short ({error})") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is not {kind}, or is damaged ({error})") from error


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is packed in an unknown way")
    # Asking for the stated size bounds the memory even if that size is a lie.
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _parse_array(content: bytes) -> Array:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or fortran_order:
        raise ValueError("an array holds something other than plain numbers")
    # Copied, because Numba compiles everything anew for an array that is read-only.
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
