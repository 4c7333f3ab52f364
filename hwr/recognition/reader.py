"""Searching scored lines under the language that suits them. It knows nothing of files."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby
from statistics import fmean

from hwr.decoder.search import Decoder
from hwr.document.page import Line, Page
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.transcription import Transcription
from hwr.model.model import Model, OpticalModel
from hwr.recognition.frame_scores import ScoredLine, score_lines
from hwr.recognition.language_choice import FRAMES_TO_CHOOSE_BY, Fits, LanguageChooser
from hwr.recognition.legibility import is_mirrored, sample
from hwr.recognition.line_images import CutPage
from hwr.recognition.transcribing import SearchedLine, history_after, transcription
from hwr.support.arrays import Array
from hwr.support.text import logical_order

log = logging.getLogger(__name__)

_PAGES_REMEMBERED = 16
_LINES_TO_JUDGE, _FRAMES_OF_A_LONG_LINE = 8, 50
_LEAST_CONFIDENCE, _FAIR_CONFIDENCE = 0.35, 0.55
"""Means over words. Mirrored writing looks like other letters, and can pass the first."""
_BARELY_READABLE = (
    "is barely readable. It may be turned or mirrored, too small or faint, or in a script, "
    "language or hand that the model has not learned; or its layout may not fit it"
)

_Scored = tuple[Line, ScoredLine | None]


class Reader:
    """A model that is ready to search. Threads may share one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._decoders: dict[str, Decoder] = {}
        self._loading = {code: threading.Lock() for code in model.languages}
        self._recent: deque[tuple[str, Fits]] = deque(maxlen=_PAGES_REMEMBERED)
        if len(model.languages) == 1:  # So that what is wrong with it shows before any page.
            self.decoder(next(iter(model.languages)))

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Reader, (self.model,)

    @property
    def chooser(self) -> LanguageChooser:
        return LanguageChooser(self.model, self.decoder)

    def decoder(self, code: str) -> Decoder:
        with self._loading[code]:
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
        warnings = tuple(page.warnings)
        if _is_illegible(self.model.optical, page, judged, lines):
            warnings += (f"{page.page.id}: {_BARELY_READABLE}",)
        return RecognizedPage(
            page.page, tuple(lines), page.size, tuple(page.problems), warnings=warnings
        )

    def search_page(
        self, page: CutPage, previous: str = ""
    ) -> Iterator[tuple[Line, SearchedLine | None]]:
        """Each line starts from the text of the one before it, and the first from `previous`."""
        first, rest = self._opening(page)
        usual = self.chooser.of_page(self._fits_of(page.page, first), self._neighbours(page))
        for _, run in groupby(chain(first, rest), lambda item: item[0].region):
            region = list(run)
            codes = iter(self.chooser.of_lines(_scores(region), usual))
            for line, scored in region:
                searched = scored and self.search_line(scored, next(codes), previous)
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
        """The language of some lines' scores."""
        return self.chooser.of_page(self.chooser.fits(lines))

    def _opening(self, page: CutPage) -> tuple[list[_Scored], Iterator[_Scored]]:
        """Enough lines to choose a language by, and the rest, which are not yet scored."""
        lines, first, frames = score_lines(self.model.optical, page), [], 0
        while frames < FRAMES_TO_CHOOSE_BY and (item := next(lines, None)):
            first.append(item)
            frames += len(item[1].scores) if item[1] else 0
        return first, lines

    def _fits_of(self, page: Page, opening: Sequence[_Scored]) -> Fits:
        fits = self.chooser.fits(_scores(opening))
        self._recent.append((page.id, fits))
        return fits

    def _neighbours(self, page: CutPage) -> Iterator[Fits]:
        """Images of single lines are nearly always in doubt, so they would all be read thrice."""
        if not page.cut_another or not any(item.frame for item in page.lines):
            return
        for other in page.page.neighbours:
            known = dict(self._recent.copy()).get(other.id)
            yield known or self._fits_of(other, self._opening(page.cut_another(other))[0])


def _scores(lines: Sequence[_Scored]) -> list[Array]:
    return [scored.scores for _, scored in lines if scored]


def _is_illegible(
    optical: OpticalModel,
    page: CutPage,
    judged: Sequence[Transcription],
    lines: Sequence[RecognizedLine],
) -> bool:
    if len(lines) > 3 and sum(len(x.transcription.text) for x in lines) < len(lines):
        return True
    chances = [word.confidence for line in judged for word in line.words]
    if len(chances) < 8 or (confidence := fmean(chances)) >= _FAIR_CONFIDENCE:
        return False
    return confidence < _LEAST_CONFIDENCE or (
        optical.emissions.name == "conv" and is_mirrored(optical, sample(page))
    )
