"""A sheet on which normalised lines, rules, stamps and pictures are put together."""

from itertools import pairwise

import cv2
import numpy as np

from hwr.segmenting.learned.network import ZONES
from hwr.support.arrays import Array
from hwr.training.samples import Samples

HEIGHT, WIDTH, PITCH = 640, 704, 20
_BASELINE_ROW = 21


class Sheet:
    def __init__(self, hand: Samples, typed: Samples, rng: np.random.Generator) -> None:
        self.rng, self.hand, self.typed = rng, hand, typed
        self.ink = np.zeros((HEIGHT, WIDTH), np.float32)
        self.baselines: list[Array] = []
        self.zones: list[tuple[int, Array]] = []
        self.first, self.slant = rng.integers(len(hand)), rng.uniform(-0.1, 0.7)
        self.looseness = 0.0
        self.stretch, self.pitch = rng.uniform(0.75, 1.3), PITCH * rng.uniform(0.9, 1.6)

    def words(self, most: float, size: float, typed: bool = False) -> Array:
        """Whole words of a line, at most `most` pixels wide. A sheet's lines are by one hand."""
        lines, scale = self.typed if typed else self.hand, 0.7 * size
        ink = lines.ink((self.first + self.rng.integers(40)) % len(lines))
        blank = cv2.blur(ink[8:24].max(axis=0)[None], (4, 1))[0] < 25
        if self.looseness:
            repeats = 1 + blank * self.rng.poisson(self.looseness, len(blank))
            ink, blank = ink.repeat(repeats, axis=1), blank.repeat(repeats)
        starts, stops = (np.flatnonzero(np.diff(blank.astype(int)) == step) + 1 for step in (-1, 1))
        room = most / scale / self.stretch
        start = self.rng.choice([s for s in starts if s < len(blank) - room] or [*starts, 0][:1])
        stop = max([s for s in stops if start + 6 < s < start + room] or [int(start + room) + 2])
        ink = ink[:, start:stop] / np.float32(255)
        ink = cv2.resize(
            ink,
            (max(round(ink.shape[1] * scale * self.stretch), 2), round(32 * scale)),
            None,
            0,
            0,
            cv2.INTER_AREA,
        )
        slant, row = self.slant * (not typed), _BASELINE_ROW * scale
        move = np.array([[1, -slant, 8 + slant * row], [0, 1, 0]])
        return cv2.warpAffine(ink, move, (ink.shape[1] + 16, len(ink)))

    def paste(self, ink: Array, x: float, y: float) -> bool:
        left, top = round(x), round(y)
        if fits := 0 <= left < WIDTH - ink.shape[1] and 0 <= top < HEIGHT - len(ink):
            window = self.ink[top : top + len(ink), left : left + ink.shape[1]]
            np.maximum(window, ink * self.rng.uniform(0.75, 1), out=window)
        return fits

    def write(
        self,
        x: float,
        y: float,
        most: float,
        size: float = 1,
        typed: bool = False,
        share: float = 0,
    ) -> float:
        """`share` of the room that is left over lies before the words. Returns where they end."""
        ink = self.words(most, size, typed)
        width = ink.shape[1] - 16
        x += share * (most - width)
        if ink.max() > 0.3 and self.paste(ink, x - 8, y - len(ink) * _BASELINE_ROW / 32):
            self.baselines.append(np.array([(x - 2, y), (x + width + 2, y)]))
        return x + width

    def zone(self, name: str, left: float, top: float, right: float, bottom: float) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.zones.append((ZONES.index(name), np.array(corners, np.float32)))

    def rule(self, start: tuple[float, float], end: tuple[float, float], dark: float) -> None:
        layer = np.zeros(self.ink.shape, np.uint8)
        ends = np.rint(np.add([start, end], self.rng.normal(0, 0.7, (2, 2)))).astype(int)
        cv2.line(layer, tuple(ends[0]), tuple(ends[1]), round(255 * dark), 1, cv2.LINE_AA)
        np.maximum(self.ink, layer / np.float32(255), out=self.ink)

    def prose(
        self, name: str, left: float, top: float, right: float, bottom: float, size: float = 1
    ) -> None:
        rng, rows = self.rng, np.arange(top + PITCH, bottom, self.pitch * size)
        for y in rows:
            x = left + rng.normal(0, 1.5) + (rng.random() < 0.1) * 25
            self.write(
                x, y, (right - x) * (1 if rng.random() < 0.85 else rng.uniform(0.3, 1)), size
            )
            if self.pitch > 1.2 * PITCH and right - left > 150 and rng.random() < 0.06:
                self.write(rng.uniform(left + 20, right - 70), y - 0.52 * self.pitch, 60, 0.65)
        if len(rows):
            self.zone(name, left - 6, top, right + 6, rows[-1] + 8)

    def notebook(self, left: float, top: float, right: float) -> None:
        """A loose hand on ruled paper, which it does not fill, and which has a margin's rule."""
        rng, dark = self.rng, self.rng.uniform(0.1, 0.7)
        self.looseness = rng.uniform(0, 2)
        self.prose("MainZone", left, top, right, rng.uniform(250, 600))
        for y in np.arange(top + PITCH + rng.uniform(0, 4), HEIGHT - 30, self.pitch):
            for step in range(rng.choice([1, 1, 3])):
                self.rule((left - 10, y - 3 * step), (right + 10, y - 3 * step), dark / (1 + step))
        if rng.random() < 0.4:
            x = left + rng.uniform(-10, 50)
            self.rule((x, 20), (x, HEIGHT - 20), dark / 2)

    def table(self, left: float, top: float, right: float) -> None:
        rng, is_ruled = self.rng, self.rng.random() < 0.7
        widths = np.exp(rng.normal(0, 0.7, rng.integers(2, 9)))
        widths = 30 + widths / widths.sum() * (right - left - 30 * len(widths))
        edges, dark = left + np.cumsum([0, *widths]), rng.uniform(0.2, 0.9)
        gap, is_typed = rng.uniform(1, 6) if is_ruled else rng.uniform(9, 14), rng.random() < 0.12
        filled, shares = rng.uniform(0.4, 1.6, len(widths)), rng.choice([0, 0, 0.5, 1], len(widths))
        depth, across = rng.choice([1, 1, 1, 2, 3]), rng.choice([0, 0.25, 1]) * dark
        y, has_heading = top, rng.random() < 0.7
        while y < HEIGHT - 2 * self.pitch * depth:
            is_heading = has_heading and y == top
            for (start, stop), chance, share in zip(pairwise(edges), filled, shares, strict=True):
                for line in range(
                    rng.integers(1, depth + 1) * (is_heading or rng.random() < chance)
                ):
                    room = (stop - start - 2 * gap) * min(rng.uniform(0.5, 1.6), 1)
                    x = start + gap + share * (stop - start - 2 * gap - room)
                    row = y + (line + 0.8) * self.pitch + rng.normal(0, 1)
                    self.write(
                        x,
                        row,
                        max(room, 8),
                        0.8 if is_heading else 1,
                        is_heading or is_typed,
                        share,
                    )
            y += self.pitch * depth + 6 * is_heading
            self.rule((left, y), (right, y), dark if is_heading else across)
        for x in edges if is_ruled else ():
            self.rule((x, top), (x, y), dark)
        self.zone("TableZone", left, top, right, y)

    def margin(self, left: float, right: float) -> None:
        rng = self.rng
        if rng.random() < 0.4:
            ink, is_up = self.words(300, 0.9), rng.random() < 0.7
            x, y, length = (left + right) / 2 - 10, rng.uniform(40, 280), ink.shape[1]
            if self.paste(np.rot90(ink, 1 if is_up else -1), x, y):
                base = x + len(ink) * (_BASELINE_ROW if is_up else 32 - _BASELINE_ROW) / 32
                self.baselines.append(
                    np.array([(base, y + 6), (base, y + length - 6)])[:: -1 if is_up else 1]
                )
                self.zone("MarginTextZone", x - 3, y, x + len(ink) + 3, y + length)
            return
        for top in np.arange(60, HEIGHT - 120, 130):
            if rng.random() < 0.6:
                self.prose(
                    "MarginTextZone",
                    left,
                    top,
                    right,
                    top + rng.uniform(25, 110),
                    rng.uniform(0.7, 1),
                )

    def stamp(self) -> None:
        rng, ink = self.rng, np.zeros((100, 100), np.float32)
        axes = rng.integers(24, 46, 2) if rng.random() < 0.5 else np.full(2, rng.integers(24, 46))
        for less in (0, rng.choice([3, 13])):
            if axes[0] > axes[1] + 10:
                cv2.rectangle(ink, tuple(50 - axes + less // 4), tuple(50 + axes - less // 4), 1)
            else:
                cv2.ellipse(
                    ink, (50, 50), tuple(axes - less), 0, 0, 360, 1, int(rng.integers(1, 3))
                )
        for top in (32, 44, 56):
            words = self.words(1.4 * axes[0], 0.6, typed=True)[:, :96]
            left = 50 - words.shape[1] // 2
            ink[top : top + len(words), left : left + words.shape[1]] += words
        ink = cv2.warpAffine(
            ink, cv2.getRotationMatrix2D((50, 50), rng.normal(0, 20), 1), (100, 100)
        )
        x, y = rng.uniform(0, WIDTH - 101), rng.uniform(0, HEIGHT - 101)
        if self.ink[int(y) + 20 : int(y) + 80, int(x) + 20 : int(x) + 80].mean() < 0.04:
            self.paste(cv2.blur(ink, (2, 2)).clip(0, 1) * rng.uniform(0.4, 0.9), x, y)
            self.zone("StampZone", *(np.add((x, y), 50) - axes), *(np.add((x, y), 50) + axes))

    def picture(self, left: float, top: float, width: int, height: int) -> None:
        rng, ink = self.rng, np.zeros((height, width), np.float32)
        if rng.random() < 0.5:
            ink += cv2.resize(rng.random((9, 12), np.float32), (width, height)) * 0.8
        for _ in range(rng.integers(8, 40)):
            walk = rng.random(2) * (width, height) + rng.normal(0, 4, (9, 2)).cumsum(0).cumsum(0)
            cv2.polylines(ink, [walk.astype(np.int32)], False, float(rng.uniform(0.4, 1)))
        if self.paste(cv2.blur(ink, (2, 2)), left, top):
            self.zone("GraphicZone", left, top, left + width, top + height)


def on_desk(grey: Array, rng: np.random.Generator) -> Array:
    """With a grain, and a ruler beside the sheet."""
    grain = cv2.resize(
        rng.standard_normal((200, rng.choice([8, 200])), np.float32), (WIDTH, HEIGHT)
    )
    desk, edge = rng.uniform(10, 230) + rng.uniform(0, 20) * grain, rng.integers(8, 30)
    if rng.random() < 0.5:
        desk[:, : edge - 2] = 235
        desk[::4, :6] = desk[::20, :12] = 30
    desk[edge:-edge, edge:-edge] = grey[edge:-edge, edge:-edge]
    return desk
