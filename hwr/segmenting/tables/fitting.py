"""Laying a form over a page, through shift, skew and scale."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hwr.document.forms import Form
from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.columns import column_edges, columns_of, inner_rules, parting_rules
from hwr.segmenting.tables.finding import Table, divided, printed_edges, within_rules
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array

_STEP = 2
_SCALES = np.exp(np.linspace(-0.6, 0.6, 161))
_SPREAD_OF_SCALE = 0.2
_LEAST_LINES = 3
_MOST_COPIES = 4
_MOST_CROSSING = 0.25
"""The share of the lines that may run over an edge."""


class Fit(NamedTuple):
    tables: list[Table]
    objection: str
    """Why the form does not fit the page, or some of it."""


def fit_form(survey: Survey, form: Form) -> Fit:
    """The form is laid over the page as often as it fits, as on each of two facing pages."""
    tables, objection = list[Table](), ""
    while len(survey) >= _LEAST_LINES and len(tables) < _MOST_COPIES:
        edges = _best_edges(survey, form)
        part = survey.between(edges[0] - LINE_HEIGHT / 2, edges[-1] + LINE_HEIGHT / 2)
        body = within_rules(part) if len(part) else part
        if objection := _objection(body, edges, len(form.columns)):
            is_scrap = tables and len(survey) < 0.25 * len(tables[0].numbers)
            objection = "" if is_scrap else objection
            break
        tables.append(divided(body, edges))
        survey = survey.only(~np.isin(survey.numbers, part.numbers))
    tables.sort(key=lambda table: table.corners[0, 0, 0])
    return Fit(tables, objection or ("" if tables else "it has too few lines"))


def _best_edges(survey: Survey, form: Form) -> Array:
    """Edges are drawn to rules and to gaps in the writing, and shun the lines. Each is then moved
    to the best place near it, since paper bends and people draw roughly."""
    widths = np.array([column.width for column in form.columns])
    if not widths.all():
        return printed_edges(survey, column_edges(survey))
    margin = survey.darkness.shape[1] // 4
    places = np.arange(-margin, 5 * margin, _STEP, dtype=float)
    merits = _merits(survey, places)
    reach = np.arange(-(LINE_HEIGHT // _STEP), LINE_HEIGHT // _STEP + 1)
    nearby = np.array([np.roll(merits, -step) - 0.5 * (step / reach[-1]) ** 2 for step in reach])
    loose = [nearby[np.abs(reach) <= most].max(axis=0) for most in range(reach[-1] + 1)]
    shares = np.cumsum([0, *widths]) / widths.sum()
    usual = np.ptp(survey.anchors) + 6 * LINE_HEIGHT
    if form.page_height:
        usual = widths.sum() / form.page_height * len(survey.darkness)
    before = np.searchsorted(np.sort(survey.anchors), places) / len(survey)
    best, best_merit = np.zeros(len(shares), int), -np.inf
    for scale in _SCALES:
        steps = np.rint(shares * usual * scale / _STEP).astype(int)
        if (count := len(places) - steps[-1]) > 0:
            held = before[steps[-1] :] - before[:count]
            room = np.diff(steps, prepend=-np.inf, append=np.inf)
            plays = (np.minimum(room[:-1], room[1:]) // 3).clip(0, reach[-1]).astype(int)
            totals = sum(loose[p][at : at + count] for p, at in zip(plays, steps, strict=True))
            totals = totals + 3 * np.sqrt(np.minimum(held, 0.5 if form.page_height else 1))
            totals += held - 0.5 * (np.log(scale) / _SPREAD_OF_SCALE) ** 2
            if totals.max() > best_merit:
                best, best_merit = totals.argmax() + steps, totals.max()
    choices = places[best, None] + _STEP * reach
    edges, order = _best_choices(choices, nearby[:, best].T), np.arange(len(best))
    return np.asarray(np.maximum.accumulate(edges - order) + order)


def _best_choices(choices: Array, merits: Array) -> Array:
    """One of each edge's places, from float[edges, choices] in even steps. No column loses half
    of its width, or both edges of a narrow one would go to the same rule."""
    totals, paths = merits[0], choices[0, :, None]
    for (before, own), gains in zip(pairwise(choices), merits[1:], strict=True):
        is_wide = own[:, None] - before >= (own[0] - before[0]) / 2
        ways = np.where(is_wide, totals, -np.inf)
        totals, paths = ways.max(axis=1) + gains, np.column_stack([paths[ways.argmax(axis=1)], own])
    return np.asarray(paths[totals.argmax()])


def _merits(survey: Survey, places: Array) -> Array:
    """For an edge at each place: up to 1.5 on a rule where lines start, down to −2 among lines."""
    crossing = survey.crossing(places)
    tiers = max(survey.crossing(places, 0).max(), 3)
    after = survey.lefts - places[:, None]
    starting = np.exp(-np.square(after / LINE_HEIGHT - 0.4)).sum(axis=1)
    ruled = np.zeros(len(places))
    if rules := parting_rules(survey):
        strongest = np.median([rule.strength for rule in rules])
        for rule in rules:
            weight = min(rule.strength / strongest, 1) ** 0.5
            ruled = np.maximum(ruled, weight * np.exp(-np.square((places - rule.place) / 3)))
    return np.asarray(ruled + 0.5 * np.minimum(2 * starting / tiers, 1) - 2 * crossing / tiers)


def _objection(body: Survey, edges: Array, columns: int) -> str:
    if len(edges) != columns + 1:
        return f"it has {len(edges) - 1} columns, and the form {columns}"
    if len(body) < _LEAST_LINES:
        return "too few lines lie inside it"
    if columns == 1:
        return ""
    across = (body.lefts[:, None] < edges - LINE_HEIGHT) & (
        edges + LINE_HEIGHT < body.rights[:, None]
    )
    if across.any(axis=1).mean() > _MOST_CROSSING:
        return "its lines run across the form's columns"
    if len(set(columns_of(body, edges))) < 2:
        return "all its lines lie in one of the form's columns"
    rules = np.array([rule.place for rule in inner_rules(body)])
    met = (np.abs(rules[:, None] - edges[1:-1]) < LINE_HEIGHT / 2).any(axis=0).sum()
    if met < 0.6 * min(len(rules), columns - 1):
        return "its rules lie elsewhere than the form's edges"
    return ""
