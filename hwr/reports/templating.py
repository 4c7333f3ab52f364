"""Filling in the templates, with all text escaped and every picture, style and script inside."""

import base64
import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from hwr.arrays import Array
from hwr.imaging.pictures import LINE_PIXELS, pack_picture
from hwr.text import is_right_to_left


@dataclass(frozen=True)
class Picture:
    base64: str
    width: int
    height: int

    @classmethod
    def of(cls, grey: Array, mask: Array | None = None, pixels: int = LINE_PIXELS) -> "Picture":
        packed = pack_picture(grey, mask, pixels)
        return cls(base64.b64encode(packed).decode(), *Image.open(io.BytesIO(packed)).size)


def fill(name: str, **values: Any) -> bytes:
    """Return the page of templates/`name`.html, with the style and any script of that name."""
    script = _source(f"{name}.js")
    page = (
        _environment()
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
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hwr.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        direction=lambda text: "rtl" if is_right_to_left(text) else "ltr",
        counted=lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        thousands="{:,}".format,
    )
    return environment
