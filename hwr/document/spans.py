"""Marked stretches of a line's text, such as a name or an unclear word, as PAGE has them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.page import Line

UNSURE = ("unclear", "gap")
SUPPLIED = "supplied"
_likeness = Levenshtein.normalized_similarity


class Span(NamedTuple):
    name: str
    start: int
    stop: int
    values: Mapping[str, str] = {}


def spans_of(line: Line) -> list[Span]:
    spans = []
    for name, values in _groups(line):
        start, length = int(values.pop("offset")), values.pop("length", "")
        spans.append(Span(name, start, start + (int(length) if _is_count(length) else 0), values))
    return spans


def is_unsure(line: Line) -> bool:
    """Whether its transcriber marked part of it as unclear, or as left out."""
    return bool(custom.named(line.markup.custom, *UNSURE))


def is_supplied(line: Line) -> bool:
    """Whether all its text is an editor's, and not what the ink says."""
    spans = spans_of(line) if SUPPLIED in line.markup.custom else ()
    return any(s[:3] == (SUPPLIED, 0, len(line.text or "")) for s in spans)


def with_spans(line: Line, spans: Iterable[Span]) -> Line:
    new = (
        Group(name, {"offset": str(start), "length": str(stop - start), **values})
        for name, start, stop, values in spans
    )
    kept = custom.without(line.markup.custom, _groups(line))
    return replace(line, markup=line.markup.with_custom(custom.joined(kept, *new)))


def moved(spans: Iterable[Span], old: str, new: str) -> list[Span]:
    """The same stretches in the text as edited. An edit inside a doubt settles that doubt, and
    one that rewrites both a stretch and the line around it drops the stretch."""
    places = list(range(len(old) + 1))
    for edit in Levenshtein.opcodes(old, new):
        start, stop, to, end = edit.src_start, edit.src_end, edit.dest_start, edit.dest_end
        places[start : stop + 1] = [min(to + step, end) for step in range(stop - start)] + [end]
    kept = []
    for span in spans:
        start, stop = (places[min(place, len(old))] for place in (span.start, span.stop))
        was, now = old[span.start : span.stop], new[start:stop]
        # Words that were typed before or after it stay outside.
        if was and (same := re.search(rf"(?<!\w){re.escape(was)}(?!\w)", now)):
            start, stop, now = start + same.start(), start + same.end(), was
        is_rewritten = _likeness(was, now) < 0.5 and _likeness(old, new) < 0.5 and was != old
        if was == now or (now.strip() and span.name not in UNSURE and not is_rewritten):
            kept.append(span._replace(start=start, stop=stop))
    return kept


def _groups(line: Line) -> list[Group]:
    if "offset" not in line.markup.custom:
        return []
    return [g for g in custom.groups(line.markup.custom) if _is_count(g.values.get("offset", ""))]


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 10
