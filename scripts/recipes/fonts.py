"""The fonts of the synthetic lines, and their glyphs as pictures and as strokes of a pen."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from skimage.morphology import skeletonize

from hwr.model.card import Source as Credit
from hwr.support.arrays import Array

FONTS = Credit("Script and typewriter fonts", "their makers", "OFL or freer")
TYPEFACES = {
    *("GNUTypewriter", "special-elite", "courier-prime", "cousine", "cutive-mono"),
    *("ia-writer-mono", "old-standard-tt", "im-fell-english"),
}

_SIZE, _ORIGIN = 80, (80, 150)
_SHORTEST_STROKE = 0.2
"""In x-heights. Thinning leaves shorter ones as spurs."""
_STEPS = sorted(
    ((x, y) for x in range(-2, 3) for y in range(-2, 3) if x or y), key=lambda step: np.hypot(*step)
)


class Glyph(NamedTuple):
    picture: Array
    """float32[rows, columns] of ink."""
    corner: tuple[int, int]
    """Of the picture, in pixels from the pen's place on the baseline."""
    advance: float


class Font:
    def __init__(self, path: Path) -> None:
        self.face = ImageFont.truetype(path, _SIZE)
        self.characters = frozenset(map(chr, TTFont(path).getBestCmap()))
        self.glyph, self.strokes = cache(self._glyph), cache(self._strokes)
        self.x_height = float(np.median([len(self.glyph(c).picture) for c in "acemnou"]))

    def can_write(self, text: str) -> bool:
        letters = set(text) - {" "}
        return letters <= self.characters and all(self.glyph(c).picture.size for c in letters)

    def _glyph(self, character: str) -> Glyph:
        canvas = Image.new("L", (280, 240))
        ImageDraw.Draw(canvas).text(_ORIGIN, character, 255, self.face, anchor="ls")
        ink = np.asarray(canvas)
        x, y, width, height = cv2.boundingRect(ink)
        picture = ink[y : y + height, x : x + width] / np.float32(255)
        return Glyph(picture, (x - _ORIGIN[0], y - _ORIGIN[1]), self.face.getlength(character))

    def _strokes(self, character: str) -> list[Array]:
        """Each is float[points, 2] in x-heights, with y upwards from the baseline."""
        picture, corner, _ = self.glyph(character)
        count, parts = cv2.connectedComponents((picture > 0.25).astype(np.uint8))
        skeleton, strokes = skeletonize(parts > 0), []
        for part in range(1, count):
            rows, columns = np.nonzero(skeleton & (parts == part))
            walks = sorted(_walks(set(zip(columns.tolist(), rows.tolist(), strict=True))), key=len)
            least = _SHORTEST_STROKE * self.x_height
            strokes += [walk for walk in walks[:-1] if len(walk) >= least] + walks[-1:]
        return [(np.array(walk) + corner) * (1, -1) / self.x_height for walk in strokes]


def _walks(pixels: set[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """Cover a skeleton with paths that start at loose ends and go straight on at crossings."""
    neighbours = {(x, y): sum((x + a, y + b) in pixels for a, b in _STEPS[:8]) for x, y in pixels}
    walks = []
    for start in sorted(pixels, key=lambda pixel: (neighbours[pixel] > 1, pixel)):
        if start not in pixels:
            continue
        walk = [start]
        while True:
            x, y = walk[-1]
            pixels.remove((x, y))
            steps = [(a, b) for a, b in _STEPS[:8] if (x + a, y + b) in pixels]
            steps = steps or [(a, b) for a, b in _STEPS[8:] if (x + a, y + b) in pixels]
            if not steps:
                break
            across, down = x - walk[-6:][0][0], y - walk[-6:][0][1]
            a, b = max(steps, key=lambda s: (s[0] * across + s[1] * down) / (s[0] ** 2 + s[1] ** 2))
            walk.append((x + a, y + b))
        walks.append(walk)
    return walks


def load_fonts(folder: Path) -> tuple[list[Font], list[Font]]:
    """The scripts and the typefaces."""
    paths = sorted(folder.iterdir())
    scripts = [Font(path) for path in paths if path.stem not in TYPEFACES]
    return scripts, [Font(path) for path in paths if path.stem in TYPEFACES]
