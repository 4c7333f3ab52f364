"""Leaving out the lines that were found on writing from the back of the leaf, or on stains."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hwr.document.page import walk
from hwr.model.model import OpticalModel
from hwr.recognition.legibility import is_mirrored, legibility, sample
from hwr.recognition.line_images import CutLine, CutPage
from hwr.support.errors import InputError

_FAINT, _VERY_FAINT = 0.5, 0.33
"""Shares of the contrast that the page's strongest lines have."""
_FAINT_PAGE = 0.3
"""A contrast that only pencil, faded ink and show-through stay below."""
_ILLEGIBLE = 0.5


def without_show_through(cut: CutPage, optical: OpticalModel) -> CutPage:
    """A faint line goes if it reads better in a mirror, and a very faint one if it is illegible.

    The lines of a table stay, since its short entries say too little to judge them by.
    """
    if not cut.lines:
        return cut
    contrasts = np.array(list(map(_contrast, cut.lines)))
    strong = float(np.quantile(contrasts, 0.85))
    if strong < _FAINT_PAGE and is_mirrored(optical, sample(cut)):
        return _with_only(cut, [])
    cells = {region.markup.name for region in walk(cut.page.regions) if region.cell}

    def is_writing(line: CutLine, contrast: float) -> bool:
        if contrast < _FAINT * strong and line.line.region not in cells:
            with suppress(InputError):  # Reading it will report that.
                if line.normalized():
                    is_noise = (
                        contrast < _VERY_FAINT * strong and legibility(optical, [line]) < _ILLEGIBLE
                    )
                    return not is_noise and not is_mirrored(optical, [line])
        return True

    kept = [x for x, contrast in zip(cut.lines, contrasts, strict=True) if is_writing(x, contrast)]
    return cut if len(kept) == len(cut.lines) else _with_only(cut, kept)


def _contrast(line: CutLine) -> float:
    """1 − ink / paper, by the darkest and the usual grey within its outline."""
    greys = line.pixels[::2, ::2]
    greys = greys if line.mask is None else greys[line.mask[::2, ::2]]
    below = np.bincount(greys.ravel(), minlength=256).cumsum()
    ink, paper = np.searchsorted(below, (0.03 * greys.size, 0.6 * greys.size))
    return float(1 - ink / max(paper, 1))


def _with_only(cut: CutPage, lines: list[CutLine]) -> CutPage:
    """A region goes with the last of its lines."""
    emptied = {x.line.region for x in cut.lines} - {x.line.region for x in lines}
    regions = tuple(r for r in cut.page.regions if r.markup.name not in emptied)
    return replace(cut, page=replace(cut.page, regions=regions), lines=lines)
