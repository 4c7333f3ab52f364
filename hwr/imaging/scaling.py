"""Lines as other programs' networks take them: scaled to one height, and otherwise as scanned."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

import cv2
import numpy as np
from PIL import Image, ImageOps

from hwr.imaging.normalization import ROWS
from hwr.support.arrays import Array
from hwr.support.errors import InputError

Pixels = Literal["kraken", "paddle", "plain"]
"""What paper and ink are to a network: 0 and 1, 1 and −1, or 1 and 0."""

COLUMNS_PER_FRAME = 4
"""Of a scaled line's `ink`, whatever the network's own stride."""
_MOST_HEIGHTS = 250
_LAG = 2
"""In columns of the ink: how long after its start a network tends to report a letter."""


@dataclass(frozen=True)
class LineStyle:
    """How a network's lines were cut and scaled when it was trained."""

    height: int
    colours: Literal["grey", "binary", "rgb", "bgr"]
    cut: Literal["outline", "box", "centred box"]
    """An outline is unrolled along its baseline. A centred box follows the middle of its ink."""
    pixels: Pixels
    padding: int
    """Columns of white at each end."""
    stride: float = 1.0
    """The network gives (columns + 2 · own_padding) / stride frames."""
    own_padding: float = 0.0

    def __post_init__(self) -> None:
        for name in "colours", "cut", "pixels":
            if getattr(self, name) not in get_args(self.__annotations__[name]):
                raise ValueError(f"lines with {name} {getattr(self, name)!r} are unknown")
        is_whole = type(self.height) is type(self.padding) is int
        if not (is_whole and 8 <= self.height <= 512 and 0 <= self.padding <= 512):
            raise ValueError(f"lines of height {self.height} are impossible")
        if not (0.5 <= self.stride <= 64 and 0 <= self.own_padding <= 512):
            raise ValueError("the network's stride is impossible")

    @property
    def channels(self) -> int:
        return 3 if self.colours in ("rgb", "bgr") else 1

    def frames(self, columns: int) -> int:
        """At most."""
        return int(np.ceil((columns + 2 * self.own_padding) / self.stride))

    def tensor(self, image: Array) -> Array:
        """From what `scaled_image` gives to float32[1, channels, height, columns]."""
        values = np.ascontiguousarray(image, np.float32).reshape(1, self.channels, self.height, -1)
        values /= 255
        if self.pixels == "kraken":
            return np.asarray(values.max() - values)
        return 2 * values - 1 if self.pixels == "paddle" else values


@dataclass(frozen=True)
class ScaledLine:
    """What a `NormalizedLine` is to our own networks."""

    image: Array
    """uint8[channels · height, columns]."""
    ink: Array
    """uint8[ROWS, COLUMNS_PER_FRAME · frames] with 0 for paper, from which words get boxes."""
    left: float
    scale: tuple[float, float]
    """Pixels of the original for each column and row of `ink`, whose first column is at `left`."""

    def outlines(self, spans: Array) -> Array:
        """For each (start, stop) of columns, the corners of a box in the original image around
        the ink there: float[spans, 4, 2]."""
        points = np.empty((len(spans), 4, 2))
        for corners, (start, stop) in zip(points, spans.tolist(), strict=True):
            rows, columns = np.nonzero(self.ink[:, start:stop] > 64)
            if not len(rows):
                rows, columns = np.array([ROWS // 3, 2 * ROWS // 3]), np.array([0, stop - start])
            sides = start + columns.min() - 0.7, start + columns.max() + 0.7
            corners[:] = list(product(sides, (rows.min() - 0.7, rows.max() + 0.7)))
        return np.asarray((points + 0.5) * self.scale - 0.5 + (self.left, 0))


def scaled_line(style: LineStyle, line: Image.Image, ink: Array) -> ScaledLine:
    """`ink` is float32[H, W] from 0 to 1. It shows the same stretch of the page as `line`."""
    image = scaled_image(style, line)
    columns_a_pixel = COLUMNS_PER_FRAME / style.stride
    width = max(round((image.shape[1] - 2 * style.padding) * columns_a_pixel), 1)
    left = round((style.padding + style.own_padding) * columns_a_pixel) + _LAG
    small = cv2.convertScaleAbs(
        cv2.resize(ink, (width, ROWS), interpolation=cv2.INTER_AREA), None, 400
    )
    right = max(COLUMNS_PER_FRAME * style.frames(image.shape[1]) - left - width, 0)
    scale = ink.shape[1] / width, len(ink) / ROWS
    return ScaledLine(image, np.pad(small, ((0, 0), (left, right))), -left * scale[0], scale)


def scaled_image(style: LineStyle, line: Image.Image) -> Array:
    """uint8[channels · height, columns], with the channels one below the other."""
    if line.width > _MOST_HEIGHTS * line.height:
        raise InputError(
            f"too long for one line of writing (over {_MOST_HEIGHTS} times its height)"
        )
    line = line.convert("RGB" if style.channels == 3 else "L")
    if style.colours == "binary":
        line = Image.fromarray(cv2.threshold(np.asarray(line), 0, 255, cv2.THRESH_OTSU)[1])
    if style.cut == "centred box" and np.ptp(grey := np.asarray(line.convert("L"))):
        line = Image.fromarray(_centred(grey, style.height)).convert(line.mode)
    # A narrower line would leave some networks no frame.
    width = max(line.width * style.height // line.height, style.height // 2 - 2 * style.padding, 1)
    line = line.resize((width, style.height), Image.Resampling.LANCZOS)
    padded = np.asarray(ImageOps.expand(line, (style.padding, 0), "white"))
    planes = np.atleast_3d(padded).transpose(2, 0, 1)
    return np.vstack(list(planes[::-1] if style.colours == "bgr" else planes))


def _centred(grey: Array, height: int) -> Array:
    """OCRopus's normalisation: the band of four mean deviations around the ink's middle."""
    from scipy import ndimage

    (rows, columns), paper = grey.shape, int(grey.max())
    darkness = (paper - grey) / float(np.ptp(grey))
    blur = ndimage.gaussian_filter(darkness, (rows / 2, rows), mode="constant")
    blur += 0.001 * ndimage.uniform_filter(blur, (rows // 2, columns), mode="constant")
    middle = ndimage.gaussian_filter(blur.argmax(axis=0), 0.3 * rows)
    reach = int(1 + 4 * np.abs(np.arange(rows)[:, None] - middle)[darkness > 0].mean())
    padded = np.pad(grey, ((reach, reach), (0, 0)), constant_values=paper)
    band = padded[middle + np.arange(2 * reach)[:, None], np.arange(columns)].astype(np.float32)
    step = 2 * reach / height
    size = height, int(np.clip(columns / step, 1, _MOST_HEIGHTS * height))
    scaled = ndimage.affine_transform(band, np.diag([step, step]), 0, size, order=1, cval=paper)
    return np.asarray(scaled, np.uint8)
