"""The model in use, and what the workbench asks of it."""

import threading
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from hwr.aligning.aligner import AlignedPage, Aligner
from hwr.aligning.completing import rest_of_line
from hwr.aligning.transcripts import Transcripts
from hwr.document.page import Author, Line, Page
from hwr.document.results import RecognizedPage, merged, with_lines
from hwr.formats.placing import with_names
from hwr.imaging.loading import load_image
from hwr.language.vocabulary import worth_adding
from hwr.model.file import load_model
from hwr.model.model import Language
from hwr.recognition.cutting import Cutter
from hwr.recognition.fitting import upright
from hwr.recognition.frame_scores import score_lines
from hwr.recognition.line_images import CutPage
from hwr.recognition.reader import Reader
from hwr.recognition.transcribing import transcription
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import size_and_time
from hwr.support.text import normalize

_READINGS, _ALTERNATIVES = 12, 3


class Engine:
    def __init__(self, model: Path | str, language: str, finder: Path | str, name: str) -> None:
        self.author = Author("read", name)
        self._plain = load_model(model).in_language(language)
        self.reader, self.cutter = Reader(self._plain), Cutter("page", finder, self._plain.optical)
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
                reader = Reader(self._plain.with_languages(languages, partial(_with_words, wanted)))
                for code in codes:
                    reader.decoder(code)
                self.reader, self._added = reader, wanted
            return new

    def read(self, page: Page, quarters: int | None = None) -> RecognizedPage:
        """Find the lines if there are none, and read them. `quarters` says how to turn the page."""
        grey = _grey(page)
        cut = (
            self.cutter.cut_pixels(page, grey)
            if quarters is None
            else self.cutter.find(page, grey, quarters)
        )
        result = self.reader.read(cut, _READINGS)
        self._codes.update({item.transcription.language for item in result.lines} - {""})
        return result

    def with_readings(self, page: Page, result: RecognizedPage) -> Page:
        """Put the result on the page as it is now, which a person may have changed since."""
        read = with_names(merged(result, self.author, replace_text=False))
        if not page.lines:
            return replace(read, lines=tuple(map(_briefly, read.lines)), is_done=page.is_done)
        page, new = in_pixels(page), {line.name: line for line in read.lines}

        def renewed(line: Line) -> Line:
            other = new.get(line.name)
            if (
                line.is_by_person
                or other is None
                or other.is_by_person
                or other.baseline != line.baseline
            ):
                return line
            # A line that cannot be cut out is not tried for ever.
            return _briefly(replace(other, region=line.region, author=self.author))

        return with_lines(page, list(map(renewed, page.lines)))

    def read_lines(self, page: Page, names: Collection[str]) -> Page:
        """Read some lines of a page that is in its image's pixels."""
        cut, read = self._cut(page, names), dict[str, Line]()
        scored = dict(score_lines(self._plain.optical, cut))
        code = self._code(page, [line.scores for line in scored.values() if line])
        for line, scores in scored.items():
            found = scores and self.reader.search_line(scores, code, _previous(page, line))
            written = transcription(found, _READINGS) if found else line.transcription
            read[line.name] = _briefly(
                replace(line, text=written.text or None, transcription=written)
            )
        new = (
            replace(read.get(x.name, x), author=self.author) if x.name in names else x
            for x in page.lines
        )
        return with_lines(page, list(new))

    def complete(self, page: Page, name: str, start: str) -> str:
        for line, scored in score_lines(self._plain.optical, self._cut(page, [name])):
            if scored and (start := normalize(start)):
                code = self._code(page, [scored.scores])
                return rest_of_line(self.reader, scored, code, start, _previous(page, line))
        return ""

    def align(self, page: Page, text: str) -> AlignedPage:
        if not page.lines:
            raise InputError("The page has no lines yet. Wait until it is read, or draw them.")
        transcripts = Transcripts({page.id: normalize(text.replace("\xad\n", ""))}, {}, [])
        return Aligner(self._plain, transcripts, self.cutter).align_page(page)

    def _cut(self, page: Page, names: Collection[str]) -> CutPage:
        wanted = tuple(line for line in page.lines if line.name in names)
        # Without its layout, the page is not taken for one that needs turning.
        only = replace(page, lines=wanted, layout=None)
        return Cutter().cut_pixels(only, _grey(page)) if wanted else CutPage(page)

    def _code(self, page: Page, scores: list[Array]) -> str:
        languages = self._plain.languages
        code = next(
            (x.transcription.language for x in page.lines if x.transcription.language in languages),
            None,
        )
        text = " ".join(line.text or "" for line in page.lines).strip()
        code = code or (self._plain.language_of(text) if text else self.reader.choose(scores))
        self._codes.add(code)
        return code


def in_pixels(page: Page) -> Page:
    grey = _grey(page)
    return upright(page, grey).scaled_to(grey.shape[::-1])


def _grey(page: Page) -> Array:
    assert page.image is not None
    return _loaded(page.image, page.image_index, size_and_time(page.image))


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
