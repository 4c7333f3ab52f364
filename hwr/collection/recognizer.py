"""The recogniser: images in, text out."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages, with_neighbours
from hwr.decoder.settings import SearchSettings
from hwr.document.page import Author, Page
from hwr.document.results import RecognizedPage
from hwr.document.transcription import Transcription
from hwr.imaging.loading import ImageSource, load_image
from hwr.language.arpa import read_arpa
from hwr.language.ngram import NgramModel
from hwr.language.wordlists import read_word_list
from hwr.model.file import load_model
from hwr.model.model import UNDETERMINED, Language, Model
from hwr.recognition.cutting import BareImage, Cutter
from hwr.recognition.reader import Reader
from hwr.recognition.registers import RegisterCutter, RegisterReader
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths
from hwr.support.text import normalize, visual_order

Words = PathLike | Iterable[str]
"""A file with a word on each line, or the words themselves."""


class Recognizer:
    """Reads handwriting with one model. Make one with `load`; threads may share it."""

    def __init__(
        self,
        model: Model,
        name: str = "",
        layout: BareImage = "auto",
        finder: PathLike = "learned",
        exact: bool = False,
    ) -> None:
        """The commands, the index and the workbench use these parts, which are not public."""
        self.reader, self.author = RegisterReader(model), Author("read", name)
        self.cutter = RegisterCutter(layout, finder, model.optical, exact)

    @classmethod
    def load(
        cls,
        path: PathLike | None = None,
        *,
        lm: PathLike | None = None,
        lexicon: Words | None = None,
        add_words: Words | None = None,
        beam: float | None = None,
        language: str = "auto",
    ) -> "Recognizer":
        """Load a model file or a bundled model, by default "general".

        language: an ISO 639-1 code. By default each page is read in the language that suits it.
        lm: an ARPA file to use in place of the model's n-gram.
        lexicon: closes the vocabulary to these words and punctuation.
        add_words: names and other words to add to the vocabulary.
        beam: the width of the search. Wider is slower, and seldom better than the model's own.
        """
        return cls(adjusted_model(path, lm, lexicon, add_words, beam, language))

    def decode(self, image: ImageSource, *, nbest: int = 0, previous: str = "") -> Transcription:
        """Read one line from a file, a PIL image or an array. A blank image gives empty text.

        nbest: how many readings to list, and to take each word's alternatives from.
        previous: the text of the line before, which helps with this line's first words.
        """
        _check(nbest)
        cut = Cutter("line").cut_pixels(Page(_name(image)), load_image(image))
        lines = self.reader.read(cut, nbest, previous=normalize(previous)).lines
        if not lines:
            raise InputError(cut.problems[0])
        return lines[0].transcription

    def decode_files(
        self,
        inputs: Paths,
        *,
        layout: BareImage = "auto",
        finder: PathLike = "learned",
        nbest: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[RecognizedPage]:
        """Read images, PDFs, manifests, PAGE and ALTO files, or folders of these, in order.

        layout: whether a bare image is a "line" or a "page".
        finder: what finds the lines of a bare page: "learned", "classic", or a trained one's file.
        jobs: the number of threads, by default one a core. Results do not depend on it.
        scheduler: the address of a Dask cluster to use in place of threads.

        What cannot be read is reported in `problems`, and the rest is done. Files that hold no
        page at all are reported first, in a result without lines.
        """
        _check(nbest)
        collection = read_collection(inputs)
        if collection.problems:
            yield RecognizedPage(Page(""), (), problems=tuple(collection.problems))
        read = partial(_read, self.reader, Cutter(layout, finder, self.reader.model.optical), nbest)
        results = map_pages(read, with_neighbours(collection.pages), jobs=jobs, scheduler=scheduler)
        with closing(results):
            for page, result in zip(collection.pages, results, strict=True):
                if isinstance(result, Failure):
                    yield RecognizedPage(page, (), problems=(result.problem,))
                else:
                    yield _with_own_paths(result, page)


def adjusted_model(
    path: PathLike | None,
    lm: PathLike | None = None,
    lexicon: Words | None = None,
    add_words: Words | None = None,
    beam: float | None = None,
    language: str = "auto",
) -> Model:
    """The arguments are those of `Recognizer.load`."""
    model = load_model(path).in_language(language)
    ngram = None if lm is None else read_arpa(lm)
    closed, added = (None if words is None else _words(words) for words in (lexicon, add_words))
    if beam is not None:
        SearchSettings(beam=beam)  # Refuses a bad one now.
    codes = list(model.languages)
    if (ngram or closed) and len(codes) > 1:  # The user's words need no fallback on characters.
        codes = [code for code in codes if code != UNDETERMINED]
    return model.with_languages(codes, partial(_adjusted, ngram, closed, added, beam))


def _adjusted(
    ngram: NgramModel | None,
    lexicon: list[str] | None,
    added: list[str] | None,
    beam: float | None,
    language: Language,
) -> Language:
    model = language.model if ngram is None else language.model.with_ngram(ngram)
    model = model if lexicon is None else model.with_lexicon(lexicon)
    model = model if added is None else model.with_added_words(added)
    settings = language.settings if beam is None else replace(language.settings, beam=beam)
    return Language(model, settings, language.calibration)


def _read(reader: Reader, cutter: Cutter, nbest: int, page: Page) -> RecognizedPage:
    return reader.read(cutter.cut_page(page), nbest)


def _check(nbest: int) -> None:
    if nbest < 0:
        raise ValueError(f"nbest cannot be negative, as {nbest} is")


def _with_own_paths(result: RecognizedPage, page: Page) -> RecognizedPage:
    """Put back the caller's records, whose paths a cluster got in their absolute form."""
    given = {line.id: line for line in page.lines if line.image}
    lines = tuple(replace(item, line=given.get(item.line.id, item.line)) for item in result.lines)
    own = replace(result.page, image=page.image, layout=page.layout) if page.image else page
    return replace(result, page=own, lines=lines)


def _words(source: Words) -> list[str]:
    words = read_word_list(source) if isinstance(source, str | os.PathLike) else source
    return [visual_order(normalize(word)) for word in words]


def _name(image: ImageSource) -> str:
    return str(image) if isinstance(image, str | os.PathLike) else "image"
