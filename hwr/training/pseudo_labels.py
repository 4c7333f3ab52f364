"""A model's own readings of lines, and the parts of them that are sure enough to learn from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hwr.decoder.calibration import confidences
from hwr.decoder.confidence import confidence_features
from hwr.decoder.search import SearchResult
from hwr.imaging.normalization import COLUMN_MULTIPLE
from hwr.language.model import LanguageModel
from hwr.language.tokens import tokenize
from hwr.model.model import Language, Model
from hwr.recognition.greedy import greedy_text
from hwr.recognition.reader import Reader
from hwr.support.arrays import Array
from hwr.support.storage import Ragged
from hwr.support.text import logical_order
from hwr.training.devset import DevSet
from hwr.training.job import Job
from hwr.training.samples import Sample, Samples

_LEAST_LETTERS = 8
_PAGES_OF_A_NAME, _LETTERS_OF_A_NAME, _CONFIDENCE_OF_A_NAME = 2, 4, 0.5


class ReadWord(NamedTuple):
    text: str
    start: int
    stop: int
    """Both are frames."""
    confidence: float


class Reading(NamedTuple):
    """Its texts are in visual order."""

    words: list[ReadWord]
    greedy: str
    """What the network sees with no help from the language."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def read_lines(model: Model, reader: Reader, lines: Samples, job: Job) -> list[Reading]:
    """Each line in the language that it names. `reader` lends its decoders, which do not depend
    on the network."""
    readings: dict[int, Reading] = {}
    codes = [line.language or next(iter(model.languages)) for line in lines.lines]
    folder = job.checkpoints.folder

    def reading(language: Language, _: int, scores: Array, result: SearchResult) -> Reading:
        path = result.best()
        chances = confidences(confidence_features(result, path, scores), language.calibration)
        words = [
            ReadWord("".join(t.text for t in tokens), tokens[0].start, tokens[-1].stop, chance)
            for tokens, chance in zip(path.words(), chances, strict=True)
        ]
        return Reading(words, greedy_text(model.optical.topology, scores))

    for code in dict.fromkeys(codes):
        language, places = model.languages[code], [n for n, c in enumerate(codes) if c == code]
        scored = DevSet(lines.select(places, folder), model.optical.emissions, job.jobs, folder)
        found = scored.search(reader.decoder(code), language.settings, partial(reading, language))
        readings |= zip(places, found, strict=True)
    return [readings[place] for place in range(len(lines))]


def sure_stretches(lines: Samples, readings: Sequence[Reading], share: float, step: int) -> Samples:
    """The surest `share` of the words, each run cut out in the middle of the gaps beside it.

    Each language gives that share, or the easiest would be all that is learned. `step` is the
    number of columns in a frame.
    """
    chances: dict[str, list[float]] = defaultdict(list)
    for line, reading in zip(lines.lines, readings, strict=True):
        chances[line.language] += [word.confidence for word in reading.words]
    floors = {code: np.quantile(own or [0], 1 - share) for code, own in chances.items()}
    samples = []

    def inks() -> Iterator[Array]:
        for line, ink, (words, _) in zip(lines.lines, lines.inks, readings, strict=True):
            gaps = [step * (a.stop + b.start) // 2 for a, b in pairwise(words)]
            edges = [0, *(gap - gap % COLUMN_MULTIPLE for gap in gaps), len(ink)]
            are_sure = [word.confidence >= floors[line.language] for word in words]
            for is_sure, run in groupby(range(len(words)), are_sure.__getitem__):
                places = list(run)
                text = " ".join(words[place].text for place in places)
                if is_sure and len(text) >= _LEAST_LETTERS:
                    samples.append(Sample(line.id, line.page, logical_order(text)))
                    yield np.pad(ink[edges[places[0]] : edges[places[-1] + 1]], ((4, 4), (0, 0)))

    return Samples(samples, Ragged.collect(inks()))


def recurring_names(
    language: LanguageModel, lines: Sequence[Sample], readings: Sequence[Reading]
) -> set[str]:
    """The capitalised words outside the lexicon that were spelled alike on several pages."""
    pages = defaultdict(set)
    for line, reading in zip(lines, readings, strict=True):
        for word in reading.words:
            for token in tokenize(word.text) if word.confidence >= _CONFIDENCE_OF_A_NAME else ():
                pages[token].add(line.page)
    return {
        token
        for token, where in pages.items()
        if len(where) >= _PAGES_OF_A_NAME and len(token) >= _LETTERS_OF_A_NAME
        if token.isalpha() and token.istitle() and token not in language.ngram
    }
