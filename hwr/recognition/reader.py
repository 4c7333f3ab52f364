"""Searching scored lines under the language that suits them. It knows nothing of files."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.document.page import Line
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.transcription import Transcription
from hwr.language.profiles import letters_of, likelihoods
from hwr.model.model import UNDETERMINED, Model
from hwr.recognition.frame_scores import ScoredLine, score_lines
from hwr.recognition.greedy import greedy_text
from hwr.recognition.line_images import CutPage
from hwr.recognition.transcribing import SearchedLine, history_after, transcription
from hwr.support.arrays import Array
from hwr.support.text import logical_order

log = logging.getLogger(__name__)

_FRAMES_TO_CHOOSE_BY = 3_000
"""About 1,000 characters."""
_FRAMES_TO_TRY = 800
_CLEAR_LEAD, _CLEAR_LEAD_A_LETTER = 12.0, 0.12
"""A language whose letters fit better than another's by the sum of these need not be tried."""
_MOST_RIVALS = 3
_TRIAL = SearchSettings(beam=9, max_active=200)
_COST_OF_NO_LANGUAGE = 0.07
"""A frame. Characters alone are more forgiving of a hand that is merely hard to read."""
_LINES_TO_JUDGE, _FRAMES_OF_A_LONG_LINE = 8, 50
_LEAST_CONFIDENCE = 0.25


class Reader:
    """A model that is ready to search. Threads may share one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._decoders: dict[str, Decoder] = {}
        self._lock = threading.Lock()
        if len(model.languages) == 1:  # So that what is wrong with it shows before any page.
            self.decoder(next(iter(model.languages)))

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Reader, (self.model,)

    def decoder(self, code: str) -> Decoder:
        with self._lock:
            if code not in self._decoders:
                language = self.model.languages[code].model
                self._decoders[code] = Decoder(self.model.optical.topology, language)
            return self._decoders[code]

    def read(
        self,
        page: CutPage,
        nbest: int = 0,
        text_only: bool = False,
        previous: str = "",
        on_line: Callable[[Line, SearchedLine | None], object] | None = None,
    ) -> RecognizedPage:
        """`text_only` leaves out the words, with their boxes and confidences. `on_line` sees each
        line's search, so that an index needs no second one."""

        def transcribe(line: SearchedLine | None) -> Transcription:
            if line is None:
                return Transcription()
            if text_only:
                return Transcription(line.text, language=line.code)
            return transcription(line, nbest)

        lines, judged = [], list[Transcription]()
        for line, found in self.search_page(page, previous):
            lines.append(RecognizedLine(line, transcribe(found)))
            if on_line:
                on_line(line, found)
            is_telling = (
                found and len(page.lines) > 1 and len(found.scores) >= _FRAMES_OF_A_LONG_LINE
            )
            if found and is_telling and page.page.image and len(judged) < _LINES_TO_JUDGE:
                judged.append(transcription(found, 0) if text_only else lines[-1].transcription)
        warnings = (*page.warnings, *_illegible(page.page.id, judged, lines))
        return RecognizedPage(
            page.page, tuple(lines), page.size, tuple(page.problems), warnings=warnings
        )

    def search_page(
        self, page: CutPage, previous: str = ""
    ) -> Iterator[tuple[Line, SearchedLine | None]]:
        """Each line starts from the text of the one before it, and the first from `previous`."""
        lines, first, frames = score_lines(self.model.optical, page), [], 0
        while frames < _FRAMES_TO_CHOOSE_BY and (item := next(lines, None)):
            first.append(item)
            frames += len(item[1].scores) if item[1] else 0
        code = self.choose([scored.scores for _, scored in first if scored])
        for line, scored in chain(first, lines):
            searched = scored and self.search_line(scored, code, previous)
            previous = searched.text if searched else ""
            yield line, searched

    def search_line(self, line: ScoredLine, code: str, previous: str = "") -> SearchedLine:
        decoder = self.decoder(code)
        emissions, language = self.model.optical.emissions, self.model.languages[code]
        scores = emissions.without_prior(line.scores, language.settings.prior_scale)
        result = decoder.search(scores, language.settings, history_after(previous, language.model))
        if not result.complete:
            name = line.prepared.cut.line.id
            log.warning("%s: no word of the lexicon fits the end of the line", name)
        text, step = logical_order(result.best().text), emissions.columns_per_frame
        return SearchedLine(text, line.prepared, scores, step, code, language, result)

    def choose(self, lines: Sequence[Array]) -> str:
        """The language of some lines' scores. Their letters decide, or else a trial search."""
        if len(self.model.profiles) < 2 or not lines:
            return next(iter(self.model.languages))
        text = " ".join(greedy_text(self.model.optical.topology, scores) for scores in lines)
        fits = likelihoods(self.model.profiles, text)
        # The misread letters of a hard hand look like no language, so that never wins untried.
        best = max(fit for code, fit in fits.items() if code != UNDETERMINED)
        least = best - _CLEAR_LEAD - _CLEAR_LEAD_A_LETTER * len(letters_of(text))
        rivals = [code for code, fit in fits.items() if fit > least and code != UNDETERMINED]
        rivals = rivals[:_MOST_RIVALS] + [UNDETERMINED] * (fits.get(UNDETERMINED, least) > least)
        if len(rivals) == 1:
            return rivals[0]
        tried: list[Array] = []
        for scores in sorted(lines, key=len, reverse=True):
            tried += [scores] * (sum(map(len, tried)) < _FRAMES_TO_TRY)
        return max(rivals, key=lambda code: self._fit(tried, code))

    def _fit(self, lines: Sequence[Array], code: str) -> float:
        """log p(ink, best text), with the same weights for every language."""
        decoder, total = self.decoder(code), 0.0
        for scores in lines:
            scores = self.model.optical.emissions.without_prior(scores, _TRIAL.prior_scale)
            total += decoder.search(scores, _TRIAL).best().terms.total(_TRIAL)
            total -= _COST_OF_NO_LANGUAGE * len(scores) * (code == UNDETERMINED)
        return total


def _illegible(
    name: str, judged: Sequence[Transcription], lines: Sequence[RecognizedLine]
) -> list[str]:
    chances = [word.confidence for line in judged for word in line.words]
    is_mostly_blank = len(lines) > 3 and sum(len(x.transcription.text) for x in lines) < len(lines)
    if not is_mostly_blank and (
        len(chances) < 8 or sum(chances) >= _LEAST_CONFIDENCE * len(chances)
    ):
        return []
    return [
        f"{name}: is barely readable. It may be turned or mirrored, too small or faint, or in a "
        "script, language or hand that the model has not learned; or its layout may not fit it"
    ]
