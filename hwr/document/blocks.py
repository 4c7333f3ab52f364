"""A page as running text: paragraphs and tables, in reading order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, product
from statistics import median
from typing import NamedTuple

from hwr.document.hyphens import break_between, is_broken, stated_hyphen, streams
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import has_own_text
from hwr.document.shapes import bounds
from hwr.document.transcription import Transcription
from hwr.support.text import is_right_to_left, normalize

_SENTENCE_ENDS = (".", "!", "?", ":", "”", '"', "»")
_MOST_COLUMNS, _MOST_ROWS_A_CELL = 200, 200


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
    """All are of one length. A place that a merged cell covers has an empty paragraph."""
    spans: Mapping[tuple[int, int], tuple[int, int]] = {}
    """By a merged cell's row and column, how many rows and columns it covers."""
    headers: Collection[tuple[int, int]] = ()
    """The rows and columns of the cells that head others."""

    @property
    def covered(self) -> dict[tuple[int, int], tuple[int, int]]:
        """By each further place that a merged cell covers, that cell's own."""
        return {
            place: (row, column)
            for (row, column), (tall, wide) in self.spans.items()
            for place in product(range(row, row + tall), range(column, column + wide))
            if place != (row, column)
        }


class _Run(NamedTuple):
    type: str
    lines: list[Line]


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
    owners = {
        line.id: tables[line.region][0] if line.region in tables else line.region
        for line in page.lines
    }
    runs = [list(run) for _, run in groupby(filter(_has_text, page.lines), lambda x: owners[x.id])]
    found: list[Table | _Run] = []
    for lines in runs:
        name = owners[lines[0].id]
        kind = _type(regions[name]) if name in regions else ""
        if all(line.region in tables for line in lines):
            placed = [(tables[line.region][1], line) for line in lines]
            found.append(_table(regions[name], placed, paragraphs))
        else:
            found += [_Run(kind, run) for run in (_paragraphs(lines) if paragraphs else [lines])]
    for block in _joined_over_breaks(found, page) if paragraphs else found:
        yield (
            Paragraph(block.type, _pieces(block.lines, paragraphs))
            if isinstance(block, _Run)
            else block
        )


def _has_text(line: Line) -> bool:
    return bool(line.text)


def _joined_over_breaks(found: list[Table | _Run], page: Page) -> list[Table | _Run]:
    """A paragraph that ends in a broken word goes on in the next column, past any notes."""
    main = streams(page)[""]
    heads = {tail.id: head.id for head, tail in pairwise(main) if break_between(head, tail)}
    joined, by_last_line = [], dict[str, list[Line]]()
    for block in found:
        if isinstance(block, _Run):
            if (lines := by_last_line.get(heads.get(block.lines[0].id, ""))) is not None:
                lines += block.lines
                by_last_line[lines[-1].id] = lines
                continue
            by_last_line[block.lines[-1].id] = block.lines
        joined.append(block)
    return joined


def _type(region: Region) -> str:
    return region.type or ("TableZone" if region.kind == "TableRegion" else "")


def _table(table: Region, lines: Sequence[tuple[Region, Line]], mend: bool) -> Table:
    """Empty cells keep their places, and so do the rows and columns that only they make up."""

    def place(cell: Region) -> tuple[int, int]:
        return cell.cell["rowIndex"], min(max(cell.cell["columnIndex"], 0), _MOST_COLUMNS)

    texts: dict[tuple[int, int], list[Line]] = {}
    for cell, line in lines:
        texts.setdefault(place(cell), []).append(line)
    sizes = {
        place(cell): (
            min(max(cell.cell.get("rowSpan", 1), 1), _MOST_ROWS_A_CELL),
            min(max(cell.cell.get("colSpan", 1), 1), _MOST_COLUMNS),
        )
        for cell in table.regions
        if cell.cell
    }
    rows = sorted({row + step for (row, _), (tall, _) in sizes.items() for step in range(tall)})
    columns = range(max(column + wide for (_, column), (_, wide) in sizes.items()))
    spans, covered = {}, set(sizes)
    for (row, column), (tall, wide) in sizes.items():
        others = set(product(range(row, row + tall), range(column, column + wide)))
        others.remove((row, column))
        if others and covered.isdisjoint(others):  # A merged cell may hide no other.
            spans[rows.index(row), column] = tall, wide
            covered |= others
    kind, headers = _type(table), (place(c) for c in table.regions if c.cell.get("header"))
    return Table(
        [[Paragraph(kind, _pieces(texts.get((r, c), []), mend)) for c in columns] for r in rows],
        spans,
        {(rows.index(row), column) for row, column in headers},
    )


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """One ends at a line that stops well short, or with a sentence before a gap or an indent."""
    if len(lines) > 1 and lines[-2].polygon and not lines[-1].polygon:
        # The rest of a word from the next page has no place on this one.
        *runs, last = _paragraphs(lines[:-1])
        yield from (*runs, [*last, lines[-1]])
        return
    boxes = [bounds(line.polygon or ((0, 0), (len(line.text or ""), 4))) for line in lines]
    if is_right_to_left(" ".join(line.text or "" for line in lines)):
        boxes = [(-right, top, -left, bottom) for left, top, right, bottom in boxes]
    start, end = (
        median(box[0] for box in boxes),
        sorted(box[2] for box in boxes)[len(boxes) * 3 // 4],
    )
    steps = [after[3] - before[3] for before, after in pairwise(boxes)]
    run, width = [lines[0]], max(end - start, 1)
    for index, (above, line) in enumerate(pairwise(lines)):
        before, box = boxes[index : index + 2]
        # Writing may stand above small print, so a gap must be wide for its part of the page too.
        pitch = max(median(steps), median(steps[max(index - 3, 0) : index + 4]))
        room, is_apart = (end - before[2]) / width, steps[index] > 1.6 * pitch > 0
        is_indented = box[0] - before[0] > 0.04 * width
        ends_sentence = (above.text or "").endswith(_SENTENCE_ENDS)
        is_end = room > 0.45 or is_apart or (ends_sentence and (room > 0.2 or is_indented))
        if is_end and not is_broken(above.text or ""):
            yield run
            run = []
        run.append(line)
    yield run


def _pieces(lines: Sequence[Line], mend: bool) -> list[Piece]:
    pieces = [Piece(line, line.text or "") for line in lines]
    for index, (line, following) in enumerate(pairwise(lines) if mend else ()):
        if parts := break_between(line, following):
            hyphen = "-" if stated_hyphen(line, parts) else ""
            pieces[index] = Piece(line, pieces[index].text[:-1] + hyphen, runs_on=True)
            pieces[index + 1] = Piece(following, parts.tail + parts.after)
    return pieces
