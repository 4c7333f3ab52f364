"""A page whose lines are scored, and the other lines that a transcript may prefer to them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hwr.aligning.matching import forgiving
from hwr.aligning.parts import gutter_in, part_of
from hwr.document.markup import UniqueNames
from hwr.document.page import Line, Page
from hwr.document.shapes import share_inside
from hwr.editing.layout import is_the_finder_s
from hwr.imaging.loading import load_image
from hwr.model.model import Model
from hwr.recognition.cutting import Cutter
from hwr.recognition.frame_scores import ScoredLine, score_lines
from hwr.recognition.line_images import CutPage
from hwr.support.arrays import Array

_MOST_SHARED = 0.3


class Ink(NamedTuple):
    """A blank line has no scores."""

    line: Line
    scored: ScoredLine | None
    forgiving: Array


class ScoredPage:
    def __init__(self, page: Page, cutter: Cutter, model: Model) -> None:
        self._cutter, self._model = cutter, model
        self.cut = cutter.cut_page(page)
        self.lines = list(self._score(self.cut))
        has_outlines = self.cut.size and all(ink.line.polygon for ink in self.lines)
        is_given = page.layout and not (page.lines and all(line.author for line in page.lines))
        self.is_open = bool(
            has_outlines and not (is_given or self.cut.problems) and is_the_finder_s(page)
        )
        """Whether its layout is the finder's guess, which a transcript may correct."""
        self._ids = UniqueNames()
        for ink in self.lines:
            self._ids.claim(ink.line.id)

    @cached_property
    def halves(self) -> dict[str, list[Ink]]:
        """By id, the two parts of each line that seems to run across a gutter."""
        found = {}
        for cut in self.cut.lines:
            if at := gutter_in(cut, self.cut.lines):
                spans = (0, at), (at, cut.pixels.shape[1])
                parts = [part_of(cut, a, b, self._ids.claim(cut.line.id)) for a, b in spans]
                found[cut.line.id] = list(self._score(CutPage(self.cut.page, parts, self.cut.size)))
        return {id_: inks for id_, inks in found.items() if sum(bool(x.scored) for x in inks) == 2}

    @cached_property
    def overlooked(self) -> list[Ink]:
        """What the finder sees from all four sides once the known lines are painted out.

        Most of it is no writing. A docket on its side is, and a transcript can tell.
        """
        page, known = self.cut.page, [ink.line for ink in self.lines]
        assert page.image is not None
        grey = load_image(page.image, page.image_index, self._cutter.exact).copy()
        paper = int(np.median(grey[::8, ::8]))
        for line in known:
            cv2.fillPoly(grey, [np.array(line.polygon, np.int32)], paper)
        bare = replace(page, lines=(), regions=())
        return [
            ink._replace(line=replace(ink.line, id=self._ids.claim(ink.line.id)))
            for quarters in range(4)
            for ink in self._score(self._cutter.find(bare, grey, quarters))
            if ink.scored and not any(overlaps(ink.line, other) for other in known)
        ]

    def _score(self, cut: CutPage) -> Iterator[Ink]:
        optical, scale = self._model.optical, self._model.first_language.settings.prior_scale
        for line, scored in score_lines(optical, cut):
            scores = scored and forgiving(optical.emissions.for_alignment(scored.scores, scale))
            yield Ink(line, scored, np.zeros((0, 1), np.float32) if scores is None else scores)


def overlaps(line: Line, other: Line) -> bool:
    return share_inside(line.polygon or (), other.polygon or ()) > _MOST_SHARED
