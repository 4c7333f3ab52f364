"""Held-out lines, scored once and searched under many settings."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from hwr.decoder.search import Decoder, SearchResult
from hwr.decoder.settings import SearchSettings
from hwr.model.emissions import Emissions, GaussianEmissions
from hwr.recognition.transcribing import history_after
from hwr.scoring.errors import edit_errors, error_rates
from hwr.support.arrays import Array
from hwr.support.storage import Ragged
from hwr.support.text import logical_order
from hwr.support.threads import thread_map
from hwr.training.samples import Samples

Finding = TypeVar("Finding")


class DevSet:
    def __init__(
        self, samples: Samples, emissions: Emissions, jobs: int | None, folder: Path | None = None
    ) -> None:
        self.lines, self.jobs, self._emissions = samples.lines, jobs, emissions
        self.log_prior = None if isinstance(emissions, GaussianEmissions) else emissions.log_prior
        inks = map(samples.ink, range(len(samples)))
        scores = thread_map(emissions.scores, inks, jobs)
        self._scores = Ragged.collect(scores, folder)

    def search(
        self,
        decoder: Decoder,
        settings: SearchSettings,
        read: Callable[[int, Array, SearchResult], Finding],
    ) -> list[Finding]:
        """Search each line as decoding would, and let `read` take what it needs from the result."""

        def search_page(indices: list[int]) -> list[Finding]:
            findings, previous = [], ""
            for index in indices:
                scores = self._emissions.without_prior(self._scores[index], settings.prior_scale)
                result = decoder.search(scores, settings, history_after(previous, decoder.language))
                findings.append(read(index, scores, result))
                previous = result.best().text
            return findings

        pages = groupby(range(len(self.lines)), lambda index: self.lines[index].page)
        by_page = thread_map(search_page, (list(indices) for _, indices in pages), self.jobs)
        return [finding for findings in by_page for finding in findings]

    def texts(self, decoder: Decoder, settings: SearchSettings) -> list[str]:
        """In visual order."""
        return self.search(decoder, settings, lambda _, __, result: result.best().text)

    def errors(self, index: int, text: str) -> int:
        """Wrong words plus wrong characters, so that tuning serves both rates."""
        words, _, characters, _ = edit_errors(
            self.lines[index].text, logical_order(text), "punctuation"
        )
        return words + characters

    def error_rates(self, texts: Sequence[str]) -> tuple[float, float]:
        return error_rates(
            (line.text, logical_order(text)) for line, text in zip(self.lines, texts, strict=True)
        )
