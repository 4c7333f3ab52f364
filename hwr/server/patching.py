"""Saving one line without writing its whole page anew, which takes too long for a register.

A page of little more than that line is written twice, with its old and its new text. The rows in
which the two differ are then exchanged in the file.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from hwr.collection.checksum import with_checksum
from hwr.document.page import Line, Page, Region
from hwr.document.results import now
from hwr.editing.layout import changed_regions

_TIME = re.compile(rb"<(Created|LastChange|processingDateTime)>[^<]*")
_PLACE = re.compile(rb"(?<=readingOrder \{index:)\d+")


def patched(
    xml: bytes, old: Page, new: Page, name: str, render: Callable[[Page], bytes]
) -> bytes | None:
    """`xml` is `old` as we wrote it, and `new` differs from that in the line `name` alone.

    None if the place of a difference is in doubt.
    """
    line = next(line for line in new.lines if line.name == name)
    place = [other.name for other in new.lines if other.region == line.region].index(name)
    before, after = (_rows(render(_excerpt(page, name)), name, place) for page in (old, new))
    body, changes = xml[: xml.rindex(b"<!--")], []
    for kind, start, stop, first, last in SequenceMatcher(None, before, after, False).get_opcodes():
        if kind != "equal":
            if (end := _end_of(before, start, stop, body)) is None:
                return None
            changes.append((end - sum(map(len, before[start:stop])), end, after[first:last]))
    at, parts = 0, list[bytes]()
    for start, end, rows in sorted(changes):
        if start < at:
            return None
        parts += body[at:start], *rows
        at = end
    body, stamp = b"".join([*parts, body[at:]]), now().encode()
    return with_checksum(_TIME.sub(lambda match: b"<%s>%s" % (match[1], stamp), body))


def _excerpt(page: Page, name: str) -> Page:
    """Beside the line, one by each kind of author, so that the file's head says the same."""
    kinds: dict[object, Line] = {}
    for line in page.lines:
        model = line.author.name if line.author and not line.is_by_person else None
        kinds.setdefault(line.name == name or (line.is_by_person, model, line.doubtful), line)
    lines = tuple(kinds.values())
    used = {line.region for line in lines}

    def kept(siblings: Sequence[Region]) -> list[Region]:
        return [region for region in siblings if region.regions or region.markup.name in used]

    return replace(page, lines=lines, regions=changed_regions(page.regions, kept))


def _rows(xml: bytes, name: str, place: int) -> list[bytes]:
    """Without the checksum and the time, and with the line's true place in its region."""
    own = f'<TextLine id="{name}"'.encode()
    rows = xml[: xml.rindex(b"<!--")].splitlines(keepends=True)
    return [_PLACE.sub(b"%d" % place, row) if own in row else _TIME.sub(b"", row) for row in rows]


def _end_of(rows: Sequence[bytes], start: int, stop: int, xml: bytes) -> int | None:
    """Where rows[start:stop] end in `xml`, told by as many rows before them as that takes."""
    for first in range(min(start, stop - 1), 0, -1):
        stretch = b"\n" + b"".join(rows[first:stop])
        if (at := xml.find(stretch)) < 0:
            return None
        if xml.find(stretch, at + 1) < 0:
            return at + len(stretch)
    return None
