"""Where else a name may stand. The index also knows places where the model read something else."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from hwr.aligning.boxing import lacks_boxes, spread_words
from hwr.document.names import Name
from hwr.document.page import Line
from hwr.editing.tags import Passage
from hwr.editing.versions import line_named
from hwr.indexing.hits import Hit, HitPart
from hwr.indexing.terms import WORD, fold
from hwr.server.entries import Entry
from hwr.server.searching import Search
from hwr.server.storing import Store
from hwr.support.errors import InputError

_HITS_A_SPELLING, _MOST_SPELLINGS = 1_000, 12
_SHORTEST_SURNAME = 4


class Occurrence(NamedTuple):
    entry: Entry
    hit: Hit
    passage: Passage
    text: str
    """What stands there in the first line."""
    reading: str
    """What the ink may say instead, if that is the name or near to it."""


def occurrences(name: Name, search: Search, store: Store) -> Iterator[Occurrence]:
    """The likeliest first. Words that point to an entry already are left out."""
    spellings = _spellings(name)
    found = [
        (spelling, *pair)
        for words, spelling in spellings.items()
        for pair in search.find(" ".join(f"{word}~" for word in words), _HITS_A_SPELLING)
    ]
    found.sort(key=lambda row: -_weight(row[0], row[2]))
    taken: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for spelling, entry, hit in found:
        first = hit.parts[0]
        tagged = [(a, b) for _, line, a, b, _ in entry.summary.mentions if line == first.line]
        spans = taken.setdefault((entry.id, first.line), tagged)
        if first.span and _overlaps(first.span, spans):
            continue
        with suppress(InputError):
            page = store.load(entry)
            line, last = (line_named(page, part.line) for part in (first, hit.parts[-1]))
            if line.is_by_person and _is_other_word(hit.text, spelling):
                continue
            (start, stop), end = _place(line, first), _place(last, hit.parts[-1])[1]
            stop = stop if last is line else len(line.text or "")
            if start == stop or _overlaps((start, stop), spans):
                continue
            spans.append((start, stop))
            taken.setdefault((entry.id, last.name), []).append((start if last is line else 0, end))
            text = (line.text or "")[start:stop]
            is_open = last is line and not line.is_by_person and _terms(text) not in spellings
            reading = _reading(text, hit.text, spelling) if is_open else ""
            yield Occurrence(entry, hit, Passage(line.name, start, end, last.name), text, reading)


def _weight(spelling: str, hit: Hit) -> float:
    """A whole name goes before its surname alone, and both before a word that is merely alike,
    unless they are far less likely."""
    share = 0.01 if _is_other_word(hit.text, spelling) else 1 if _terms(spelling)[1:] else 0.1
    return hit.probability * share


def _is_other_word(text: str, spelling: str) -> bool:
    """As "loss" is to "Ross": it has other letters, and lacks the name's capital."""
    return _terms(text) != _terms(spelling) and text[:1].islower() and spelling[:1].isupper()


def _reading(text: str, seen: str, spelling: str) -> str:
    """What takes the place of a model's `text`, or nothing. Writers spell a name in their own ways,
    so a reading that is one letter off is kept as it is."""

    def is_near(words: str) -> bool:
        edits = Levenshtein.distance(*(" ".join(_terms(each)) for each in (words, spelling)))
        return edits == 1 and not _is_other_word(words, spelling)

    if _terms(seen) == _terms(spelling):
        return spelling
    return "" if is_near(text) else seen if is_near(seen) else spelling


def _spellings(name: Name) -> dict[tuple[str, ...], str]:
    """By their words as the index has them. A person is also looked for by the surname."""
    texts = [text for text in name.spellings if name.kind != "person" or ", " not in text]
    if name.kind == "person":
        surnames = WORD.findall(name.name.partition(",")[0])[-1:]
        texts += [word for word in surnames if len(word) >= _SHORTEST_SURNAME]
    texts += [name.name.partition(",")[0]] * (name.kind == "place")
    return {terms: text for text in texts[:_MOST_SPELLINGS][::-1] if (terms := _terms(text))}


def _terms(text: str) -> tuple[str, ...]:
    return tuple(map(fold, WORD.findall(text)))


def _overlaps(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return any(start < span[1] and span[0] < stop for start, stop in others)


def _place(line: Line, part: HitPart) -> tuple[int, int]:
    """The hit's letters or, where the text has others, those of the words on its ink."""
    text = line.text or ""
    if part.span and part.transcript == text:
        return part.span
    words = spread_words(line, (1, 1)) if lacks_boxes(line) else line.transcription.words
    at, places = 0, []
    for word in words:
        at = (start := text.find(word.text, at)) + len(word.text)
        if _share_in_common(word.box, part.box) > 0.5:
            places += [(start + m.start(), start + m.end()) for m in WORD.finditer(word.text)]
    return (places[0][0], places[-1][1]) if places else (0, 0)


def _share_in_common(one: tuple[int, ...], other: tuple[int, ...]) -> float:
    """Of the smaller of two boxes."""

    def area(left: int, top: int, right: int, bottom: int) -> int:
        return max(right - left, 0) * max(bottom - top, 0)

    both = area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return both / max(min(area(*one), area(*other)), 1)
