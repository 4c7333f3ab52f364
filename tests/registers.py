"""Registers rendered from fonts, with the truth of where each cell lies."""

import json
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from hwr.document.forms import Column, Form
from hwr.document.grids import grids_of
from hwr.document.markup import Markup
from hwr.document.page import Author, Line, Page, Region
from hwr.document.shapes import rectangle
from hwr.document.transcription import Transcription
from tests.layouts import write
from tests.rendering import _render

PITCH, SIZE, MARGIN = 56, 38, 90
WIDTHS = (120, 400, 340)
HEADINGS = ("No", "Name", "Born")
COLUMNS = (
    {"name": "No", "kind": "number", "order": "counting"},
    {"name": "Name", "kind": "name"},
    {"name": "Born", "kind": "date", "from": 1903, "to": 1912},
)

_SURNAMES = [
    "Abbot",
    "Baker",
    "Carter",
    "Dean",
    "Evans",
    "Fisher",
    "Green",
    "Hill",
    "Jones",
    "King",
    "Long",
    "Moore",
]
_FORENAMES = ["John", "Mary", "Peter", "Anne", "Henry", "Jane", "George"]
_MONTHS = ["March", "April", "June", "October", "December"]


class Register(NamedTuple):
    image: np.ndarray
    page: Page
    """Its lines with their text, in one plain region."""


def births(count=12, first=1):
    return [
        [
            str(100 + n),
            f"{_SURNAMES[n % 12]} {_FORENAMES[n % 7]}",
            f"{1 + 7 * n % 28} {_MONTHS[n % 5]} {1903 + 3 * n % 10}",
        ]
        for n in range(first, first + count)
    ]


def render_register(rows, widths=WIDTHS, headings=HEADINGS, ruled=True, skew=0.0, scale=1, shift=0):
    """A cell's lines are parted by line breaks. `skew` is in degrees."""
    depths = [max(cell.count("\n") for cell in row) + 1 for row in rows]
    edges = MARGIN + shift + np.cumsum([0, *widths])
    top = MARGIN + (PITCH + 20) * bool(headings)
    bottom = top + PITCH * sum(depths) + 20
    image, lines = np.full((max(bottom + MARGIN, 1150), edges[-1] + MARGIN), 245, np.uint8), []

    def put(text, x, y, room=0):
        ink, row = _render(text, 0, SIZE, None)
        x += (room - ink.shape[1]) // 2 * bool(room)
        window = image[y - row : y - row + len(ink), x : x + ink.shape[1]]
        np.minimum(window, ink, out=window)
        left, right = x + 8, x + ink.shape[1] - 6
        name, outline = f"l{len(lines)}", rectangle(left, y - 30, right, y + 11)
        baseline, markup = ((left, y), (right, y)), Markup(name)
        lines.append(
            Line(
                name,
                text,
                None,
                outline,
                baseline,
                False,
                None,
                None,
                "r",
                Transcription(text),
                markup,
            )
        )

    for x, width, text in zip(edges, widths, headings, strict=False):
        put(text, x, MARGIN + 48, width)
    for row, start in zip(rows, np.cumsum([0, *depths]), strict=False):
        for x, cell in zip(edges, row, strict=False):
            for line, text in enumerate(cell.split("\n")):
                if text:
                    put(text, x + 6, top + PITCH * (start + line + 1) - 10)
    for x in edges if ruled else ():
        cv2.line(image, (x, MARGIN), (x, bottom), 70, 2)
    for y in {MARGIN, top} if ruled else ():
        cv2.line(image, (edges[0], y), (edges[-1], y), 70, 3)
    move = cv2.getRotationMatrix2D((image.shape[1] / 2, len(image) / 2), skew, 1) * scale
    size = round(image.shape[1] * scale), round(len(image) * scale)
    page = Page("register", tuple(lines), size=size, regions=(Region(Markup("r")),))
    moved = page.mapped(lambda points: tuple(map(tuple, points @ move[:, :2].T + move[:, 2])))
    return Register(cv2.warpAffine(image, move, size, borderValue=245), moved)


def facing(left, right):
    """Two pages of one size, with the shadow of a fold between them."""
    width = left.image.shape[1]
    image = np.hstack([left.image, right.image]).astype(float)
    image *= 1 - 0.5 * np.exp(-np.abs(np.arange(image.shape[1]) - width) / 25)
    moved = right.page.mapped(lambda points: tuple((x + width, y) for x, y in points))
    others = (replace(x, id=f"r{x.id}", markup=Markup(f"r{x.id}")) for x in moved.lines)
    page = replace(left.page, lines=(*left.page.lines, *others), size=image.shape[::-1])
    return Register(image.astype(np.uint8), page)


def form_of(widths=WIDTHS, names=HEADINGS):
    return Form(tuple(Column(n, width=w) for n, w in zip(names, widths, strict=True)), 1150)


def write_form(path, columns=COLUMNS, widths=WIDTHS):
    wide = [column | {"width": width} for column, width in zip(columns, widths, strict=True)]
    return write(path, json.dumps({"page_height": 1150, "columns": wide}))


def write_register(path, rows, **drawing):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(render_register(rows, **drawing).image).save(path)
    return path


def entries_of(grid):
    rows, columns = grid.shape
    return [
        ["\n".join(x.text or "" for x in grid.cells[r, c].lines) for c in range(columns)]
        for r in range(rows)
        if r not in grid.headings
    ]


def tables_in(page):
    return list(map(entries_of, grids_of(page)))


def as_read_by_a_model(page, confidence=0.95):
    lines = (
        replace(x, author=Author("read", "m"), transcription=Transcription(x.text, (), confidence))
        for x in page.lines
    )
    return replace(page, lines=tuple(lines))
