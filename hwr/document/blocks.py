"""A page as running text: paragraphs and tables, in reading order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import has_own_text
from hwr.document.shapes import bounds
from hwr.document.transcription import Transcription
from hwr.support.text import HYPHENS, is_right_to_left, normalize

_SENTENCE_ENDS = (".", "!", "?", ":", "”", '"', "»")
_MOST_COLUMNS = 200


class Piece(NamedTuple):
    """A line's part of a paragraph."""

    line: Line
    text: str
    runs_on: bool = False
    """Whether its last word goes on in the next piece."""


class Paragraph(NamedTuple):
    type: str
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text + " " * (not piece.runs_on) for piece in self.pieces).strip()


class Table(NamedTuple):
    rows: list[list[Paragraph]]
    """All are of one length."""


def without_types(page: Page, types: Collection[str]) -> Page:
    """`margin`, `MarginTextZone` and `MarginTextZone:note` all leave out the last of these."""
    starts = tuple(name.casefold() for name in types)
    if not starts:
        return page
    unwanted = [
        region for region in walk(page.regions) if _type(region).casefold().startswith(starts)
    ]
    names = {region.markup.name for region in walk(unwanted)}

    def kept(regions: Sequence[Region]) -> tuple[Region, ...]:
        return tuple(
            replace(r, regions=kept(r.regions)) for r in regions if r.markup.name not in names
        )

    lines = tuple(line for line in page.lines if line.region not in names)
    return replace(page, lines=lines, regions=kept(page.regions))


def with_region_text(page: Page) -> Page:
    """A region's own transcript takes the place of its lines, unless a person wrote one of them."""
    lines = list(page.lines)
    order = {region.markup.name: place for place, region in enumerate(walk(page.regions))}
    for region in walk(page.regions):
        if not region.regions and has_own_text(page, region):
            name, rows = region.markup.name, filter(None, map(normalize, region.text.splitlines()))
            if not any(line.is_by_person for line in page.lines_of(region)):
                lines = [line for line in lines if line.region != name] + [
                    Line(
                        f"{page.id}#{name}-{n}", row, region=name, transcription=Transcription(row)
                    )
                    for n, row in enumerate(rows, 1)
                ]
                lines.sort(key=lambda line: order.get(line.region, len(order)))
    return replace(page, lines=tuple(lines))


def blocks(page: Page, paragraphs: bool) -> Iterator[Paragraph | Table]:
    """Without `paragraphs`, a region is one paragraph, and its lines stay as they are."""
    regions = {region.markup.name: region for region in walk(page.regions)}
    tables = {
        part.markup.name: (table.markup.name, cell)
        for table in regions.values()
        for cell in table.regions
        if cell.cell
        for part in walk([cell])
    }

    def owner(line: Line) -> str:
        return tables[line.region][0] if line.region in tables else line.region

    for name, members in groupby((line for line in page.lines if line.text), owner):
        lines, kind = list(members), _type(regions[name]) if name in regions else ""
        if all(line.region in tables for line in lines):
            yield _table([(tables[line.region][1], line) for line in lines], kind, paragraphs)
        else:
            for run in _paragraphs(lines) if paragraphs else [lines]:
                yield Paragraph(kind, _pieces(run, paragraphs))


def _type(region: Region) -> str:
    return region.type or ("TableZone" if region.kind == "TableRegion" else "")


def _table(lines: Sequence[tuple[Region, Line]], kind: str, mend: bool) -> Table:
    cells: dict[tuple[int, int], list[Line]] = {}
    for cell, line in lines:
        column = min(max(cell.cell["columnIndex"], 0), _MOST_COLUMNS)
        cells.setdefault((cell.cell["rowIndex"], column), []).append(line)
    columns = range(max(column for _, column in cells) + 1)
    return Table(
        [
            [Paragraph(kind, _pieces(cells.get((row, column), []), mend)) for column in columns]
            for row in sorted({row for row, _ in cells})
        ]
    )


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """One ends at a line that stops well short, or with a sentence before a gap or an indent."""
    boxes = [bounds(line.polygon or ((0, 0), (len(line.text or ""), 4))) for line in lines]
    if is_right_to_left(" ".join(line.text or "" for line in lines)):
        boxes = [(-right, top, -left, bottom) for left, top, right, bottom in boxes]
    start, end = (
        median(box[0] for box in boxes),
        sorted(box[2] for box in boxes)[len(boxes) * 3 // 4],
    )
    pitch = median([after[3] - before[3] for before, after in pairwise(boxes)] or [0])
    run, width = [lines[0]], max(end - start, 1)
    for (above, line), (before, box) in zip(pairwise(lines), pairwise(boxes), strict=True):
        room, is_apart = (end - before[2]) / width, box[3] - before[3] > 1.6 * pitch > 0
        is_indented = box[0] - before[0] > 0.04 * width
        ends_sentence = (above.text or "").endswith(_SENTENCE_ENDS)
        is_end = room > 0.45 or is_apart or (ends_sentence and (room > 0.2 or is_indented))
        if is_end and not _is_broken(above.text or ""):
            yield run
            run = []
        run.append(line)
    yield run


def _is_broken(text: str) -> bool:
    return len(text) > 1 and text[-1] in HYPHENS and text[-2] != " " and text[-2] not in HYPHENS


def _pieces(lines: Sequence[Line], mend: bool) -> list[Piece]:
    pieces = [Piece(line, line.text or "") for line in lines]
    for index in range(len(pieces) - 1 if mend else 0):
        head, tail = pieces[index].text, pieces[index + 1].text
        rest = tail[1:] if tail[:1] in HYPHENS else tail  # Some writers repeat the hyphen.
        if _is_broken(head) and rest[:1].isalnum():
            # Saint-Denis and 1914-18 keep theirs.
            is_own = head[-2].isdigit() or (rest[0].isupper() and not head[-2].isupper())
            pieces[index] = Piece(lines[index], head[:-1] + "-" * is_own, runs_on=True)
            pieces[index + 1] = Piece(lines[index + 1], rest)
    return pieces
