"""What the workbench asks of the model in use."""

import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from hwr.aligning.aligner import AlignedPage, Aligner
from hwr.aligning.completing import rest_of_line
from hwr.aligning.transcripts import Transcripts, in_lines
from hwr.collection.recognizer import Recognizer
from hwr.document.forms import with_fit
from hwr.document.page import Line, Page
from hwr.document.results import merged, with_lines
from hwr.editing.text import is_unread
from hwr.editing.versions import outline_version
from hwr.formats.placing import with_names
from hwr.imaging.loading import load_image
from hwr.indexing.records import SpottedLine
from hwr.indexing.spotting import Spotter
from hwr.language.vocabulary import worth_adding
from hwr.model.model import Language, Model
from hwr.recognition.cutting import Cutter
from hwr.recognition.fitting import upright
from hwr.recognition.frame_scores import score_lines
from hwr.recognition.line_images import CutPage
from hwr.recognition.registers import RegisterReader, column_mates
from hwr.recognition.transcribing import SearchedLine, transcription
from hwr.server.listing import state_of
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import normalize

_READINGS, _ALTERNATIVES = 12, 3


class PageReading(NamedTuple):
    page: Page
    """With the model's text on each line that no person wrote."""
    spots: dict[str, SpottedLine]
    """For the index, by the names of the lines."""
    problems: list[str]


class WorkbenchRecognizer(Recognizer):
    """Works on pages in memory, and learns the words that people type."""

    def __init__(self, model: Model, name: str = "", finder: Path | str = "learned") -> None:
        super().__init__(model, name, "page", finder)
        self._plain, self._spotter = model, Spotter(self)
        self._added: set[str] = set()
        self._codes: set[str] = set()
        self._lock = threading.Lock()

    def learn_words(self, words: Iterable[str]) -> set[str]:
        """Let typed words be read from now on. Return those that are new."""
        with self._lock:
            codes, languages = set(self._codes), self._plain.languages
            words = set(words)
            wanted = {word for code in codes for word in worth_adding(languages[code].model, words)}
            if new := wanted - self._added:
                model = self._plain.with_languages(languages, partial(_with_words, wanted))
                reader = RegisterReader(model, self.reader.entries)
                for code in codes:
                    reader.decoder(code)
                self.reader, self._added = reader, wanted
            return new

    def read_page(self, page: Page, quarters: int | None = None) -> PageReading:
        """Find the lines if there are none, and read them. `quarters` says how to turn the page."""
        page = page if page.lines else with_fit(page, "")
        grey, spots = grey_of(page), dict[str, SpottedLine]()
        cut = (
            self.cutter.cut_pixels(page, grey)
            if quarters is None
            else self.cutter.cut_turned(page, grey, quarters)
        )

        def spot(line: Line, searched: SearchedLine | None) -> None:
            spots[line.id] = self._spotter.spot_line(page, line, searched)

        result = self.reader.read(cut, _READINGS, on_line=spot)
        self._codes.update({item.transcription.language for item in result.lines} - {""})
        read = with_names(merged(result, self.author, replace_text=False))
        # A line that cannot be cut out gets an author too, so that it is not tried for ever.
        lines = (
            x if x.is_by_person else _briefly(replace(x, author=self.author)) for x in read.lines
        )
        return PageReading(
            replace(read, lines=tuple(lines), is_done=page.is_done),
            {line.name: spots[line.id] for line in read.lines if line.id in spots},
            [*result.warnings, *result.problems[:3]],
        )

    def read_lines(self, page: Page, names: Collection[str]) -> Page:
        """Read some lines of a page that is in its image's pixels."""
        read, searched = {}, self._search(page, column_mates(page, names)) if names else []
        plain = {line.id: transcription(found, _READINGS) for line, found in searched if found}
        best = self.reader.by_kinds(page, [own for _, own in searched if own], plain, _READINGS)
        for line, _ in searched:
            written = best.get(line.id, line.transcription)
            read[line.name] = _briefly(
                replace(line, text=written.text or None, transcription=written)
            )
        new = (
            replace(read.get(x.name, x), author=self.author) if x.name in names else x
            for x in page.lines
        )
        return with_lines(page, list(new))

    def spot_lines(self, page: Page, names: Collection[str]) -> dict[str, SpottedLine]:
        searched = self._search(page, names)
        return {line.name: self._spotter.spot_line(page, line, found) for line, found in searched}

    def complete(self, page: Page, name: str, start: str) -> str:
        for line, scored in score_lines(self._plain.optical, self._cut(page, [name])):
            if scored and (start := normalize(start)):
                code = self.language_of(page, [scored.scores])
                return rest_of_line(self.reader, scored, code, start, _previous(page, line))
        return ""

    def align(self, page: Page, text: str) -> AlignedPage:
        if not page.lines:
            raise InputError("The page has no lines yet. Wait until it is read, or draw them.")
        transcripts = Transcripts({page.id: in_lines(text)}, {}, [])
        return Aligner(self._plain, transcripts, self.cutter).align_page(page)

    def language_of(self, page: Page, scores: list[Array]) -> str:
        """From now on, it is among the languages that learn words."""
        languages = self._plain.languages
        stated = (line.transcription.language for line in page.lines)
        code = next((code for code in stated if code in languages), None)
        text = " ".join(line.text or "" for line in page.lines).strip()
        code = code or (self._plain.language_of(text) if text else self.reader.choose(scores))
        self._codes.add(code)
        return code

    def _search(self, page: Page, names: Collection[str]) -> list[tuple[Line, SearchedLine | None]]:
        scored = list(score_lines(self._plain.optical, self._cut(page, names)))
        code = self.language_of(page, [found.scores for _, found in scored if found])
        return [
            (line, found and self.reader.search_line(found, code, _previous(page, line)))
            for line, found in scored
        ]

    def _cut(self, page: Page, names: Collection[str]) -> CutPage:
        wanted = tuple(line for line in page.lines if line.name in names)
        # Without its layout, the page is not taken for one that needs turning.
        only = replace(page, lines=wanted, layout=None)
        return Cutter().cut_pixels(only, grey_of(page)) if wanted else CutPage(page)


def with_reading(
    page: Page, read: Page, may_replace: Callable[[Line, Line], bool] = lambda old, new: False
) -> Page:
    """Put a reading on the page as it is now, which a person may have changed since.

    Lines without text take it, and a model's lines do if `may_replace` says so.
    """
    new = {line.name: line for line in read.lines if not line.is_by_person}

    def renewed(line: Line) -> Line:
        other = new.get(line.name)
        if line.is_by_person or not other or outline_version(other) != outline_version(line):
            return line
        if not is_unread(line) and not may_replace(line, other):
            return line
        return replace(other, id=line.id, region=line.region)

    return with_lines(page, list(map(renewed, page.lines)))


def in_pixels(page: Page) -> Page:
    grey = grey_of(page)
    return upright(page, grey).scaled_to(grey.shape[::-1])


def grey_of(page: Page) -> Array:
    assert page.image is not None
    return _loaded(page.image, page.image_index, state_of(page.image))


@lru_cache(maxsize=2)
def _loaded(path: Path, index: int, _state: object) -> Array:
    return load_image(path, index)


def _with_words(words: set[str], language: Language) -> Language:
    own = worth_adding(language.model, words)
    return replace(language, model=language.model.with_added_words(own)) if own else language


def _previous(page: Page, line: Line) -> str:
    place = [other.name for other in page.lines].index(line.name)
    return page.lines[place - 1].text or "" if place else ""


def _briefly(line: Line) -> Line:
    """A few alternatives of each word are all that the workbench shows."""
    words = tuple(
        replace(w, alternatives=w.alternatives[:_ALTERNATIVES]) for w in line.transcription.words
    )
    return replace(line, transcription=replace(line.transcription, words=words, nbest=()))
