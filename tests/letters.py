"""Rendered letters as files, and what people do to them."""

from dataclasses import replace

import numpy as np
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.document.page import Author
from hwr.document.results import typed
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.scoring.errors import error_rates
from tests.layouts import page_line, page_region, page_xml, write
from tests.rendering import render_page

LETTER = (
    "The captain found a letter in the garden,",
    "and my brother sold the horses on Monday.",
    "We kept the blue book for a friend",
    "who carried it to the church last night.",
)
ADA = Author("edited", "Ada", "2026-01-31T09:30:00+00:00")


def write_scan(path, texts=LETTER, quarters=0, **rendering):
    """`quarters` turn it anticlockwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.rot90(render_page(texts, **rendering).image, quarters)).save(path)
    return path


def with_back(scan, front, strength):
    """Lets a longer letter show through, mirrored, from the back of the leaf."""
    back = np.fliplr(Image.open(write_scan(scan, 2 * LETTER))).astype(float)
    grey = np.full_like(back, paper := np.median(back))
    if front:
        own = np.asarray(Image.open(write_scan(scan)))
        grey[: len(own), : own.shape[1]] = own[:, : back.shape[1]]
        back[: len(own)] = paper
    Image.fromarray((grey - strength * (paper - back)).clip(0, 255).astype(np.uint8)).save(scan)
    return scan


def write_layout(path, texts=LETTER, transcripts=None, extras=(), **rendering):
    """A PAGE file with its scan beside it. `extras` are attributes of its first lines."""
    page = render_page(texts, **rendering)
    write_scan(path.with_suffix(".png"), texts, **rendering)
    extras = [*extras, *[""] * len(texts)]
    shapes = zip(transcripts or texts, page.polygons, page.baselines, extras, strict=False)
    lines = "".join(
        page_line(f"l{number}", text, listed(polygon), listed(baseline), extra)
        for number, (text, polygon, baseline, extra) in enumerate(shapes, 1)
    )
    size = 'imageHeight="{}" imageWidth="{}"'.format(*page.image.shape)
    return write(path, page_xml(page_region(lines), f"{path.stem}.png", size))


def listed(points):
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def page_in(path):
    [page] = read_collection(path).pages
    return page


def texts_in(path):
    return [line.text for line in page_in(path).lines]


def save(page, path):
    return write(path, FORMATS["page"].render(page, ExportOptions(path.parent)))


def correct(path, number, text):
    page = page_in(path)
    lines = [typed(x, text, ADA) if n == number else x for n, x in enumerate(page.lines)]
    save(replace(page, lines=tuple(lines)), path)


def reads_as(read, texts=LETTER):
    """Whether the lines are these, in this order, but for a few letters."""
    return len(read) == len(texts) and error_rates(zip(texts, read, strict=True))[1] < 8
