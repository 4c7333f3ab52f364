"""Who wrote a line, as a group in the syntax of PAGE's `custom`.

    hwr {act:edited; by:Ada; time:2026-01-31T09:30:00+00:00; sum:5e3c1a09;}

`sum` is a CRC-32 of the text, and shows that someone has edited the line in a program that passes
the group on unread. eScriptorium drops it. The page's group holds what is known of the whole:

    hwr {status:in progress; layout:mended; from:Transkribus; scan:sha256-8842-9f86d0…;}
"""

import zlib
from dataclasses import replace
from typing import cast, get_args

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.page import Act, Author, Line, Page
from hwr.document.transcription import Transcription
from hwr.formats.options import PROGRAM
from hwr.formats.xml.building import legal
from hwr.support.text import normalize


def custom_of(line: Line) -> str:
    if line.author is None:
        return line.markup.custom
    act, name, time = line.author
    values = {"act": act, "by": name, "time": time, "sum": _checksum(line.transcription.text)}
    # First, since eScriptorium takes all that follows `structure {type:` for the type.
    return custom.joined(Group(PROGRAM, values), line.markup.custom)


def with_author(line: Line) -> Line:
    """Take the group out of the markup of a line that was just read."""
    if not (found := custom.named(line.markup.custom, PROGRAM)):
        return line
    markup = line.markup.with_custom(custom.without(line.markup.custom, found))
    values, text = found[0].values, line.transcription.text
    if values.get("sum") != _checksum(text) or values.get("act") not in get_args(Act):
        return replace(
            line, markup=markup, author=Author("edited"), transcription=Transcription(text)
        )
    author = Author(cast(Act, values["act"]), values.get("by", ""), values.get("time", ""))
    return replace(line, markup=markup, author=author)


def status_of(page: Page) -> str:
    values = {
        "status": page.status,
        "layout": "mended" * page.is_mended,
        "from": page.origin,
        "scan": page.scan_digest,
    }
    return custom.joined(Group(PROGRAM, values), page.markup.custom)


def with_status(page: Page) -> Page:
    """Take the group out of a page's markup. Other statuses than done follow from the lines."""
    found = custom.named(page.markup.custom, PROGRAM)
    is_done = page.is_done or any(group.values.get("status") == "done" for group in found)
    markup = page.markup.with_custom(custom.without(page.markup.custom, found))
    values = found[0].values if found else {}
    return replace(
        page,
        markup=markup,
        is_done=is_done,
        is_mended=values.get("layout") == "mended",
        origin=values.get("from", ""),
        scan_digest=values.get("scan", ""),
    )


def _checksum(text: str) -> str:
    return f"{zlib.crc32(legal(normalize(text)).encode()):08x}"


def is_worked_on(page: Page) -> bool:
    """For a page whose status is still in its markup."""
    return custom.values_of(page.markup.custom, PROGRAM).get("status") in ("in progress", "done")
