"""Transkribus pairs `page/NAME.xml` with `NAME.jpg`, `.png` or `.tif`, and has its own tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import BinaryIO

from hwr.document.names import Name, Names
from hwr.document.page import Line, Page, Region, walk
from hwr.document.spans import spans_of, with_spans
from hwr.formats.exchange import packing
from hwr.formats.options import ExportOptions
from hwr.formats.page_xml import writing

_NEWER_THAN_2013 = ("MapRegion", "CustomRegion")


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`."""
    page, scan = packing.prepared(page, options)
    cells = {
        part.markup.name: cell.markup.name
        for region in walk(page.regions)
        for cell in _cells(region)
        for part in walk([cell])
    }
    named = (_with_names(line, page.filing.names) for line in page.lines)
    lines = tuple(replace(line, region=cells.get(line.region, line.region)) for line in named)
    page = replace(page, lines=lines, regions=tuple(_flattened(page.regions)))
    return packing.part(scan, writing.render(page, options, "transkribus"))


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    packing.assemble(parts, stream, "document/", "document/page/")


def _with_names(line: Line, names: Names) -> Line:
    """The list of names stays behind, so each tag says in Transkribus's attributes who is meant."""
    spans = spans_of(line)
    named = [
        span._replace(values={**_attributes(entry), **span.values})
        if (entry := names.get(span.values.get("ref", "")))
        else span
        for span in spans
    ]
    return line if named == spans else with_spans(line, named)


def _attributes(entry: Name) -> dict[str, str]:
    """Only a comma tells which part of a name is the surname."""
    if entry.kind == "person":
        last, _, first = entry.name.partition(", ")
        return {"lastname": last} | ({"firstname": first} if first else {})
    return {"placeName": entry.name} if entry.kind == "place" else {}


def _cells(region: Region) -> list[Region]:
    return [part for part in region.regions if part.cell and region.kind == "TableRegion"]


def _flattened(regions: Iterable[Region]) -> Iterator[Region]:
    """Only a table holds other regions, and they are its cells."""
    for region in regions:
        cells = _cells(region)
        kind = "UnknownRegion" if region.kind in _NEWER_THAN_2013 else region.kind
        inside = tuple(replace(cell, kind="TextRegion", regions=()) for cell in cells)
        yield replace(region, kind=kind, regions=inside, cell={})
        yield from _flattened(part for part in region.regions if part not in cells)
