"""Outlines as another line finder might have drawn them."""

from dataclasses import replace

import numpy as np

from hwr.document.page import Line

_STEEPEST = 0.5


def disturbed(line: Line, rng: np.random.Generator) -> Line:
    """A tighter or looser outline or a plain band, around a baseline that is a little off."""
    if not line.polygon or not line.baseline:
        return line
    outline, baseline = np.array(line.polygon, float), np.array(sorted(line.baseline), float)
    run, rise = baseline[-1] - baseline[0]
    depths = outline[:, 1] - np.interp(outline[:, 0], *baseline.T)
    ascent, descent = -np.quantile(depths, 0.1), max(np.quantile(depths, 0.9), 0)
    if abs(rise) >= _STEEPEST * run or ascent < 4:
        return line
    height = ascent + descent
    if rng.random() < 0.5:
        margins = rng.uniform(0, 0.2, 2) * height
        left, right = outline[:, 0].min() - margins[0], outline[:, 0].max() + margins[1]
        along = np.linspace(left, right, 12)
        spine = np.column_stack([along, np.interp(along, *baseline.T)])
        above, below = (ascent, descent) + height * rng.uniform(-0.05, 0.22, 2)
        outline = np.vstack([spine - (0, above), (np.add(spine, (0, below)))[::-1]])
    else:
        above, below = height * rng.uniform(-0.08, 0.2, 2)
        outline[:, 1] += np.where(depths < -0.3 * ascent, -above, below)
    ends = height * rng.normal(0, 0.05, 2)
    baseline[:, 1] += np.interp(baseline[:, 0], baseline[[0, -1], 0], ends)
    return replace(
        line,
        polygon=tuple(map(tuple, outline.tolist())),
        baseline=tuple(map(tuple, baseline.tolist())),
    )
