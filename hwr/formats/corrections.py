"""The files that the review page saves. They hold their lines' pictures, and so can lie anywhere.

{"format": "hwr-corrections", "version": 1, "saved": "2026-01-31T09:30:00.000Z",
 "lines": [{"id": "scan.jpg#line3", "page": "scan.jpg", "text": "Sir,", "picture": "UklGR..."}]}

The manual's page on file formats lists the keys that may be there as well.
"""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hwr.document.page import Author, Line, Page
from hwr.document.shapes import Points
from hwr.support.errors import InputError
from hwr.support.files import read_text

FORMAT, VERSION = "hwr-corrections", 1

_HEAD_BYTES = 400


def is_corrections(path: Path) -> bool:
    """Tell them from the other JSON files that a folder may hold."""
    if path.suffix.lower() != ".json":
        return False
    try:
        with path.open("rb") as stream:
            # Notepad may have saved it as UTF-16.
            return f'"{FORMAT}"'.encode() in stream.read(_HEAD_BYTES).replace(b"\0", b"")
    except OSError:
        return False


def line_key(line_id: str, picture: bytes) -> str:
    """Names a line in the browser's storage and among the withdrawn, whichever model read it."""
    named = ascii((line_id, base64.b64encode(picture).decode()))
    return hashlib.sha256(named.encode()).hexdigest()[:24]


class Corrections:
    """Browsers save x.json, then x (1).json, so a line may come twice. The later one counts."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, Line | None]] = {}

    def read(self, path: Path, checked: Callable[[str, str], str | None]) -> list[tuple[str, Line]]:
        """Return each line with its page's id. `checked` normalises a line's text."""
        content = _content(path)
        try:
            saved = _text(content["saved"])
            lines = [(_text(e["page"]), _line(e, saved, path, checked)) for e in content["lines"]]
            withdrawn = [(_text(e["key"]), _text(e["time"])) for e in content.get("withdrawn", ())]
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"{path}: is damaged; save the corrections again") from error
        for key, time in withdrawn:
            self._note(key, time, None)
        for _, line in lines:
            assert line.author is not None
            self._note(line_key(line.id, line.picture or b""), line.author.time, line)
        return lines

    def without_outdated(self, pages: Sequence[Page]) -> list[Page]:
        kept = []
        for page in pages:
            lines = tuple(filter(self._is_current, page.lines))
            if lines or not page.lines:
                kept.append(replace(page, lines=lines))
        return kept

    def _note(self, key: str, time: str, line: Line | None) -> None:
        if key not in self._latest or self._latest[key][0] <= time:
            self._latest[key] = time, line

    def _is_current(self, line: Line) -> bool:
        return line.picture is None or self._latest[line_key(line.id, line.picture)][1] is line


def _line(entry: Any, saved: str, path: Path, checked: Callable[[str, str], str | None]) -> Line:
    id_, name, time = (
        _text(entry["id"]),
        _text(entry.get("by", "")),
        _text(entry.get("time", saved)),
    )
    return Line(
        id_,
        checked(f"{path}: {id_}", _text(entry["text"])),
        polygon=_points(entry.get("polygon")),
        baseline=_points(entry.get("baseline")),
        picture=base64.b64decode(entry["picture"], validate=True),
        author=Author("confirmed" if entry.get("act") == "confirmed" else "edited", name, time),
    )


def _points(listed: Any) -> Points | None:
    return (
        tuple((round(x, 2), round(y, 2)) for x, y in listed or () if abs(x) + abs(y) < 1e9) or None
    )


def _content(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged, or not JSON ({error})") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path}: is JSON, but not the corrections that a review page saves")
    if not isinstance(version := content.get("version"), int) or version < 1:
        raise InputError(f'{path}: is damaged, as its "version" is missing or not a whole number')
    if version > VERSION:
        raise InputError(f"{path}: was saved by a later release; upgrade hwr")
    return content


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    # JSON can hold half a surrogate pair, which nothing downstream could write.
    return value.encode(errors="replace").decode()
