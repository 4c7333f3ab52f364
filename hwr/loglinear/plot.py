"""The spectra of a conditioning analysis as a picture."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hwr.loglinear.report import Diagnosis
from hwr.support.errors import InputError
from hwr.support.files import PathLike, atomic_write

_WIDTH, _HEIGHT = 640, 360
_LEFT, _TOP, _RIGHT, _BOTTOM = 60, 34, 620, 310
_COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c")
_TYPE_SIZE, _FINENESS = 13, 3


class _Curve(NamedTuple):
    points: list[tuple[float, float]]
    colour: str = "black"


class _Label(NamedTuple):
    text: str
    x: float
    y: float
    is_centred: bool = True
    """If not, it ends at `x`."""
    colour: str = "black"


def plot_spectra(diagnosis: Diagnosis, path: PathLike) -> None:
    """Draw each spectrum, in the format that the path's suffix names."""
    kind = Path(path).suffix[1:].lower()
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    with atomic_write(path) as stream:
        if kind == "svg":
            stream.write(_as_svg(_marks(diagnosis)).encode())
        else:
            _as_image(_marks(diagnosis)).save(stream, kind, dpi=(100 * _FINENESS,) * 2)


def _marks(diagnosis: Diagnosis) -> Iterator[_Curve | _Label]:
    logs = [np.log10(each.spectrum) for each in diagnosis.values()]
    low, high = math.floor(min(map(min, logs)) - 0.1), math.ceil(max(map(max, logs)) + 0.1)
    ranks = max(map(len, logs))

    def place(rank: float, power: float) -> tuple[float, float]:
        across, up = rank / (ranks + 1), (power - low) / (high - low)
        return _LEFT + across * (_RIGHT - _LEFT), _BOTTOM - up * (_BOTTOM - _TOP)

    yield _Label("Spectrum of the uncentred covariance", _WIDTH / 2, 16)
    yield _Label("rank", (_LEFT + _RIGHT) / 2, _HEIGHT - 14)
    yield _Label("eigenvalue", _LEFT - 16, 16)
    for power in range(low, high + 1, math.ceil((high - low) / 8)):
        y = place(0, power)[1]
        yield from (_Curve([(_LEFT, y), (_RIGHT, y)], "#ddd"), _Label(f"1e{power}", 54, y, False))
    step = next(s for e in range(9) for n in (1, 2, 5) if ranks <= 8 * (s := n * 10**e))
    for rank in range(step, ranks + 1, step):
        yield _Label(str(rank), place(rank, low)[0], _BOTTOM + 14)
    yield _Curve([(_LEFT, _TOP), (_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)])
    for row, (name, each) in enumerate(diagnosis.items()):
        colour, points = _COLOURS[row], [place(*point) for point in enumerate(logs[row], 1)]
        yield _Curve([(points[0][0] - 2, points[0][1]), *points], colour)  # One value shows too.
        legend = f"{name}, condition number {each.condition_number:.3g}"
        yield _Label(legend, _RIGHT, _TOP + 14 + 18 * row, False, colour)


def _as_svg(marks: Iterator[_Curve | _Label]) -> str:
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'font-family="sans-serif" font-size="{_TYPE_SIZE}">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for mark in marks:
        if isinstance(mark, _Curve):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in mark.points)
            rows.append(f'<polyline points="{points}" fill="none" stroke="{mark.colour}"/>')
        else:
            anchor = "middle" if mark.is_centred else "end"
            place = f'x="{mark.x:.1f}" y="{mark.y:.1f}" dy="0.35em" text-anchor="{anchor}"'
            rows.append(f'<text {place} fill="{mark.colour}">{mark.text}</text>')
    return "\n".join([*rows, "</svg>\n"])


def _as_image(marks: Iterator[_Curve | _Label]) -> Image.Image:
    image = Image.new("RGB", (_WIDTH * _FINENESS, _HEIGHT * _FINENESS), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_TYPE_SIZE * _FINENESS)
    for mark in marks:
        if isinstance(mark, _Curve):
            points = [(x * _FINENESS, y * _FINENESS) for x, y in mark.points]
            pen.line(points, mark.colour, _FINENESS + 1, joint="curve")
        else:
            place = mark.x * _FINENESS, mark.y * _FINENESS
            pen.text(place, mark.text, mark.colour, font, "mm" if mark.is_centred else "rm")
    return image
