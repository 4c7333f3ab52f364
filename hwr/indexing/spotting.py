"""Reading a page into spots: every word that may be there, with its place and probability."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from hwr.aligning.boxing import Boxer
from hwr.decoder.search import SearchResult
from hwr.document.page import Line, Page
from hwr.document.transcription import Word
from hwr.indexing.posteriors import LEAST_PROBABILITY, Stretch, stretches, words_in
from hwr.indexing.records import LETTER, SLACK, Spot, SpottedLine, SpottedPage
from hwr.indexing.terms import WORD, fold
from hwr.recognition.cutting import Cutter
from hwr.recognition.reader import Reader
from hwr.recognition.scoring import ScoredLine
from hwr.recognition.transcribing import SearchedLine
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import HYPHENS, is_right_to_left, logical_order

_POSTERIOR_SCALE = 0.6
"""In units of 1 / lm_scale. Flat posteriors give a voice to words that are far behind."""
_BREAK_WITHOUT_HYPHEN = 0.1
_LEAST_BROKEN = 2e-3


class Spotter:
    def __init__(self, reader: Reader, cutter: Cutter) -> None:
        self._reader, self._cutter = reader, cutter
        self._boxer = Boxer(reader.model)

    def spot_page(self, page: Page) -> SpottedPage:
        if page.image is None and not all(line.image for line in page.lines):
            raise InputError(f"{page.id}: has no image file for hits to point to")
        cut = self._cutter.cut_page(page)
        lines = []
        for line, searched in self._reader.search_page(cut):
            if line.is_by_person and line.text:
                scored = searched and ScoredLine(searched.prepared, searched.scores)
                lines.append(_typed_line(line, self._boxer.words(line, scored)))
            elif searched and not line.is_by_person:
                lines.append(_spot_line(searched))
        for above, below in pairwise(lines):
            above.spots.extend(list(broken_words(above, below)))
        return SpottedPage(lines, cut.problems, cut.warnings)


def _typed_line(line: Line, words: Sequence[Word]) -> SpottedLine:
    spots, at, text = [], 0, line.text or ""
    for word in words:
        for form in WORD.findall(word.text):
            spots.append(Spot(fold(form), at, at := at + LETTER * len(form), {form: 1.0}, word.box))
    return SpottedLine(line.id, text, at, float(text[-1:] in HYPHENS), spots)


def _spot_line(line: SearchedLine) -> SpottedLine:
    transcript, result, language = line.text, line.result, line.language
    positions = _positions(result, len(line.scores), is_right_to_left(transcript))
    found = stretches(
        result, _POSTERIOR_SCALE / language.settings.lm_scale, language.model.unit == "characters"
    )
    step = line.columns_per_frame
    box = cache(lambda start, stop: line.prepared.boxes([(start, stop)])[0])
    spots = [
        Spot(
            term,
            min(positions[place.start], positions[place.stop]),
            max(positions[place.start], positions[place.stop]),
            place.forms,
            box(step * place.start, step * place.stop),
        )
        for term, place in _places(found)
    ]
    length = max(positions)
    hyphen = sum(
        stretch.probability
        for stretch in found
        if stretch.text in HYPHENS
        and min(positions[stretch.start], positions[stretch.stop]) >= length - SLACK - LETTER
    )
    return SpottedLine(line.prepared.cut.line.id, transcript, length, min(hyphen, 1.0), spots)


@dataclass
class _Place:
    start: int
    stop: int
    forms: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def _places(found: Sequence[Stretch]) -> Iterator[tuple[str, _Place]]:
    """Add up the readings of a term that differ only in timing, case or accents."""
    places: dict[str, list[_Place]] = defaultdict(list)
    for stretch in sorted(found, key=lambda stretch: -stretch.probability):
        for visual, start, stop, probability in words_in(stretch):
            text = logical_order(visual)
            known = places[fold(text)]
            place = next((p for p in known if p.start <= (start + stop) / 2 < p.stop), None)
            if place is None:
                known.append(place := _Place(start, stop))
            place.forms[text] += probability
    for term, known in places.items():
        yield from ((term, p) for p in known if sum(p.forms.values()) >= LEAST_PROBABILITY)


def _positions(result: SearchResult, frames: int, right_to_left: bool) -> list[int]:
    """For each frame, and the line's end: how much of the best reading's letters comes before.

    Spaces and punctuation have no width, so a word starts where the word before it stops.
    """
    widths: Array = np.zeros(frames + 2)
    for token in result.best().tokens:
        for text, start, stop, _ in words_in(Stretch(token.text, token.start, token.stop, 1.0)):
            widths[start + 1 : stop + 1] = LETTER * len(text) / (stop - start)
    positions = np.rint(np.cumsum(widths)).astype(int)
    return list((positions[-1] - positions if right_to_left else positions).tolist())


def broken_words(line: SpottedLine, following: SpottedLine) -> Iterator[Spot]:
    """Join each word that may end a line to each that may start the next."""
    chance = line.hyphen + (1 - line.hyphen) * _BREAK_WITHOUT_HYPHEN
    tails = [spot for spot in following.spots if spot.start <= SLACK]
    for head in (spot for spot in line.spots if spot.stop >= line.length - SLACK):
        for tail in tails:
            forms = {
                first + second: chance * p * q
                for first, p in head.forms.items()
                for second, q in tail.forms.items()
            }
            if sum(forms.values()) >= _LEAST_BROKEN:
                stop = line.length + tail.stop
                yield Spot(head.term + tail.term, head.start, stop, forms, head.box, tail.box)
