"""The recogniser: images in, text out."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages
from hwr.decoder.search import Decoder
from hwr.document.page import Page
from hwr.document.results import RecognizedLine, RecognizedPage, Transcription
from hwr.imaging.loading import ImageSource, load_image
from hwr.language.arpa import read_arpa
from hwr.language.wordlists import read_word_list
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.recognition.cutting import CutLine, LayoutChoice, cut_image, cut_page
from hwr.recognition.lines import prepare_line
from hwr.recognition.transcribing import history_after, transcription
from hwr.support.errors import InputError
from hwr.support.files import PathLike
from hwr.support.text import logical_order, normalize, visual_order

log = logging.getLogger(__name__)

Words = PathLike | Iterable[str]
"""A file with a word on each line, or the words themselves."""


class Recognizer:
    """Reads handwriting with one model. Make one with `load`; threads may share it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._decoder = Decoder(model.topology, model.language)

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return type(self), (self._model,)

    @classmethod
    def load(
        cls,
        path: PathLike | None = None,
        *,
        lm: PathLike | None = None,
        lexicon: Words | None = None,
        add_words: Words | None = None,
        beam: float | None = None,
    ) -> "Recognizer":
        """Load a model file, by default the bundled English one.

        lm: an ARPA file to use in place of the model's n-gram.
        lexicon: closes the vocabulary to these words and punctuation.
        add_words: names and other words to add to the vocabulary.
        beam: the width of the search. Wider is slower, and seldom better than the model's own.
        """
        model = load_model(path)
        language = model.language
        if lm is not None:
            language = language.with_ngram(read_arpa(lm))
        if lexicon is not None:
            language = language.with_lexicon(_words(lexicon))
        if add_words is not None:
            language = language.with_added_words(_words(add_words))
        settings = model.settings if beam is None else replace(model.settings, beam=beam)
        return cls(replace(model, language=language, settings=settings))

    def decode(self, image: ImageSource, *, nbest: int = 0, previous: str = "") -> Transcription:
        """Read one line from a file, a PIL image or an array. A blank image gives empty text.

        nbest: how many readings to list, and to take each word's alternatives from.
        previous: the text of the line before, which helps with this line's first words.
        """
        [line] = cut_image(load_image(image), _name(image), "line").lines
        return self._read_line(line, None, normalize(previous), nbest)

    def decode_files(
        self,
        inputs: PathLike | Iterable[PathLike],
        *,
        layout: LayoutChoice = "auto",
        nbest: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[RecognizedPage]:
        """Read images, PDFs, manifests, PAGE and ALTO files, or folders of these, in order.

        layout: whether a bare image is a "line" or a "page".
        jobs: the number of threads, by default one a core. Results do not depend on it.
        scheduler: the address of a Dask cluster to use in place of threads.

        What cannot be read is reported in `problems`, and the rest is done. Files that hold no
        page at all are reported first, in a result without lines.
        """
        if nbest < 0:
            raise ValueError(f"nbest cannot be negative, as {nbest} is")
        collection = read_collection(inputs)
        if collection.problems:
            yield RecognizedPage(Page(""), (), problems=tuple(collection.problems))
        read = partial(Recognizer._read_page, layout=layout, nbest=nbest)
        results = map_pages(read, self, collection.pages, jobs=jobs, scheduler=scheduler)
        with closing(results):
            for page, result in zip(collection.pages, results, strict=True):
                if isinstance(result, Failure):
                    yield RecognizedPage(page, (), problems=(result.problem,))
                else:
                    yield _with_own_paths(result, page)

    def _read_page(
        self, page: Page, layout: LayoutChoice, nbest: int, text_only: bool = False
    ) -> RecognizedPage:
        cut = cut_page(page, layout)
        lines, problems, previous = [], list(cut.problems), ""
        for line in cut.lines:
            try:
                result = self._read_line(line, cut.size, previous, nbest, text_only)
            except InputError as error:
                problems.append(str(error))
                continue
            lines.append(RecognizedLine(line.line, result))
            previous = result.text
        return RecognizedPage(page, tuple(lines), cut.size, tuple(problems))

    def _read_line(
        self,
        cut: CutLine,
        page_size: tuple[int, int] | None,
        previous: str,
        nbest: int,
        text_only: bool = False,
    ) -> Transcription:
        if nbest < 0:
            raise ValueError(f"nbest cannot be negative, as {nbest} is")
        line = prepare_line(cut, page_size)
        if line is None:
            return Transcription()
        model = self._model
        scores = model.emissions.scores(line.normalized.ink, model.settings.prior_scale)
        result = self._decoder.search(
            scores, model.settings, history_after(previous, model.language)
        )
        if not result.complete:
            log.warning("%s: no word of the lexicon fits the end of the line", cut.line.id)
        if text_only:
            return Transcription(logical_order(result.best().text))
        return transcription(model, line, scores, result, nbest)


def _with_own_paths(result: RecognizedPage, page: Page) -> RecognizedPage:
    """Put back the caller's records, whose paths a cluster got in their absolute form."""
    given = {line.id: line for line in page.lines if line.image}
    lines = tuple(replace(item, line=given.get(item.line.id, item.line)) for item in result.lines)
    return replace(result, page=page, lines=lines)


def _words(source: Words) -> list[str]:
    words = read_word_list(source) if isinstance(source, str | os.PathLike) else source
    return [visual_order(normalize(word)) for word in words]


def _name(image: ImageSource) -> str:
    return str(image) if isinstance(image, str | os.PathLike) else "image"
