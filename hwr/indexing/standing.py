"""The text that stands on a page, joined with what its ink may say, so that both are found."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hwr.aligning.boxing import lacks_boxes, spread_words
from hwr.document.page import Line, Page
from hwr.document.transcription import Word
from hwr.indexing.records import LETTER, SLACK, Spot, SpottedLine
from hwr.indexing.terms import WORD, fold
from hwr.support.text import HYPHENS

_LEAST_STANDING = 0.02
"""The probability of a word that stands on the page, however unlikely the ink makes it."""
_BREAK_WITHOUT_HYPHEN = 0.1
_LEAST_BROKEN = 2e-3


def lines_to_index(
    page: Page, lines: Sequence[tuple[Line, SpottedLine | None]]
) -> list[SpottedLine]:
    """Each line comes with what `Spotter.spot_line` made of it, if its ink has been looked at."""
    joined = [_joined(line, page.is_checked(line), ink) for line, ink in lines]
    joined = [
        line._replace(spots=list(line.spots)) for line in joined if line.transcript or line.spots
    ]
    for above, below in pairwise(joined):
        above.spots.extend(list(broken_words(above, below)))
    return joined


def written_line(line: Line, words: Sequence[Word], is_certain: bool = True) -> SpottedLine:
    spots, at, text = [], 0, line.text or ""
    for word in words:
        probability = 1.0 if is_certain else max(word.confidence, _LEAST_STANDING)
        for form in WORD.findall(word.text):
            start, at = at, at + LETTER * len(form)
            spots.append(Spot(fold(form), start, at, {form: probability}, word.box))
    return SpottedLine(line.id, text, at, float(text[-1:] in HYPHENS), spots)


def _joined(line: Line, is_checked: bool, ink: SpottedLine | None) -> SpottedLine:
    if ink and (is_checked or not line.text):
        return ink._replace(id=line.id)
    words = spread_words(line, (1, 1)) if lacks_boxes(line) else line.transcription.words
    written = written_line(line, words if line.text else (), is_checked)
    if not ink or not ink.length or not written.length:
        return written
    # Positions count the letters of the text that stands, so that its phrases are found.
    scale, is_own_reading = written.length / ink.length, ink.transcript == line.text
    others = [
        s._replace(start=round(scale * s.start), stop=round(scale * s.stop)) for s in ink.spots
    ]
    spots = []
    for spot in written.spots:
        same = [
            s for s in others if s.term == spot.term and s.start < spot.stop and spot.start < s.stop
        ]
        others = [other for other in others if other not in same] if same else others
        best = max(same, key=_probability, default=None)
        least = _LEAST_STANDING if is_own_reading else _probability(spot)
        forms = (
            best.forms if best and _probability(best) >= least else dict.fromkeys(spot.forms, least)
        )
        spots.append(spot._replace(forms=forms, box=best.box if best else spot.box))
    hyphen = ink.hyphen if is_own_reading else max(ink.hyphen, written.hyphen)
    return written._replace(hyphen=hyphen, spots=spots + others)


def _probability(spot: Spot) -> float:
    return sum(spot.forms.values())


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
