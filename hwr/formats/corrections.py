"""The files that the review page saves. They hold their lines' pictures, and so can lie anywhere.

{"format": "hwr-corrections", "version": 1, "saved": "2026-01-31T09:30:00.000Z",
 "lines": [{"id": "scan.jpg#line3", "page": "scan.jpg", "text": "Sir,", "picture": "UklGR..."}]}
"""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hwr.document.page import Line, Page
from hwr.support.errors import InputError
from hwr.support.files import read_text

FORMAT, VERSION = "hwr-corrections", 1

_HEAD_BYTES = 200


def is_corrections(path: Path) -> bool:
    """Tell them from the other JSON files that a folder may hold."""
    if path.suffix.lower() != ".json":
        return False
    try:
        with path.open("rb") as stream:
            return f'"{FORMAT}"'.encode() in stream.read(_HEAD_BYTES)
    except OSError:
        return False


class Corrections:
    """Browsers save x.json, then x (1).json, so a line may come twice. The later one counts."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, bytes | None], tuple[str, Line]] = {}

    def read(self, path: Path, checked: Callable[[str, str], str | None]) -> list[tuple[str, Line]]:
        """Return each line with its page's id. `checked` normalises a line's text."""
        content = _content(path)
        try:
            saved = _text(content["saved"])
            lines = []
            for entry in content["lines"]:
                id_, picture = _text(entry["id"]), base64.b64decode(entry["picture"], validate=True)
                text = checked(f"{path}: {id_}", _text(entry["text"]))
                lines.append((_text(entry["page"]), Line(id_, text, picture=picture)))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: is damaged; save the corrections again") from error
        for _, line in lines:
            key = line.id, line.picture
            if key not in self._latest or self._latest[key][0] <= saved:
                self._latest[key] = saved, line
        return lines

    def without_outdated(self, pages: Sequence[Page]) -> list[Page]:
        kept = []
        for page in pages:
            lines = tuple(filter(self._is_current, page.lines))
            if lines or not page.lines:
                kept.append(replace(page, lines=lines))
        return kept

    def _is_current(self, line: Line) -> bool:
        return line.picture is None or self._latest[line.id, line.picture][1] is line


def _content(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged, or not JSON ({error})") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path}: is JSON, but not the corrections that a review page saves")
    if content.get("version") != VERSION:
        raise InputError(f"{path}: was saved by a later release; upgrade hwr")
    return content


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    # JSON can hold half a surrogate pair, which nothing downstream could write.
    return value.encode(errors="replace").decode()
