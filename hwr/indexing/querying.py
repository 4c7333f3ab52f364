"""Finding the likeliest places of a query, without reading more of the index than that takes."""

import bisect
import heapq
import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from hwr.document.shapes import Box
from hwr.indexing.database import LIKELY, image_digest, unpack_boxes, unpack_forms
from hwr.indexing.hits import Hit, HitPart
from hwr.indexing.records import LETTER, SLACK
from hwr.indexing.terms import WORD, fold

_LAST_CHARACTER = "\U0010ffff"
_COLUMNS = "start, term, stop, probability, forms, line, boxes"
_SIMILAR_LENGTHS = range(4, 50)
_LETTERS_PER_EDIT = 3
_MOST_EDITS = 3
_EDIT_FACTOR, _ASKED_EDIT_FACTOR = 0.01, 0.8
_MOST_NEAR_SPELLINGS = 30
_NEAR = 3 * LETTER


@dataclass(frozen=True)
class Query:
    words: Sequence[str]
    open_ended: frozenset[int] = frozenset()
    """The places of the words that may go on."""
    near: frozenset[int] = frozenset()
    """Of those whose near spellings count almost as much as they do."""
    match_case: bool = False
    match_accents: bool = False

    def terms(self, index: int) -> tuple[str, str]:
        """The first and the last term that word `index` can be."""
        term = fold(self.words[index])
        return term, term + _LAST_CHARACTER * self._is_open(index)

    def accepts(self, index: int, form: str) -> bool:
        wanted, form = (
            fold(word, self.match_case, self.match_accents) for word in (self.words[index], form)
        )
        return form.startswith(wanted) if self._is_open(index) else form == wanted

    @property
    def is_strict(self) -> bool:
        return self.match_case or self.match_accents

    def _is_open(self, index: int) -> bool:
        return index in self.open_ended


class _Found(NamedTuple):
    """A spot, taken for a word of the query."""

    start: int
    stop: int
    probability: float
    text: str
    line: int
    boxes: bytes


class _Ranking:
    """The best phrases so far. A phrase is as likely as its least likely word."""

    def __init__(self, limit: int | None, least: float) -> None:
        self._limit, self._least = limit, least
        self._by_start: dict[int, tuple[float, list[_Found]]] = {}
        self._order: list[tuple[float, int]] = []

    def admits(self, probability: float) -> bool:
        if self._limit and len(self._order) >= self._limit:
            return probability > -self._order[self._limit - 1][0]
        return probability >= self._least and probability > 0

    def add(self, phrase: list[_Found]) -> None:
        """Of the readings of one place, the likeliest stays."""
        probability, start = min(found.probability for found in phrase), phrase[0].start
        rivals = [at for at in range(start - SLACK, start + SLACK + 1) if at in self._by_start]
        if self.admits(probability) and all(self._by_start[at][0] < probability for at in rivals):
            for at in rivals:
                self._order.remove((-self._by_start.pop(at)[0], at))
            self._by_start[start] = probability, phrase
            bisect.insort(self._order, (-probability, start))

    def ranked(self) -> list[tuple[float, list[_Found]]]:
        return [self._by_start[start] for _, start in self._order[: self._limit]]


Accepts = Callable[[int], bool]
"""Whether a line, by its number in the index, is among those that are searched."""


def find(
    connection: sqlite3.Connection,
    folder: Path,
    groups: Sequence[Sequence[Query]],
    limit: int | None,
    least: float,
    accepts: Accepts,
) -> list[Hit]:
    """Hits of any query, on pages that have a query of every group.

    With several groups, a hit is no likelier than the best hit on its page of any other group.
    """
    connection.execute("BEGIN")  # One view of the file, though another run adds to it.
    rankings = [_Ranking(limit if len(groups) == 1 else None, least) for _ in groups]
    for group, ranking in zip(groups, rankings, strict=True):
        for query, weight in (pair for given in group for pair in _spellings(connection, given)):
            _rank(connection, query, weight, least, accepts, ranking)
    found = rankings[0].ranked() if len(groups) == 1 else _on_shared_pages(connection, rankings)
    return [_hit(connection, folder, *item) for item in found[:limit]]


def _on_shared_pages(
    connection: sqlite3.Connection, rankings: Sequence[_Ranking]
) -> list[tuple[float, list[_Found]]]:
    by_page: dict[int, list[list[tuple[float, list[_Found]]]]] = {}
    for number, ranking in enumerate(rankings):
        for item in ranking.ranked():
            [page] = connection.execute(
                "SELECT page FROM lines WHERE id = ?", (item[1][0].line,)
            ).fetchone()
            by_page.setdefault(page, [[] for _ in rankings])[number].append(item)
    found = [
        (min(probability, *(group[0][0] for group in groups)), phrase)
        for groups in by_page.values()
        if all(groups)
        for probability, phrase in chain(*groups)
    ]
    return sorted(found, key=lambda item: (-item[0], item[1][0].start))


def _spellings(connection: sqlite3.Connection, query: Query) -> Iterator[tuple[Query, float]]:
    """The query itself, and with each word that has a tilde spelled in other ways."""
    choices = []
    for index, word in enumerate(query.words):
        others = (
            _similar(connection, fold(word), 0.5, _ASKED_EDIT_FACTOR) if index in query.near else []
        )
        choices.append([(word, 1.0), *((term, weight) for term, _, weight in others)])
    most = max(round(_MOST_NEAR_SPELLINGS ** (2 / (len(query.near) + 1))), 1)
    for chosen in product(*(words[:most] for words in choices)):
        yield replace(query, words=[word for word, _ in chosen]), prod(w for _, w in chosen)


def _rank(
    connection: sqlite3.Connection,
    query: Query,
    share: float,
    least: float,
    accepts: Accepts,
    ranking: _Ranking,
) -> None:
    """Go through the spots of the rarest word, likeliest first, until none can enter the list."""
    anchor = _rarest(connection, query)
    for term, best, weight in _candidates(connection, query, anchor, least):
        if not ranking.admits(best * weight * share):
            break
        for row in _spots(connection, query, anchor, term, least):
            if not ranking.admits(row[3] * weight * share):
                break
            found = _read(row, query, anchor, weight * share)
            if accepts(found.line) and (phrase := _phrase(connection, query, anchor, found)):
                ranking.add(phrase)


def _rarest(connection: sqlite3.Connection, query: Query) -> int:
    if len(query.words) == 1:
        return 0
    sql = "SELECT total(count) FROM terms WHERE term BETWEEN ? AND ?"
    counts = [connection.execute(sql, query.terms(i)).fetchone() for i in range(len(query.words))]
    return counts.index(min(counts))


def _candidates(
    connection: sqlite3.Connection, query: Query, index: int, least: float
) -> Iterator[tuple[str, float, float]]:
    """Yield (term, its best probability, its weight), in falling order of their product."""
    first, last = query.terms(index)
    rows = connection.execute(
        "SELECT term, best, 1.0 FROM terms WHERE term BETWEEN ? AND ? AND best >= ? "
        "ORDER BY best DESC",
        (first, last, least),
    )
    is_literal = query.is_strict or first != last or first.isdigit() or query.near
    similar = [] if is_literal else _similar(connection, first, least, _EDIT_FACTOR)
    return heapq.merge(rows, similar, key=lambda candidate: -candidate[1] * candidate[2])


def _similar(
    connection: sqlite3.Connection, term: str, least: float, factor: float
) -> list[tuple[str, float, float]]:
    """Terms spelled almost alike. They find the words that the lattices lack, such as names."""
    if len(term) not in _SIMILAR_LENGTHS and (factor == _EDIT_FACTOR or len(term) != 3):
        return []
    edits = min((len(term) + 1) // _LETTERS_PER_EDIT, _MOST_EDITS)
    while edits and factor**edits < least:
        edits -= 1
    if not edits:
        return []
    terms = _variants(connection, term) if edits == 1 else _about_as_long(connection, term, edits)
    near = process.extract(term, terms, scorer=Levenshtein.distance, score_cutoff=edits, limit=None)
    sql = "SELECT term, best, ? FROM terms WHERE term = ?"
    rows = [connection.execute(sql, (factor**d, t)).fetchone() for t, d, _ in near if d]
    return sorted(rows, key=lambda row: -row[1] * row[2])


def _variants(connection: sqlite3.Connection, term: str) -> list[str]:
    """Look up every spelling that is one edit away, which takes no longer in a large index."""
    letters, initial = {"", *term}, ""
    sql = "SELECT substr(min(term), 1, 1) FROM terms WHERE term > ?"
    while initial := connection.execute(sql, (initial and initial + _LAST_CHARACTER,)).fetchone()[
        0
    ]:
        letters.add(initial)
    places = [(term[:at], term[at + gone :]) for at in range(len(term) + 1) for gone in (0, 1)]
    spellings = sorted({head + letter + tail for head, tail in places for letter in letters})
    rows = connection.execute(
        "SELECT term FROM terms WHERE term IN (SELECT value FROM json_each(?)) AND +best >= ?",
        (json.dumps(spellings), LIKELY),
    )
    return [found for (found,) in rows]


def _about_as_long(connection: sqlite3.Connection, term: str, edits: int) -> list[str]:
    [listed] = connection.execute(
        "SELECT group_concat(term, char(10)) FROM terms INDEXED BY likely_terms "
        f"WHERE length(term) BETWEEN ? AND ? AND best >= {LIKELY}",
        (len(term) - edits, len(term) + edits),
    ).fetchone()
    return str(listed or "").split()


def _beside(step: int, start: str, stop: str, term: str) -> str:
    """SQL for the spots of terms :first to :last that follow (step 1) or precede (−1) a place."""
    if step > 0:
        place = f"start BETWEEN {stop} - {SLACK} AND {stop} + {SLACK} AND start > {start}"
    else:
        # Only starts are indexed. A word is hardly longer than its rival in the best transcript.
        place = (
            f"start BETWEEN {start} - {LETTER} * (length({term}) + 3) AND {start} - 1 "
            f"AND abs(stop - {start}) <= {SLACK}"
        )
    return f"FROM spots WHERE {place} AND +term BETWEEN :first AND :last"


def _spots(
    connection: sqlite3.Connection, query: Query, index: int, term: str, least: float
) -> sqlite3.Cursor:
    """A term's spots, likeliest first. SQLite drops those without the next word fastest."""
    step = 1 if index + 1 < len(query.words) else -1
    first, last = query.terms(index + step)
    neighbour = _beside(step, "anchor.start", "anchor.stop", ":first")
    return connection.execute(
        f"SELECT {_COLUMNS} FROM spots AS anchor WHERE term = :term AND probability >= :least "
        + (f"AND EXISTS (SELECT 1 {neighbour}) " if len(query.words) > 1 else "")
        + "ORDER BY probability DESC",
        {"term": term, "least": least, "first": first, "last": last},
    )


def _read(row: tuple, query: Query, index: int, weight: float = 1.0) -> _Found:
    start, term, stop, probability, listed, line, boxes = row
    forms = unpack_forms(term, listed)
    if query.is_strict:
        forms = {form: share for form, share in forms.items() if query.accepts(index, form)}
        weight *= min(sum(forms.values()), 1.0)
    text = max(forms, key=forms.__getitem__, default="")
    return _Found(start, stop, probability * weight, text, line, boxes)


def _phrase(
    connection: sqlite3.Connection, query: Query, anchor: int, found: _Found
) -> list[_Found] | None:
    """Grow the whole query around one of its words."""
    words = {anchor: found}
    for index in (*range(anchor + 1, len(query.words)), *range(anchor - 1, -1, -1)):
        step = 1 if index > anchor else -1
        known, (first, last) = words[index - step], query.terms(index)
        rows = connection.execute(
            f"SELECT {_COLUMNS} {_beside(step, ':start', ':stop', ':first')}",
            {"start": known.start, "stop": known.stop, "first": first, "last": last},
        )
        choices = [_read(row, query, index) for row in rows]
        if not choices:
            return None
        words[index] = max(choices, key=lambda choice: choice.probability)
    return [words[index] for index in range(len(words))]


def _hit(
    connection: sqlite3.Connection, folder: Path, probability: float, phrase: list[_Found]
) -> Hit:
    boxes: dict[int, list[Box]] = {}
    for found in phrase:
        for line, box in enumerate(unpack_boxes(found.boxes), found.line):
            boxes.setdefault(line, []).append(box)
    parts = []
    for line, members in boxes.items():
        page, name, image, image_index, transcript = connection.execute(
            "SELECT pages.name, lines.name, image, image_index, transcript "
            "FROM lines JOIN pages ON pages.id = page WHERE lines.id = ?",
            (line,),
        ).fetchone()
        left, top, right, bottom = zip(*members, strict=True)
        box = min(left), min(top), max(right), max(bottom)
        path = Path(os.path.normpath(folder / os.fsdecode(image)))
        parts.append(
            HitPart(
                os.fsdecode(name),
                path,
                image_index,
                box,
                transcript,
                image_digest(connection, image),
                _span(connection, transcript, [found for found in phrase if found.line == line]),
            )
        )
    text = " ".join(found.text for found in phrase)
    return Hit(text, probability, os.fsdecode(page), tuple(parts))


def _span(
    connection: sqlite3.Connection, transcript: str, phrase: Sequence[_Found]
) -> tuple[int, int] | None:
    """Where a hit's words on one line stand in its transcript, if they all do."""
    if not phrase:
        return None
    [at] = connection.execute(
        "SELECT min(start) FROM spots WHERE start BETWEEN ? AND ? AND line = ?",
        (phrase[0].start - LETTER * len(transcript), phrase[0].start, phrase[0].line),
    ).fetchone()
    words = {}
    for word in WORD.finditer(transcript):
        words[at], at = word, at + LETTER * len(word[0])
    spans = []
    for found in phrase:
        term, is_broken = fold(found.text), len(unpack_boxes(found.boxes)) > 1
        alike = [
            (abs(start - found.start), word.span())
            for start, word in words.items()
            if fold(word[0]) == term or (is_broken and term.startswith(fold(word[0])))
        ]
        if not alike or min(alike)[0] > _NEAR:
            return None
        spans.append(min(alike)[1])
    return spans[0][0], spans[-1][1]
