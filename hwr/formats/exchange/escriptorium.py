"""eScriptorium reads a zip in order, and pairs by the image's exact name.

It sees only the text regions at the top level, so a table's cells become plain regions.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import BinaryIO

from hwr.document.page import Page, walk
from hwr.formats.exchange import packing
from hwr.formats.options import ExportOptions
from hwr.formats.page_xml import writing


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`."""
    page, scan = packing.prepared(page, options)
    texts = (region for region in walk(page.regions) if region.kind == "TextRegion")
    page = replace(page, regions=tuple(replace(r, regions=(), cell={}) for r in texts))
    return packing.part(scan, writing.render(page, options, "escriptorium"))


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    packing.assemble(parts, stream, "", "")
