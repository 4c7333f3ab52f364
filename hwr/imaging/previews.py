"""Telling a TIFF's previews from its pages, where no tag says which is which."""

from collections.abc import Callable, Mapping
from functools import cache

import cv2
import numpy as np
from PIL import Image

from hwr.support.arrays import Array

Size = tuple[int, int]

_THUMBNAIL_SIDE = 256
_LARGEST_SCALE = 0.7
_SIDE, _CELL = 256, 32


def previews(sizes: Mapping[int, Size], load: Callable[[int], Image.Image]) -> set[int]:
    """The indexes of the pictures that are too small for a page, or smaller copies of another.

    Only pictures of one shape and different sizes are loaded.
    """
    by_size: dict[Size, list[int]] = {}
    for index, size in sizes.items():
        by_size.setdefault(size, []).append(index)
    largest = max(sizes.values(), key=min)
    detail, found = cache(lambda index: _detail(load(index))), set()
    for size, indexes in by_size.items():
        if max(size) <= min(_THUMBNAIL_SIDE, max(largest) / 4) and min(size) <= min(largest) / 3:
            found.update(indexes)
        elif min(size) <= _LARGEST_SCALE * min(largest):
            larger = [i for other in by_size if _is_reduced(size, other) for i in by_size[other]]
            for index in indexes:
                nearest = sorted(larger, key=lambda other: abs(other - index))
                if any(_look_alike(detail(index), detail(other)) for other in nearest):
                    found.add(index)
    return found


def _is_reduced(size: Size, other: Size) -> bool:
    scale = max(size) / max(other)
    is_of_its_shape = all(abs(a - scale * b) <= 2 for a, b in zip(size, other, strict=True))
    return scale <= _LARGEST_SCALE and is_of_its_shape


def _detail(image: Image.Image) -> Array:
    """What is finer than a word, as float32[cells, pixels of a cell]."""
    small = np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32)
    fine = cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 3)
    cells = fine.reshape(_SIDE // _CELL, _CELL, _SIDE // _CELL, _CELL).swapaxes(1, 2)
    return np.asarray(cells.reshape(-1, _CELL**2))


def _look_alike(one: Array, other: Array) -> bool:
    """Two pages of one printed form agree in most cells, so nearly all that are not blank must."""
    energies = (one**2).sum(axis=1), (other**2).sum(axis=1)
    filled = np.maximum(*energies) >= 0.05 * np.max(energies)
    correlations = (one * other).sum(axis=1) / (np.sqrt(energies[0] * energies[1]) + 1e-6)
    return bool(np.quantile(correlations[filled], 0.1) > 0.85)
