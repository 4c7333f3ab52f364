"""What each format cannot hold, so that no conversion drops it in silence.

That plain text has no coordinates goes without saying, and is not listed.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from hwr.document.markup import Markup
from hwr.document.page import Page, Region, walk
from hwr.document.spans import spans_of
from hwr.document.tags import CONTINUED, STYLES

_UNSET = ("false", "0", "0.0")
_ZIPS = ("escriptorium", "transkribus")
_LAYOUTS = ("page", "alto", "mets", *_ZIPS)
_SHEETS = ("csv", "xlsx")
_PLAIN = ("text", "tsv", "pdf", "html")


class _Loss(NamedTuple):
    formats: Collection[str]
    is_on: Callable[[Page], object]


def losses(page: Page, format_name: str, paragraphs: bool = False) -> list[str]:
    """Name what the page has that a file of this format will not."""
    found = [
        kind for kind, loss in _LOSSES.items() if format_name in loss.formats and loss.is_on(page)
    ]
    if paragraphs and format_name == "text":  # Tabs then part a table's cells.
        found = [kind for kind in found if kind != "tables' rows and columns"]
    return found + [kind for kind in page.markup.unread if format_name in _LAYOUTS]


def _markups(page: Page) -> Iterator[Markup]:
    yield from (zone.markup for zones in (walk(page.regions), page.lines) for zone in zones)


def _has_languages(page: Page) -> bool:
    """Those that a model chose are no one's work, and a line that was corrected keeps that."""
    return any(x.transcription.language for x in page.lines if x.is_by_person and not x.is_typed)


def _has_fonts(page: Page) -> bool:
    styles = (span for line in page.lines for span in spans_of(line) if span.name == "textStyle")
    stated = {name for span in styles for name, v in span.values.items() if v not in _UNSET}
    return bool(stated - {*STYLES, CONTINUED}) or "fonts and colours" in page.markup.unread


def _has_listed_names(page: Page) -> bool:
    spans = (span for line in page.lines for span in spans_of(line))
    return any(span.values.get("ref") in page.filing.names for span in spans)


def _has_words(page: Page) -> bool:
    return any(len(line.transcription.words) > 1 for line in page.lines)


def _has_other_readings(page: Page) -> bool:
    readings = [line.transcription for line in page.lines]
    return any(read.nbest or any(word.alternatives for word in read.words) for read in readings)


def _has_readings_of_whole_lines(page: Page) -> bool:
    """ALTO has alternatives for a String alone."""
    readings = (line.transcription for line in page.lines if len(line.transcription.words) > 1)
    return any(other.text != read.text for read in readings for other in read.nbest)


def _has_further_attributes(page: Page) -> bool:
    """The zips have a region's `type` in its `custom`, and a page's turn in its pixels."""
    names = {name for markup in (page.markup, *_markups(page)) for name in markup.attributes}
    return bool(names - {"custom", "comments", "orientation"})


def _is_nested(region: Region) -> bool:
    return any(not part.cell for part in region.regions)


_LOSSES = {
    "tags and styles": _Loss(
        (*_PLAIN, *_SHEETS, "hocr", "json", "iiif"), lambda page: any(map(spans_of, page.lines))
    ),
    "tables' rows and columns": _Loss(
        (*_PLAIN, "json", "hocr", "escriptorium", "iiif"),
        lambda page: any(region.cell for region in walk(page.regions)),
    ),
    "comments": _Loss(
        (*_PLAIN, *_SHEETS, "json", "hocr", "iiif"),
        lambda page: any("comments" in markup.attributes for markup in _markups(page)),
    ),
    "languages": _Loss((*_PLAIN, *_SHEETS), _has_languages),
    "fonts and colours": _Loss(("tei", "docx", "site"), _has_fonts),
    "documents' fields": _Loss(_ZIPS, lambda page: page.filing.document.fields),
    "the entries of tagged names": _Loss((*_ZIPS, "mets"), _has_listed_names),
    "words' outlines": _Loss(_ZIPS, _has_words),
    "other readings": _Loss(_ZIPS, _has_other_readings),
    "other readings of whole lines": _Loss(("alto", "mets"), _has_readings_of_whole_lines),
    "regions without text": _Loss(
        ("escriptorium",), lambda page: any(r.kind != "TextRegion" for r in walk(page.regions))
    ),
    "regions inside regions": _Loss(_ZIPS, lambda page: any(map(_is_nested, walk(page.regions)))),
    "PAGE's further attributes": _Loss(_ZIPS, _has_further_attributes),
    "the page's number": _Loss(
        _ZIPS, lambda page: page.number_in_volume > 1 and not page.image_index
    ),
}
