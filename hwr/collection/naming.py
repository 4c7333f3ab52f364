"""Where each page's output goes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path

from hwr.document.page import Page
from hwr.formats.folders import TRANSCRIPT_SUFFIX, folded
from hwr.formats.options import PROGRAM
from hwr.support.errors import InputError
from hwr.support.files import PathLike, check_writable, remove_partial_files

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 200
_OUR_XML = re.compile(rf"<(Creator|softwareName)>{PROGRAM}[ <]".encode())


def split_by_image(pages: Iterable[Page]) -> list[Page]:
    """Give each line that has an image of its own a page of its own."""
    split = []
    for page in pages:
        split += (
            [page]
            if page.image or page.layout
            else [Page(line.id, (line,), filing=page.filing) for line in page.lines]
        )
    return split


def output_paths(
    pages: Sequence[Page], folder: Path, suffix: str, other_inputs: Iterable[Path] = ()
) -> list[Path]:
    """Return a path in `folder` for each page; the same arguments give the same paths.

    An output is named after its input. Inputs of one name are told apart by their folders, then by
    their suffixes. No output takes the place of an input, of `other_inputs` (such as manifests), or
    of XML that another program wrote, which may be someone's transcript.
    """
    inputs = Inputs(pages, other_inputs)
    names = [_names(page) for page in pages]
    rivals: dict[str, list[int]] = {}
    for index, (stem, _) in enumerate(names):
        rivals.setdefault(folded(stem), []).append(index)
    stems = [stem for stem, _ in names]
    for group in rivals.values():
        if len(group) > 1:
            for index, stem in zip(group, _told_apart([names[i] for i in group]), strict=True):
                stems[index] = stem

    paths, taken = [], set()
    attempts: dict[str, count[int]] = {}
    for stem in map(safe_stem, stems):
        for attempt in attempts.setdefault(folded(stem), count(1)):
            path = folder / (f"{stem}{suffix}" if attempt == 1 else f"{stem}-{attempt}{suffix}")
            if folded(path.name) not in taken and not inputs.holds(path) and not _is_foreign(path):
                break
        taken.add(folded(path.name))
        paths.append(path)
    return paths


def mirrored_folders(pages: Sequence[Page], inputs: Sequence[Path]) -> list[str]:
    """Each page's folder, from the one that holds all the inputs. A zip counts as a folder."""
    places = []
    for page in pages:
        file = page.layout or page.image or next(iter(page.images), None)
        # The id has the path as the user knows it, also in a zip or from a manifest.
        is_shown = file and (page.layout or page.image) and file.name in page.id
        shown = Path(page.id[: page.id.rindex(file.name)]) if file and is_shown else None
        places.append(Path(os.path.abspath(shown or (file.parent if file else ""))).parts)  # noqa: PTH100
    folders = [Path(os.path.abspath(path)).parts for path in inputs if path.is_dir()]  # noqa: PTH100
    shared = _shared_levels([*places, *folders])
    return ["/".join(map(safe_stem, parts[shared:])) for parts in places]


def check_output(output: PathLike, pages: Sequence[Page], others: Iterable[PathLike] = ()) -> None:
    """Refuse an output file that cannot be written, or is one of the inputs."""
    check_writable(output)
    remove_partial_files(Path(output).parent, [Path(output).name])
    if Inputs(pages, map(Path, others)).holds(Path(output)):
        raise InputError(f"{output}: is an input, and is never overwritten; choose another output")


class Inputs:
    """Knows a file however its path is spelled or linked."""

    def __init__(self, pages: Sequence[Page], others: Iterable[Path]) -> None:
        self._pages, self._others = pages, list(others)

    def holds(self, path: Path) -> bool:
        if path.name.lower().endswith(TRANSCRIPT_SUFFIX) and _identity(path):
            return True
        return (identity := _identity(path)) is not None and identity in self._identities

    @cached_property
    def _identities(self) -> set[object]:
        paths = [path for page in self._pages for path in (page.layout, page.image)]
        paths += [line.image for page in self._pages for line in page.lines]
        return {_identity(path) for path in (*paths, *self._others) if path}


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network and cloud drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else folded(os.path.realpath(path))


def _is_foreign(path: Path) -> bool:
    if path.suffix != ".xml" or not _identity(path):
        return False
    try:
        with path.open("rb") as stream:
            return _OUR_XML.search(stream.read(16_384)) is None
    except OSError:
        return True


def _names(page: Page) -> tuple[str, Path | None]:
    """Return the page's own name, and the file that it comes from."""
    source = page.layout or page.image
    if source is None:
        line = page.lines[0] if page.lines else None
        # Rows of a manifest are named by their third column, if they have one.
        if line and line.image and page.id.startswith(line.id):
            return line.image.stem, line.image
        return page.id, line.image if line else None
    number = page.number_in_file
    return source.stem + (f"_page{number:04}" if number else ""), source


def _told_apart(names: list[tuple[str, Path | None]]) -> list[str]:
    folders = [source.parent.resolve().parts if source else () for _, source in names]
    shared = _shared_levels(folders)
    stems = ["_".join((*parts[shared:], n)) for parts, (n, _) in zip(folders, names, strict=True)]
    counts = Counter(map(folded, stems))
    return [
        f"{stem}_{source.suffix[1:]}" if source and counts[folded(stem)] > 1 else stem
        for stem, (_, source) in zip(stems, names, strict=True)
    ]


def _shared_levels(folders: Iterable[Sequence[str]]) -> int:
    return len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))


def safe_stem(stem: str) -> str:
    """Make a name that is visible, short enough and allowed on every system."""
    stem = _DEVICE.sub(r"\g<0>_", stem)
    encoded = _UNSAFE.sub("_", stem).encode(errors="replace")
    return encoded[-_MAX_STEM_BYTES:].decode(errors="ignore").lstrip(". ") or "page"
