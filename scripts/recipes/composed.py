"""Pages put together from normalised lines: tables, columns and margins of many kinds."""

from itertools import pairwise

import numpy as np

from hwr.training.layout_examples import Example
from hwr.training.samples import Samples
from scripts.recipes.sheets import PITCH, WIDTH, Sheet, on_desk


def composed_page(hand: Samples, typed: Samples, rng: np.random.Generator) -> Example:
    sheet, kind = Sheet(hand, typed, rng), rng.random()
    left, right, top = rng.uniform(45, 90), WIDTH - rng.uniform(45, 90), rng.uniform(85, 110)
    if rng.random() < 0.5:
        end = sheet.write(240, top - 28, 220, rng.uniform(1, 1.5), rng.random() < 0.5)
        sheet.zone("RunningTitleZone", 234, top - 50, end + 6, top - 18)
    if rng.random() < 0.5:
        x = rng.choice([left, right - 20])
        sheet.zone("NumberingZone", x - 6, 38, sheet.write(x, 56, 22) + 6, 64)
    if kind < 0.5:
        sheet.table(left, top, right)
    elif kind < 0.7:
        sheet.notebook(left, top, right - rng.uniform(0, 200))
    elif kind < 0.85:
        gutter = rng.uniform(7, 25)
        for start, stop in pairwise(np.linspace(left - gutter, right + gutter, rng.integers(3, 5))):
            has_picture = rng.random() < 0.2
            if has_picture:
                sheet.picture(start + gutter, top, int(stop - start - 2 * gutter), 120)
            sheet.prose(
                "MainZone",
                start + gutter,
                top + 135 * has_picture,
                stop - gutter,
                rng.uniform(400, 600),
            )
    else:
        start = left + rng.uniform(60, 150)
        sheet.prose("MainZone", start, top, start + 300, rng.uniform(400, 600))
        sheet.margin(left, start - rng.uniform(10, 30))
        sheet.margin(start + 300 + rng.uniform(12, 30), min(start + 430, WIDTH - 20))
    for _ in range(rng.integers(3)):
        sheet.stamp()
    grey = rng.uniform(170, 250) * (1 - rng.uniform(0.4, 0.95) * sheet.ink.clip(0, 1))
    if rng.random() < 0.5:
        grey = on_desk(grey, rng)
    return Example(grey.clip(0, 255).astype(np.uint8), PITCH, sheet.baselines, sheet.zones)
