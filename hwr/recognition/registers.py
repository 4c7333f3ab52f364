"""A cutter that lays a form over each page, and a reader that reads each column by its kind."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hwr.decoder.search import Decoder
from hwr.document.forms import Column, Form
from hwr.document.grids import Grid, grids_of, tables_of
from hwr.document.page import Line, Page
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.shapes import bounds
from hwr.document.transcription import Transcription
from hwr.kinds.choosing import Readings, posteriors
from hwr.kinds.guessing import guessed_column
from hwr.kinds.values import key_of, misfit
from hwr.language.names import for_names
from hwr.model.model import Model
from hwr.recognition.cells import Pieces, ranked, read_cells, transcriptions
from hwr.recognition.cutting import Cutter
from hwr.recognition.fitting import upright
from hwr.recognition.line_images import CutPage
from hwr.recognition.reader import Reader
from hwr.recognition.transcribing import SearchedLine, transcription
from hwr.segmenting.tables.pages import with_form, with_found_tables
from hwr.support.arrays import Array
from hwr.support.text import logical_order

Entries = Callable[[], Mapping[str, tuple[str, ...]]]
"""Gives the lists and the known names as they are now, by the name of their column."""

_NAME_READINGS = 12


@dataclass(frozen=True)
class RegisterCutter(Cutter):
    form: Form | None = None
    finds_tables: bool = False
    """Whether to look for tables among lines that came with their own XML."""

    @property
    def fingerprint(self) -> str:
        # Names that people type as they go are no reason to read all pages again.
        entries = self.form and [c.entries for c in self.form.columns if c.kind == "list"]
        return super().fingerprint + (f" {self.form} {entries}" if self.form else "")

    def for_records(self, form: Form | None, finds_tables: bool) -> "RegisterCutter":
        other = copy(self)  # Unlike `replace`, it keeps the digest of a finder's file.
        vars(other).update(form=form, finds_tables=finds_tables)
        return other

    def cut_pixels(self, page: Page, grey: Array) -> CutPage:
        if page.lines and (self.form or self.finds_tables):
            page, warnings = self._tabulated(upright(page, grey).scaled_to(grey.shape[::-1]), grey)
            cut = super().cut_pixels(page, grey)
            return replace(cut, warnings=cut.warnings + warnings)
        cut = super().cut_pixels(page, grey)
        items = {item.line.id: item for item in cut.lines if item.line.polygon}
        if not self.form or not items:
            return cut
        found = replace(cut.page, lines=tuple(item.line for item in items.values()))
        found, warnings = self._tabulated(found, grey)
        lines = [replace(items[line.id], line=line) for line in found.lines]
        return CutPage(
            replace(found, lines=()), lines, cut.size, cut.problems, cut.warnings + warnings
        )

    def _tabulated(self, page: Page, grey: Array) -> tuple[Page, list[str]]:
        if not self.form:
            return with_found_tables(page, grey), []
        page, objection = with_form(page, grey, self.form, keep=has_settled_tables(page))
        return page, [f"{page.id}: the form does not fit, as {objection}"] * bool(objection)


def has_settled_tables(page: Page) -> bool:
    """Whether a person or another program has drawn its tables, so that a form only names them."""
    return page.is_mended or page.is_done or bool(page.origin and tables_of(page))


class RegisterReader(Reader):
    """A table says what kinds its columns are. If it does not, numbers and dates are guessed."""

    def __init__(self, model: Model, entries: Entries = dict) -> None:
        super().__init__(model)
        self.entries = entries
        self._name_decoder = lru_cache(maxsize=8)(self._new_name_decoder)

    def _new_name_decoder(self, code: str, names: tuple[str, ...]) -> Decoder:
        language = for_names(self.model.languages[code].model, names)
        return Decoder(self.model.optical.topology, language)

    def __reduce__(self) -> tuple[type, tuple[Model, Entries]]:  # type: ignore[override]
        return RegisterReader, (self.model, self.entries)

    def read(
        self,
        page: CutPage,
        nbest: int = 0,
        text_only: bool = False,
        previous: str = "",
        on_line: Callable[[Line, SearchedLine | None], object] | None = None,
    ) -> RecognizedPage:
        if not tables_of(page.page):
            return super().read(page, nbest, text_only, previous, on_line)
        searched: dict[str, SearchedLine] = {}

        def keep(line: Line, found: SearchedLine | None) -> None:
            searched.update({line.id: found} if found else {})
            if on_line:
                on_line(line, found)

        result = super().read(page, nbest, text_only, previous, keep)
        read = {item.line.id: item.transcription for item in result.lines}
        read = self.by_kinds(page.page, list(searched.values()), read, nbest)
        renewed = (RecognizedLine(item.line, read[item.line.id]) for item in result.lines)
        return replace(result, lines=tuple(renewed))

    def by_kinds(
        self, page: Page, searched: Pieces, read: Mapping[str, Transcription], nbest: int
    ) -> dict[str, Transcription]:
        """`read` has the transcriptions of the `searched` lines of a page, by id. Those in a column
        of some kind are replaced."""
        by_id, renewed = {_id(piece): piece for piece in searched}, dict(read)
        lines = tuple(piece.prepared.cut.line for piece in searched)
        for grid in grids_of(replace(page, lines=lines)):
            for index, column in enumerate(grid.columns):
                cells: list[Pieces] = [[by_id[x.id] for x in own] for own in _entries(grid, index)]
                for piece, written in self._by_kind(cells, column, read, nbest):
                    renewed[_id(piece)] = written
        return renewed

    def _by_kind(
        self, cells: list[Pieces], column: Column, read: Mapping[str, Transcription], nbest: int
    ) -> Iterator[tuple[SearchedLine, Transcription]]:
        if is_guessed := bool(cells) and not column.name:
            language = cells[0][0].language.model
            if language.unit == "words" and not language.speller:  # The user has closed it.
                return
            column = guessed_column(list(map(_text, cells)), cells[0][0].code)
        if column.name and column.kind in ("name", "list"):
            column = replace(column, entries=self.entries().get(column.name, ()))
        if column.kind == "name" and not is_guessed:
            yield from self._names(cells, column, nbest)
        if column.kind not in ("number", "date") and not (column.kind == "list" and column.entries):
            return
        if column.kind == "number":
            cells = [tier for cell in cells for tier in _tiers(cell)]
        topology = self.model.optical.topology
        for cell, readings in zip(cells, read_cells(topology, cells, column), strict=True):
            if is_guessed and key_of(next(iter(readings), _text(cell))) == key_of(_text(cell)):
                continue
            if written := readings and transcriptions(topology, cell, readings, nbest):
                yield from zip(cell, written, strict=True)
            elif misfit(_text(cell), column):
                yield from ((piece, _flagged(read[_id(piece)])) for piece in cell)

    def _names(
        self, cells: list[Pieces], column: Column, nbest: int
    ) -> Iterator[tuple[SearchedLine, Transcription]]:
        """The alphabet's order chooses among the readings of each cell's first line."""
        topology, firsts = self.model.optical.topology, []
        for cell in cells:
            for piece in cell:
                decoder = self._name_decoder(piece.code, column.entries)
                settings = replace(piece.language.settings, unknown_penalty=0, second_scale=0)
                result = decoder.search(piece.scores, settings)
                language = replace(piece.language, model=decoder.language, settings=settings)
                text = logical_order(result.best().text)
                named = piece._replace(text=text, language=language, result=result)
                firsts += [named] * (piece is cell[0])
                yield piece, transcription(named, nbest)
        if not column.order or not firsts:
            return
        readings = [Readings(_name_readings(line), -np.inf) for line in firsts]
        for line, own, chances in zip(firsts, readings, posteriors(readings, column), strict=True):
            best = ranked(own, chances)
            if key_of(next(iter(best))) != key_of(line.text):
                for written in transcriptions(topology, [line], best, nbest) or ():
                    yield line, written


def column_mates(page: Page, names: Collection[str]) -> set[str]:
    """These lines, with all that share a column of numbers, dates or listed words with one."""
    mates = set(names)
    for grid in grids_of(page):
        for index, column in enumerate(grid.columns):
            own = {line.name for cell in _entries(grid, index) for line in cell}
            if column.kind in ("number", "date", "list") and not own.isdisjoint(names):
                mates |= own
    return mates


def _name_readings(line: SearchedLine) -> dict[str, float]:
    settings = line.language.settings
    paths = line.result.nbest(_NAME_READINGS)
    return {logical_order(p.text): p.terms.total(settings) / settings.lm_scale for p in paths}


def _entries(grid: Grid, column: int) -> list[Sequence[Line]]:
    return [
        cell.lines
        for (row, own), cell in sorted(grid.cells.items())
        if own == column and row not in grid.headings and cell.lines and cell.columns == 1
    ]


def _id(piece: SearchedLine) -> str:
    return piece.prepared.cut.line.id


def _text(pieces: Pieces) -> str:
    return " ".join(piece.text for piece in pieces)


def _tiers(cell: Pieces) -> list[Pieces]:
    """Pieces side by side are one number, and those under one another are several."""
    tiers: list[list[SearchedLine]] = []
    reach = np.inf
    for piece in cell:
        left, _, right, _ = bounds(piece.prepared.cut.line.polygon or ((0, 0),))
        if (left + right) / 2 > reach:
            tiers[-1].append(piece)
        else:
            tiers.append([piece])
        reach = right
    return list(tiers)


def _flagged(written: Transcription) -> Transcription:
    """What fits no kind stays as it was read, with a confidence of nothing."""
    words = tuple(replace(word, confidence=0.0) for word in written.words)
    return replace(written, words=words, confidence=0.0)
