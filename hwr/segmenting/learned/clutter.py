"""Leaving out the baselines that are no part of the page's text."""

import cv2
import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.mending import ends_of
from hwr.support.arrays import Array

_FAINTEST = 0.15
_WIDEST_STRIP = 0.25
"""Of the image's width, what a strip of the facing page may take."""
_NARROWEST_GROUND = np.ones((4, 4), np.uint8)
"""It is wider than a stroke or a rule."""
_SLENDER = 3.5


def without_show_through(traces: list[Trace], ink: Array) -> list[Trace]:
    """Drop what is far fainter than the page's own writing, as even pencil beside ink is not."""
    strengths = [trace.band(ink, LINE_HEIGHT // 2, 0).max(axis=0).mean() for trace in traces]
    least = _FAINTEST * np.mean(sorted(strengths)[-3:] or 0)
    return [trace for trace, strength in zip(traces, strengths, strict=True) if strength >= least]


def without_scraps(traces: list[Trace], ink: Array) -> list[Trace]:
    """Drop what the image's edge has cut from the facing page, with all that stands among it."""
    lefts, rights = ends_of(traces)[..., 0].T
    lengths, width = rights - lefts, ink.shape[1]
    if lengths.max(initial=0) < 8 * LINE_HEIGHT:
        return traces
    is_long, is_scrap = lengths > lengths.max() / 2, np.zeros(len(traces), bool)
    for near, far, end in (lefts, rights, 0), (width - rights, width - lefts, -1):
        is_cut = (near < 0.5 * LINE_HEIGHT) & (far < np.median(near[is_long]))
        rows = [round(trace.y[end]) for trace, cut in zip(traces, is_cut, strict=True) if cut]
        touching = sum(_has_a_stroke(ink[:, end], y) for y in rows)
        if len(rows) > 3 and touching < 0.3 * len(rows):  # A column of numbers, closely cropped.
            continue
        is_scrap |= is_cut & (lengths < 4 * LINE_HEIGHT)
        # A wider strip has many lines that are cut, and a gap between them and the page.
        strip = far[is_cut].max(initial=0)
        is_among = near < strip
        is_apart = far[is_among].max(initial=0) < near[~is_among].min(initial=width) - LINE_HEIGHT
        if is_apart and strip < _WIDEST_STRIP * width and is_cut.sum() > max(3, is_among.sum() / 2):
            is_scrap |= is_among
    return [trace for trace, scrap in zip(traces, is_scrap, strict=True) if not scrap]


def _has_a_stroke(edge: Array, y: int) -> bool:
    """Of a letter on the baseline at y. A rule along the edge goes on above and below it."""
    letters, around = edge[max(y - 7, 0) : y + 2], edge[max(y - 12, 0) : y + 7]
    return bool(letters.max(initial=0) - around.min(initial=1) > 0.2)


def without_scales(traces: list[Trace], darkness: Array) -> list[Trace]:
    """Drop the labels of a ruler or colour target, which lies beside the sheet on a dark ground.

    It is a slender island with short labels. A slip of paper has lines that fill it.
    """
    ground = cv2.morphologyEx((darkness > 0.5).view(np.uint8), cv2.MORPH_OPEN, _NARROWEST_GROUND)
    if not traces or ground.mean() < 0.03:
        return traces
    count, islands, boxes, _ = cv2.connectedComponentsWithStats(1 - ground, connectivity=4)
    inside = (Trace(trace.x.clip(0, ground.shape[1] - 1), trace.y) for trace in traces)
    homes = np.array([np.bincount(trace.band(islands, 3, 0).ravel()).argmax() for trace in inside])
    lengths = np.array([len(trace.x) for trace in traces])
    written = np.bincount(homes, lengths, count)
    is_kept = np.ones(len(traces), bool)
    for island in np.flatnonzero((written > 0) & (written < 0.5 * written.max())):
        short, long = np.sort(boxes[island, 2:4])
        own = homes == island
        is_sparse = np.median(lengths[own]) < min(0.5 * boxes[island, 2], 5 * LINE_HEIGHT)
        if island and long > _SLENDER * short and is_sparse and lengths[own].max() < 0.6 * long:
            is_kept &= ~own
    return [trace for trace, kept in zip(traces, is_kept, strict=True) if kept]
