"""Reading a page into spots: every word that may be there, with its place and probability."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from hwr.aligning.boxing import Boxer
from hwr.collection.recognizer import Recognizer
from hwr.decoder.search import SearchResult
from hwr.document.page import Line, Page
from hwr.indexing.posteriors import LEAST_PROBABILITY, Stretch, stretches, words_in
from hwr.indexing.records import LETTER, SLACK, Spot, SpottedLine, SpottedPage
from hwr.indexing.standing import lines_to_index, written_line
from hwr.indexing.terms import fold
from hwr.recognition.frame_scores import ScoredLine
from hwr.recognition.transcribing import SearchedLine
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import HYPHENS, is_right_to_left, logical_order

_POSTERIOR_SCALE = 0.6
"""In units of 1 / lm_scale. Flat posteriors give a voice to words that are far behind."""


class Spotter:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer, self._boxer = recognizer, Boxer(recognizer.reader.model)

    def spot_page(self, page: Page) -> SpottedPage:
        if page.image is None and not all(line.image for line in page.lines):
            raise InputError(f"{page.id}: has no image file for hits to point to")
        cut = self._recognizer.cutter.cut_page(page)
        spotted = [
            (line, self.spot_line(page, line, searched))
            for line, searched in self._recognizer.reader.search_page(cut)
        ]
        return SpottedPage(lines_to_index(page, spotted), cut.problems, cut.warnings)

    def spot_line(self, page: Page, line: Line, searched: SearchedLine | None) -> SpottedLine:
        """What the ink may say or, for checked text, where each of its words lies."""
        if page.is_checked(line):
            scored = searched and ScoredLine(searched.prepared, searched.scores)
            return written_line(line, self._boxer.words(line, scored) if line.text else [])
        return _spot_line(searched) if searched else SpottedLine(line.id, "", 0, 0.0, [])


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
