"""Finding files: those in a folder, and the image that a layout or a transcript belongs to."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from hwr.imaging.loading import is_raster
from hwr.support.errors import InputError

# Best first, where one picture exists in several formats.
IMAGE_SUFFIXES = (
    *(".png", ".tif", ".tiff", ".jp2", ".j2k", ".jpx", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp"),
    *(".bmp", ".pbm", ".pgm", ".ppm", ".pnm", ".gif", ".heic", ".heif", ".avif", ".pdf"),
)
TRANSCRIPT_SUFFIX = ".gt.txt"
EDITION_FOLDER = ".hwr-edition"
"""Marks a folder that holds an export, whose scans are copies and no further pages."""

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}
_IMAGE_FOLDER = re.compile(r"im(a?g|age)|scan|jpe?g|png|tif", re.IGNORECASE)
_LAYOUT_FOLDER = re.compile(r"(page|alto|gt)?[-_ ]?(xml)?", re.IGNORECASE)
_IIIF_REQUEST = re.compile(r"/[^/]+/[^/]+/!?[\d.]+/(default|native|color|gray)\.\w+$")
# OCRopus and kraken keep line.bin.png and line.nrm.png beside line.gt.txt.
_PROCESSED = ("", ".bin", ".nrm")
_SUFFIX = re.compile(r"\.\d?[a-zA-Z][\w~-]*")
_UNREAD_IMAGES = (".djvu", ".djv", ".jxl", ".psd", ".jb2", ".sid", ".dng", ".cr2", ".cr3", ".nef")


def is_image(path: Path) -> bool:
    """A file without a suffix, such as `letter_1871.03.12`, is known by its first bytes."""
    return is_image_suffix(path.suffix) or (not _SUFFIX.fullmatch(path.suffix) and is_raster(path))


def is_image_suffix(suffix: str) -> bool:
    return suffix.lower() in IMAGE_SUFFIXES


def is_clutter(path: Path) -> bool:
    return path.name.startswith(".") or path.name.lower() in _CLUTTER


def natural_key(name: str) -> list[str | int]:
    """Sort page2 before page10."""
    return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"([0-9]+)", name.casefold()))]


class Folders:
    """Looks files up as Windows and macOS do, whatever the case and Unicode form of their names.

    Each folder is listed once, so that a search costs the same among a million files.
    """

    def __init__(self) -> None:
        self._files: dict[Path, dict[str, Path]] = {}
        self._subfolders: dict[Path, list[Path]] = {}

    def walk(self, top: Path, problems: list[str]) -> Iterator[Path]:
        """Yield the files under a folder in natural order, following each link once."""
        seen: set[str] = set()

        def report(error: OSError) -> None:
            problems.append(f"{error.filename}: {error.strerror}")

        for folder, subfolders, names in os.walk(top, onerror=report, followlinks=True):
            is_export = EDITION_FOLDER in subfolders and bool(seen)
            if (real := os.path.realpath(folder)) in seen or is_export:
                subfolders.clear()
                continue
            seen.add(real)
            kept = (name for name in sorted(subfolders) if not is_clutter(Path(name)))
            subfolders[:] = sorted(kept, key=natural_key)
            paths = (Path(folder, name) for name in sorted(sorted(names), key=natural_key))
            yield from (path for path in paths if not is_clutter(path))

    def find(self, folder: Path, written: str) -> Path | None:
        """Return the file that a path in a manifest or layout means. It may lack its suffix."""
        path = folder / written
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for overlong names)
            return path
        for spelling in dict.fromkeys([written, unquote(written, errors="surrogateescape")]):
            path = folder / spelling.replace("\\", "/")
            for form in ("NFC", "NFD"):
                parent = Path(unicodedata.normalize(form, str(path.parent)))  # type: ignore[arg-type]
                names = [path.name + suffix for suffix in IMAGE_SUFFIXES]
                if found := self._named(parent, path.name) or self._first_image(parent, names):
                    return found
        return None

    def transcript_of(self, image: Path) -> Path | None:
        stems = (image.name, *(image.stem.removesuffix(ending) for ending in _PROCESSED))
        found = (self._named(image.parent, stem + TRANSCRIPT_SUFFIX) for stem in stems)
        return next(filter(None, found), None)

    def image_of_transcript(self, transcript: Path) -> Path | None:
        stem = transcript.name[: -len(TRANSCRIPT_SUFFIX)]
        names = [
            stem,
            *(stem + ending + suffix for ending in _PROCESSED for suffix in IMAGE_SUFFIXES),
        ]
        return self._first_image(transcript.parent, names)

    def image_of_layout(self, layout: Path, stated: str) -> Path:
        """Look for the image by the name in the file or the file's own: beside, above, nearby."""
        stated, home = _as_path(stated), layout.parent
        above = home.parent if home.name not in ("", "..") else home / ".."
        # OCR-D gives paths from the top of its workspace.
        for start in (home, above) if "/" in stated else (home,):
            if stated and (found := self.find(start, stated)) and is_image(found):
                return found
        name = PureWindowsPath(unquote(stated)).name
        # Only a true suffix is taken off: `letter_1871.03.12` is not `letter_1871.03`.
        stated_stem = _without(name, (*IMAGE_SUFFIXES, *_UNREAD_IMAGES))
        own_stem = _without(layout.stem, (".alto", ".page", ".gt"))
        stems = filter(None, dict.fromkeys([stated_stem, layout.stem, own_stem]))
        names = [name, layout.stem, *(stem + suffix for stem in stems for suffix in IMAGE_SUFFIXES)]
        for folder in (home, above):
            if found := self._first_image(folder, names):
                return found
        for parent in (home, above):
            nearby = (self._first_image(folder, names) for folder in self._folders_in(parent))
            matches = [match for match in nearby if match and self._may_lend(match, layout)]
            likely = [m for m in matches if _IMAGE_FOLDER.search(m.parent.name)] or matches
            if len(likely) > 1:
                raise InputError(
                    f"{layout}: its image could be {likely[0]} or {likely[1]}; "
                    "put the right one beside it"
                )
            if likely:
                return likely[0]
        raise InputError(
            f"{layout}: its image {name or layout.stem + '.*'} is not beside it, above it "
            "or in a neighbouring folder"
        )

    def _may_lend(self, image: Path, layout: Path) -> bool:
        """An image with a layout of its own is another page, unless the two are one export."""
        if _LAYOUT_FOLDER.fullmatch(layout.parent.name):
            return True
        folders = [image.parent, *(image.parent / name for name in ("page", "alto"))]
        return not any(self._named(folder, f"{image.stem}.xml") for folder in folders)

    def _first_image(self, folder: Path, names: list[str]) -> Path | None:
        self._list(folder)
        found = (self._named(folder, name) for name in names)
        return next((path for path in found if path and is_image(path)), None)

    def _named(self, folder: Path, name: str) -> Path | None:
        self._list(folder)
        files = self._files[folder]
        return files.get(name) or files.get(folded(name))

    def _folders_in(self, folder: Path) -> list[Path]:
        self._list(folder)
        return self._subfolders[folder]

    def _list(self, folder: Path) -> None:
        if folder in self._files:
            return
        try:
            with os.scandir(folder) as entries:
                listed = sorted((entry.name, entry.is_dir()) for entry in entries)
        except (OSError, ValueError):
            listed = []
        files = {name: folder / name for name, is_folder in listed if not is_folder}
        self._files[folder] = {folded(name): path for name, path in files.items()} | files
        subfolders = (folder / name for name, is_folder in listed if is_folder)
        self._subfolders[folder] = [path for path in subfolders if not is_clutter(path)]


def _without(name: str, suffixes: tuple[str, ...]) -> str:
    return Path(name).stem if Path(name).suffix.lower() in suffixes else name


def _as_path(stated: str) -> str:
    """The file that a URL ends in or, for IIIF, the image's identifier."""
    if stated.startswith("file:"):
        return unquote(re.sub(r"^file:(//)?(/(?=\w:))?", "", stated))
    if re.match("https?://", stated):
        address = re.split("[?#]", stated)[0]
        return unquote(_IIIF_REQUEST.sub("", address)).rpartition("/")[2]
    return stated


def folded(name: str) -> str:
    """Return the same string for names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", name).casefold()
