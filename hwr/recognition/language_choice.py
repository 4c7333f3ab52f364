"""Which of a model's languages some scored lines are in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.language.profiles import letters_of, likelihoods, line_likelihoods
from hwr.model.model import UNDETERMINED, Model
from hwr.recognition.greedy import greedy_text
from hwr.support.arrays import Array
from hwr.support.text import normalize

Fits = dict[str, float]
"""A log score for each language that some lines may be in. Empty if there is no choice."""

FRAMES_TO_CHOOSE_BY = 3_000
"""About 1,000 characters."""

_FRAMES_TO_TRY = 800
_CLEAR_LEAD, _CLEAR_LEAD_A_LETTER = 12.0, 0.12
"""A language whose letters fit better than another's by the sum of these need not be tried."""
_MOST_RIVALS = 3
_TRIAL = SearchSettings(beam=9, max_active=200)
_COST_OF_NO_LANGUAGE = 0.07
"""A frame. Characters alone are more forgiving of a hand that is merely hard to read."""
_DECISIVE = 45.0
"""On the dev sets, no wrong language has led by more than a third of this."""
_NEIGHBOUR = 15.0
"""The most that one neighbouring page adds to its own language's score."""
_LETTERS_OF_A_PASSAGE, _LEAD_OF_A_PASSAGE = 50, 25.0


@dataclass(frozen=True)
class LanguageChooser:
    """Lines are float32[frames, states] each. Their letters decide, or else a trial search."""

    model: Model
    decoder: Callable[[str], Decoder]

    def fits(self, lines: Sequence[Array]) -> Fits:
        if len(self.model.profiles) < 2 or not lines:
            return {}
        return self._fits(lines, self._rivals(self._letters(lines)))

    def of_page(self, fits: Fits, neighbours: Iterable[Fits] = ()) -> str:
        """The pages beside it are asked only in case of doubt, and until one agrees."""
        if not fits:
            return next(iter(self.model.languages))
        fits = dict(fits)
        for theirs in filter(None, neighbours if _lead(fits) < 2 * _NEIGHBOUR else ()):
            if (code := _best(theirs)) == _best(fits):
                break
            if code in fits:
                fits[code] += min(_lead(theirs), _NEIGHBOUR)
        return _best(fits)

    def of_lines(self, lines: Sequence[Array], usual: str) -> list[str]:
        """For each line of a region the page's `usual` language, but for passages whose letters
        and words both clearly speak for another."""
        codes = [usual] * len(lines)
        if len(self.model.profiles) < 2 or sum(map(len, lines)) < _LETTERS_OF_A_PASSAGE:
            return codes
        texts = [self._letters([scores]) for scores in lines]
        if len(letters_of(" ".join(texts))) < _LETTERS_OF_A_PASSAGE:
            return codes
        by_line = line_likelihoods(self.model.profiles, texts)
        gains = {
            code: (fits - by_line[usual]).tolist()
            for code, fits in by_line.items()
            if code not in (usual, UNDETERMINED)
        }
        undecided = [range(len(lines))] if gains else []
        while undecided:
            among = undecided.pop()
            gain, start, stop = max(_best_run(own, among) for own in gains.values())
            if gain > _CLEAR_LEAD:
                code = self._of_passage(lines[start:stop], " ".join(texts[start:stop]), usual)
                codes[start:stop] = [code] * (stop - start)
                undecided += [range(among.start, start), range(stop, among.stop)]
        return codes

    def _of_passage(self, lines: Sequence[Array], text: str, usual: str) -> str:
        if len(letters_of(text)) < _LETTERS_OF_A_PASSAGE or usual in (rivals := self._rivals(text)):
            return usual
        fits = self._fits(lines, [usual, rivals[0]])
        return _best(fits) if _lead(fits) >= _LEAD_OF_A_PASSAGE else usual

    def _letters(self, lines: Sequence[Array]) -> str:
        topology, emissions = self.model.optical.topology, self.model.optical.emissions
        texts = (greedy_text(topology, emissions.for_alignment(scores, 0)) for scores in lines)
        return normalize(" ".join(texts))

    def _rivals(self, text: str) -> list[str]:
        """The languages that the letters do not rule out, the likeliest first."""
        fits = likelihoods(self.model.profiles, text)
        # The misread letters of a hard hand look like no language, so that never wins untried.
        best = max(fit for code, fit in fits.items() if code != UNDETERMINED)
        least = best - _CLEAR_LEAD - _CLEAR_LEAD_A_LETTER * len(letters_of(text))
        rivals = [code for code, fit in fits.items() if fit > least and code != UNDETERMINED]
        return rivals[:_MOST_RIVALS] + [UNDETERMINED] * (fits.get(UNDETERMINED, least) > least)

    def _fits(self, lines: Sequence[Array], codes: Sequence[str]) -> Fits:
        """The longest lines are tried in turn. A language that falls far behind is given up."""
        fits, frames = dict.fromkeys(codes, 0.0), 0
        for scores in sorted(lines, key=len, reverse=True):
            if len(fits) == 1 or frames >= _FRAMES_TO_TRY:
                break
            fits = {code: fit + self._fit(scores, code) for code, fit in fits.items()}
            least, frames = max(fits.values()) - _DECISIVE, frames + len(scores)
            fits = {code: fit for code, fit in fits.items() if fit > least}
        return fits

    def _fit(self, scores: Array, code: str) -> float:
        """log p(ink, best text), with the same weights for every language."""
        scores = self.model.optical.emissions.without_prior(scores, _TRIAL.prior_scale)
        total = self.decoder(code).search(scores, _TRIAL).best().terms.total(_TRIAL)
        return total - _COST_OF_NO_LANGUAGE * len(scores) * (code == UNDETERMINED)


def _best_run(gains: Sequence[float], among: range) -> tuple[float, int, int]:
    """The sum, start and stop of the consecutive gains that add up to most."""
    best, total, start = (0.0, among.start, among.start), 0.0, among.start
    for place in among:
        total += gains[place]
        if total <= 0:
            total, start = 0.0, place + 1
        elif total >= best[0]:
            best = total, start, place + 1
    return best


def _best(fits: Fits) -> str:
    return max(fits, key=fits.__getitem__)


def _lead(fits: Fits) -> float:
    """Of the best over the second."""
    first, second, *_ = *sorted(fits.values(), reverse=True), -float("inf")
    return first - second
