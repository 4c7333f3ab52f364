"""A paragraph with its tags as a tree, for the formats in which tags must nest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hwr.document.blocks import Paragraph, Piece
from hwr.document.dates import Dating, dating_of
from hwr.document.spans import Span, spans_of

CONTINUED = "continued"
"""Transkribus sets it to "true" on each part of a tag that runs across lines."""
STYLES = (
    "strikethrough", "underlined", "superscript", "subscript", "bold", "italic", "smallCaps",
    "letterSpaced",
)  # fmt: skip

# Where two tags cross, the later of these is cut in two. Of two with one extent, it is the inner.
_RANKS = ("comment", "person", "place", "organization", "date", "abbrev", "sic")


class Stretch(NamedTuple):
    """Text within one line, with no tag's edge in it."""

    piece: Piece
    start: int
    """Its place in the line's text."""
    text: str


class LineStart(NamedTuple):
    piece: Piece
    before: Piece | None


class Tagged(NamedTuple):
    """A style, such as `underlined`, is a tag of its own here."""

    name: str
    values: Mapping[str, str]
    children: list["Node"]
    is_rest: bool = False
    """Whether it goes on with a tag that another one cut in two."""

    @property
    def text(self) -> str:
        return "".join(map(_text_of, self.children))


Node = Stretch | LineStart | Tagged


def tagged_text(paragraph: Paragraph, language: str = "") -> list[Node]:
    """A line's comment becomes a tag, and so does its language if that is not `language`."""
    leaves: list[tuple[int, Piece]] = []
    at = 0
    for piece in paragraph.pieces:  # The start of a line takes one place.
        leaves.append((at, piece))
        at += 1 + len(piece.text)
    root: list[Node] = []
    open_: list[tuple[int, list[Node]]] = [(at + 1, root)]
    cutter = _Cutter(leaves)
    for span, is_rest in _nested(_joined_spans(leaves, language)):
        while open_[-1][0] <= span.start:
            stop, children = open_.pop()
            children += cutter.until(stop)
        tag = Tagged(span.name, span.values, [], is_rest)
        open_[-1][1].extend([*cutter.until(span.start), tag])
        open_.append((span.stop, tag.children))
    for stop, children in reversed(open_):
        children += cutter.until(stop)
    return root


def language_of(paragraphs: Iterable[Paragraph]) -> str:
    """That of most lines, or nothing."""
    codes = [piece.line.transcription.language for p in paragraphs for piece in p.pieces]
    usual = max(dict.fromkeys(codes), key=codes.count, default="")
    return "" if usual == "und" else usual


def date_of(values: Mapping[str, str]) -> Dating | None:
    """The value of a date's tag. Transkribus has `year`, `month` and `day`, with 0 for unknown."""
    parts = [values.get(name, "") for name in ("year", "month", "day")]
    known = "-".join(part for part in parts if part.strip("0"))
    return dating_of(values.get("when") or known)


class _Cutter:
    """Hands out a paragraph's line starts and text, from left to right."""

    def __init__(self, leaves: Sequence[tuple[int, Piece]]) -> None:
        self._leaves, self._index, self._at = leaves, 0, 0

    def until(self, stop: int) -> Iterator[Node]:
        while self._at < stop and self._index < len(self._leaves):
            start, piece = self._leaves[self._index]
            if self._at == start:
                yield LineStart(piece, self._leaves[self._index - 1][1] if self._index else None)
                self._at += 1
            first, last = self._at - start - 1, min(stop - start - 1, len(piece.text))
            if first < last:
                yield Stretch(piece, first + _shift(piece), piece.text[first:last])
                self._at = start + 1 + last
            self._index += last == len(piece.text)


def _shift(piece: Piece) -> int:
    """A piece lacks the hyphen that a writer repeated at the line's start."""
    return 0 if (piece.line.text or "").startswith(piece.text[:1]) else 1


def _joined_spans(leaves: Sequence[tuple[int, Piece]], language: str) -> list[Span]:
    """All tags by their places in the paragraph, each whole even if it runs across lines."""
    spans: list[Span] = []
    going_on: list[int] = []
    for at, piece in leaves:
        first, last, waiting, going_on = at + 1, at + 1 + len(piece.text), going_on, []
        for span in _own_spans(piece, language):
            start, stop = (min(max(first + p - _shift(piece), first), last) for p in span[1:3])
            values = {k: v for k, v in span.values.items() if k != CONTINUED}
            is_part = span.values.get(CONTINUED) == "true"
            same = [i for i in waiting if (spans[i].name, spans[i].values) == (span.name, values)]
            if is_part and start == first and same:
                waiting.remove(index := same[0])
                spans[index] = spans[index]._replace(stop=stop)
            else:
                index = len(spans)
                spans.append(Span(span.name, start, stop, values))
            going_on += [index] * (is_part and stop == last)
    return spans


def _own_spans(piece: Piece, language: str) -> Iterator[Span]:
    line, length = piece.line, len(piece.line.text or "")
    for span in spans_of(line):
        if span.name == "textStyle":
            kept = {CONTINUED: span.values.get(CONTINUED, "")}
            styles = (style for style in STYLES if span.values.get(style) == "true")
            yield from (Span(style, span.start, span.stop, kept) for style in styles)
        else:
            yield span
    if line.transcription.language not in ("", "und", language):
        yield Span("foreign", 0, length, {"language": line.transcription.language})
    if comment := line.markup.attributes.get("comments"):
        yield Span("comment", length, length, {"comment": comment})


def _nested(spans: Sequence[Span]) -> list[tuple[Span, bool]]:
    """The tags, cut so that none crosses another, outer ones first; and whether each is a rest."""
    placed: list[tuple[Span, bool]] = []
    for span in sorted(spans, key=_rank):
        edges = {span.start, span.stop}
        for other, _ in placed:
            if other.start < span.start < other.stop < span.stop:
                edges.add(other.stop)
            elif span.start < other.start < span.stop < other.stop:
                edges.add(other.start)
        cuts = sorted(edges)
        parts = zip(cuts, cuts[1:] or cuts, strict=False)
        placed += [(span._replace(start=a, stop=b), a > span.start) for a, b in parts]
    # An empty tag stands before those that start with it.
    return sorted(placed, key=lambda p: (p[0].start, p[0].start < p[0].stop, -p[0].stop))


def _rank(span: Span) -> int:
    return _RANKS.index(span.name) if span.name in _RANKS else len(_RANKS)


def _text_of(node: Node) -> str:
    if isinstance(node, LineStart):
        return " " if node.before and not node.before.runs_on else ""
    return node.text
