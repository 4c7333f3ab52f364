"""Boxes for the words that a person typed, where a format or an index needs them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from hwr.aligning import forced_alignment
from hwr.aligning.matching import Matcher, forgiving
from hwr.document.page import Line, Page
from hwr.document.shapes import bounds
from hwr.document.transcription import Word
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.recognition.cutting import Cutter
from hwr.recognition.frame_scores import ScoredLine, score_lines
from hwr.support.files import PathLike
from hwr.support.text import is_right_to_left

_PRIOR_SCALE = 0.5


class Boxer:
    def __init__(self, model: Model | PathLike | None) -> None:
        """A model that is named is loaded only if it is needed."""
        self._given = model

    @cached_property
    def _model(self) -> Model:
        return self._given if isinstance(self._given, Model) else load_model(self._given)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._model.optical.topology)

    def with_boxes(self, page: Page) -> Page:
        """A page whose image cannot be had stays as it is."""
        if not page.images or not any(map(lacks_boxes, page.lines)):
            return page
        cut = Cutter().cut_page(page)
        page = cut.page.scaled_to(cut.size) if cut.size else page
        wanted = {line.id: line for line in page.lines if lacks_boxes(line)}
        cut.lines = [item for item in cut.lines if item.line.id in wanted]
        for line, scored in score_lines(self._model.optical, cut):
            words = tuple(replace(word, characters=()) for word in self.words(line, scored))
            old = wanted[line.id]
            written = replace(old.transcription, text=old.text or "", words=words)
            wanted[line.id] = replace(old, transcription=written)
        return replace(page, lines=tuple(wanted.get(line.id, line) for line in page.lines))

    def words(self, line: Line, scored: ScoredLine | None) -> list[Word]:
        """If the text cannot be aligned, its words share out the line's box."""
        text, emissions = line.text or "", self._model.optical.emissions
        scores = scored and forgiving(emissions.for_alignment(scored.scores, _PRIOR_SCALE))
        if (
            scored
            and scores is not None
            and (found := forced_alignment.place(self._matcher, text, scores))
        ):
            aligned = forced_alignment.transcription(
                text, found, scored.prepared, emissions.columns_per_frame
            )
            return [replace(w, confidence=line.transcription.confidence) for w in aligned.words]
        return spread_words(line, scored.prepared.image_size if scored else (1, 1))


def spread_words(line: Line, image_size: tuple[int, int]) -> list[Word]:
    """The line's words, each with a share of the line's box as large as its share of the text."""
    text, (left, top, right, bottom) = line.text or "", bounds(line.polygon or ((0, 0), image_size))
    run, fall = np.subtract(line.baseline[-1], line.baseline[0]) if line.baseline else (1, 0)
    is_vertical = abs(fall) > abs(run)
    start, end = (top, bottom) if is_vertical else (left, right)
    if fall < 0 if is_vertical else run < 0 or is_right_to_left(text):
        start, end = end, start
    words, at, step = [], 0, (end - start) / max(len(text), 1)
    for word in text.split():
        first, last = sorted(round(start + step * place) for place in (at, at + len(word)))
        last = max(last, first + 1)
        box = (left, first, right, last) if is_vertical else (first, top, last, bottom)
        words.append(Word(word, (0, 0), box, line.transcription.confidence))
        at += len(word) + 1
    return words


def lacks_boxes(line: Line) -> bool:
    words = line.transcription.words
    is_spelled = [word.text for word in words] == line.transcription.text.split()
    return bool(line.text) and not (words and is_spelled and all(any(w.box) for w in words))
