"""Searching scored lines under a language. It knows nothing of files."""

import logging
from collections.abc import Iterator

from hwr.decoder.search import Decoder
from hwr.document.page import Line
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.transcription import Transcription
from hwr.model.model import Model
from hwr.recognition.cutting import CutPage
from hwr.recognition.scoring import ScoredLine, score_lines
from hwr.recognition.transcribing import SearchedLine, history_after, transcription
from hwr.support.text import logical_order

log = logging.getLogger(__name__)


class Reader:
    """A model that is ready to search. Threads may share one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._decoder = Decoder(model.optical.topology, model.first_language.model)

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Reader, (self.model,)

    def read(
        self, page: CutPage, nbest: int = 0, text_only: bool = False, previous: str = ""
    ) -> RecognizedPage:
        """`text_only` leaves out the words, with their boxes and confidences."""

        def transcribe(line: SearchedLine | None) -> Transcription:
            if line is None:
                return Transcription()
            return Transcription(line.text) if text_only else transcription(line, nbest)

        searched = self.search_page(page, previous)
        lines = tuple(RecognizedLine(line, transcribe(found)) for line, found in searched)
        return RecognizedPage(page.page, lines, page.size, tuple(page.problems))

    def search_page(
        self, page: CutPage, previous: str = ""
    ) -> Iterator[tuple[Line, SearchedLine | None]]:
        """Each line starts from the text of the one before it, and the first from `previous`."""
        for line, scored in score_lines(self.model.optical, page):
            searched = scored and self.search_line(scored, previous)
            previous = searched.text if searched else ""
            yield line, searched

    def search_line(self, line: ScoredLine, previous: str = "") -> SearchedLine:
        emissions, language = self.model.optical.emissions, self.model.first_language
        scores = emissions.without_prior(line.scores, language.settings.prior_scale)
        history = history_after(previous, language.model)
        result = self._decoder.search(scores, language.settings, history)
        if not result.complete:
            name = line.prepared.cut.line.id
            log.warning("%s: no word of the lexicon fits the end of the line", name)
        text, step = logical_order(result.best().text), emissions.columns_per_frame
        return SearchedLine(text, line.prepared, scores, step, language, result)
