"""Filling in the templates, with all text escaped and every picture, style and script inside."""

import base64
import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup
from PIL import Image

from hwr.imaging.pictures import LINE_PIXELS, pack_picture
from hwr.support.arrays import Array
from hwr.support.text import counted, is_right_to_left

_MOST_GAIN = 2.5


@dataclass(frozen=True)
class Picture:
    base64: str
    width: int
    height: int
    filter: str
    """CSS that makes faint writing legible, and leaves the pixels to be trained on as they are."""

    @classmethod
    def of(cls, grey: Array, mask: Array | None = None, pixels: int = LINE_PIXELS) -> "Picture":
        packed = pack_picture(grey, mask, pixels)
        width, height = Image.open(io.BytesIO(packed)).size
        return cls(base64.b64encode(packed).decode(), width, height, _whitening_filter(grey))


def _whitening_filter(grey: Array) -> str:
    """CSS maps a shade v to (brightness·v − ½)·contrast + ½; we want 1 + gain·(v − paper)."""
    ink, paper = np.percentile(grey[::2, ::2], [0.5, 90]) / 255
    paper = max(paper, 1 / _MOST_GAIN)
    gain = max(1 / paper, 0.85 / max(paper - ink, 0.85 / _MOST_GAIN))
    contrast = 2 * gain * paper - 1
    return f"brightness({gain / contrast:.2f}) contrast({contrast:.2f})"


def fill(name: str, **values: Any) -> bytes:
    """Return the page of templates/`name`.html, with the style and any script of that name."""
    script = _source(f"{name}.js")
    page = (
        environment("hwr.reports")
        .get_template(f"{name}.html")
        .render(
            style=Markup(_source("base.css") + _source(f"{name}.css")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **values,
        )
    )
    # A file's name need not be valid Unicode.
    return page.encode(errors="replace")


@cache
def _source(name: str) -> str:
    file = files("hwr.reports") / "templates" / name
    return file.read_text(encoding="utf-8") if file.is_file() else ""


@cache
def environment(package: str) -> jinja2.Environment:
    """For the templates of a package."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        direction=lambda text: "rtl" if is_right_to_left(text) else "ltr",
        counted=counted,
        thousands="{:,}".format,
    )
    return made
