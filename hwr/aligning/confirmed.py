"""The words of a checked transcript that the ink confirms, as lines to train on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from hwr.aligning.parts import part_of
from hwr.document.page import Line, Page
from hwr.document.transcription import VERY_DOUBTFUL_WORD, Transcription
from hwr.recognition.cutting import Cutter
from hwr.recognition.line_images import CutLine

_LEAST_LETTERS = 8


def is_by_large_model(line: Line) -> bool:
    """hwr signs its own readings with the name of a model's file."""
    author = line.author
    return bool(
        line.text and author and author.act == "read" and author.name and ".hwr" not in author.name
    )


def confirmed_lines(page: Page) -> list[Line]:
    """Each run of a large model's words that are likely right, cut out in the gaps beside it.

    Most words that we would have misread pass, and those are the ones that teach.
    """
    theirs = tuple(line for line in page.lines if is_by_large_model(line))
    if not theirs:
        return []
    cut = Cutter().cut_page(replace(page, lines=theirs))
    return [line for item in cut.lines for line in _runs(item)]


def _runs(cut: CutLine) -> Iterator[Line]:
    words = cut.line.transcription.words
    if words and all(word.confidence >= VERY_DOUBTFUL_WORD for word in words):
        yield cut.line
    elif words and cut.frame:
        corners = np.array([word.box for word in words]).reshape(-1, 2, 2) - cut.frame.origin
        spans = np.sort(corners @ cut.frame.along / cut.frame.step**2, axis=1)
        order, width = np.argsort(spans.mean(axis=1)).tolist(), cut.pixels.shape[1]
        gaps = ((spans[left, 1] + spans[right, 0]) / 2 for left, right in pairwise(order))
        edges = np.clip([0, *gaps, width], 0, width).astype(int)
        runs = groupby(
            range(len(order)), lambda at: words[order[at]].confidence >= VERY_DOUBTFUL_WORD
        )
        for places in [list(run) for is_sure, run in runs if is_sure]:
            text = " ".join(words[at].text for at in sorted(order[place] for place in places))
            start, stop = edges[[places[0], places[-1] + 1]].tolist()
            if len(text) >= _LEAST_LETTERS and stop - start > len(text):
                part = part_of(cut, start, stop, f"{cut.line.id}-{places[0]}").line
                written = Transcription(text)
                yield replace(part, text=text, transcription=written, author=cut.line.author)
