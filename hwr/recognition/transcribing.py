"""From the search's paths to the records that users get."""

from collections.abc import Sequence
from typing import NamedTuple

from hwr.decoder.calibration import confidences
from hwr.decoder.confidence import confidence_features
from hwr.decoder.search import Path, SearchResult
from hwr.document.transcription import Reading, ScoreParts, Transcription, Word
from hwr.language.model import SPACE_TOKEN, LanguageModel
from hwr.language.tokens import tokenize
from hwr.model.model import Language
from hwr.recognition.lines import PreparedLine
from hwr.support.arrays import Array
from hwr.support.text import graphemes, is_right_to_left, logical_order, logical_words


class SearchedLine(NamedTuple):
    text: str
    """The best reading, in logical order."""
    prepared: PreparedLine
    scores: Array
    """As the search saw them."""
    columns_per_frame: int
    code: str
    language: Language
    result: SearchResult


def history_after(text: str, language: LanguageModel) -> list[str]:
    """The tokens with which the search starts on the line below `text`."""
    # Right-to-left lines are searched from their end, which does not adjoin the line before.
    text = "" if is_right_to_left(text) else text
    if language.unit == "words":
        return tokenize(text)[-language.ngram.order :]
    letters = graphemes(text + " ")[-language.ngram.order :]
    return [SPACE_TOKEN if letter == " " else letter for letter in letters]


def transcription(line: SearchedLine, nbest: int) -> Transcription:
    result, language, step = line.result, line.language, line.columns_per_frame
    paths = result.nbest(nbest) if nbest else [result.best()]
    best = paths[0]
    chances = confidences(
        confidence_features(result, best, line.scores), language.calibration
    ).tolist()
    spans, rivals = _spans(best), [_spans(path) for path in paths[1:]]
    boxes = line.prepared.boxes([(step * start, step * stop) for _, start, stop in spans])
    words = []
    for index, text in logical_words([text for text, _, _ in spans]):
        visual, start, stop = spans[index]
        others = dict.fromkeys(_text_between(rival, start, stop) for rival in rivals)
        alternatives = tuple(logical_order(other) for other in others if other not in ("", visual))
        words.append(Word(text, (start, stop), boxes[index], chances[index], alternatives))
    readings = [Reading(logical_order(path.text), _score_parts(language, path)) for path in paths]
    return Transcription(
        readings[0].text,
        tuple(words),
        sum(chances) / len(chances) if chances else 1.0,
        readings[0].score,
        tuple(readings[:nbest]),
        line.code,
    )


def _spans(path: Path) -> list[tuple[str, int, int]]:
    return [("".join(t.text for t in word), word[0].start, word[-1].stop) for word in path.words()]


def _text_between(spans: Sequence[tuple[str, int, int]], start: int, stop: int) -> str:
    """The words that share with these frames at least half of the shorter of the two."""
    return " ".join(
        text
        for text, first, last in spans
        if 2 * (min(last, stop) - max(first, start)) >= min(last - first, stop - start)
    )


def _score_parts(language: Language, path: Path) -> ScoreParts:
    terms, settings = path.terms, language.settings
    ngram, speller = settings.lm_scale * terms.language, settings.spelling_scale * terms.spelling
    word_lm, character_lm = (ngram, speller) if language.model.unit == "words" else (0.0, ngram)
    penalties, second_lm = -terms.penalties(settings), terms.rescoring(settings)
    return ScoreParts(terms.optical, word_lm, character_lm, penalties, second_lm)
