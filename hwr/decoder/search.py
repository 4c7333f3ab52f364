"""The fast decoder: runs the search, and reads tokens and their scores from its lattice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwr.decoder import beam
from hwr.decoder.graph import build_graph
from hwr.decoder.lattice import SPELLED, WHITE_SPACE, Lattice, best_path
from hwr.decoder.nbest import best_paths
from hwr.decoder.optical_lookahead import OpticalLookahead, closing_margin, look_ahead_in_ink
from hwr.decoder.prefix_tree import spelling
from hwr.decoder.settings import SearchSettings
from hwr.hmm.alignment import force_align
from hwr.hmm.topology import Topology
from hwr.language.model import LanguageModel
from hwr.language.ngram import END, START
from hwr.support.arrays import Array
from hwr.support.text import graphemes

_WIDENINGS = (1, 2, 4)
"""When no hypothesis finishes its word by the line's end, the search runs again, wider."""
_RESCORED = 50
"""How many readings a second language model chooses among."""


class Token(NamedTuple):
    """An edge of a path. A gap is the text " "."""

    text: str
    start: int
    stop: int
    edge: int
    spelled: bool
    is_gap: bool
    optical: float
    language: float
    """log P(token | history) + log P(the spacing before it)."""
    spelling: float


class Terms(NamedTuple):
    """What a path's score is made of, before weighting."""

    optical: float
    language: float
    spelling: float
    tokens: int
    spelled: int
    second: float = 0.0
    second_unknown: int = 0

    def total(self, settings: SearchSettings) -> float:
        language = settings.lm_scale * self.language + settings.spelling_scale * self.spelling
        return self.optical + language - self.penalties(settings) + self.rescoring(settings)

    def penalties(self, settings: SearchSettings) -> float:
        return settings.word_penalty * self.tokens + settings.unknown_penalty * self.spelled

    def rescoring(self, settings: SearchSettings) -> float:
        unknown = settings.second_unknown_penalty * self.second_unknown
        return settings.second_scale * self.second - unknown


@dataclass(frozen=True)
class Path:
    tokens: tuple[Token, ...]
    second: tuple[float, int] = (0.0, 0)
    """The second language model's log probability, and its number of unknown tokens."""

    @property
    def text(self) -> str:
        """In visual order."""
        return " ".join("".join(token.text for token in self.tokens).split())

    @property
    def terms(self) -> Terms:
        return Terms(
            sum(token.optical for token in self.tokens),
            sum(token.language for token in self.tokens),
            sum(token.spelling for token in self.tokens),
            sum(not token.is_gap for token in self.tokens),
            sum(token.spelled for token in self.tokens),
            *self.second,
        )

    def words(self) -> list[list[Token]]:
        """The runs of tokens between spaces."""
        runs: list[list[Token]] = [[]]
        for token in self.tokens:
            if token.text == " ":
                runs.append([])
            else:
                runs[-1].append(token)
        return [run for run in runs if run]


class Decoder:
    """Sees only scores[frames, states], never what made them. Threads may share one."""

    def __init__(self, topology: Topology, language: LanguageModel) -> None:
        self.topology, self.language = topology, language
        self.graph = build_graph(topology, language)
        self._idle: list[beam.Workspace] = []
        """Each is some 15 MB, so threads take turns with those of a language that is seldom met."""

    def search(
        self, scores: Array, settings: SearchSettings, history: Sequence[str] = ()
    ) -> "SearchResult":
        """Search float32 log scores. `history` holds the tokens that came before the line."""
        if scores.shape[1:] != (self.topology.state_count,) or not len(scores):
            raise ValueError(f"scores of shape {scores.shape} do not fit the model")
        optical_lookahead = look_ahead_in_ink(self.topology, scores, settings.lm_scale)
        state = self.language.ngram.state(history)
        for widening in _WIDENINGS:
            width = float(widening * settings.beam * settings.lm_scale)
            weights = beam.Weights(
                float(settings.lm_scale),
                float(settings.spelling_scale),
                float(settings.word_penalty),
                float(settings.unknown_penalty),
                width,
                int(widening * settings.max_active),
                0 if self.language.unit == "words" else closing_margin(scores, width),
            )
            lattice = self._run(weights, optical_lookahead, state)
            complete = bool(lattice.nodes["frame"][-1] == len(scores))
            if complete:
                break
        return SearchResult(self, settings, lattice, complete, scores)

    def _run(
        self, weights: beam.Weights, optical_lookahead: OpticalLookahead, state: int
    ) -> Lattice:
        try:
            work = self._idle.pop()
        except IndexError:
            work = beam.new_workspace(self.graph, 1 << 12, 1 << 16)
        while status := beam.search(self.graph, weights, work, optical_lookahead, state):
            work = beam.new_workspace(
                self.graph,
                len(work.even.items) * (2 if status == beam.SETS_FULL else 1),
                len(work.lattice.edges) * (2 if status == beam.LATTICE_FULL else 1),
            )
        filled = work.progress[0]
        # As bytes, because NumPy copies records field by field.
        lattice = Lattice(
            *(
                np.frombuffer(bytearray(part[: filled[name]]), part.dtype)
                for name, part in work.lattice._asdict().items()
            )
        )
        self._idle.append(work)
        return lattice


class SearchResult:
    def __init__(
        self,
        decoder: Decoder,
        settings: SearchSettings,
        lattice: Lattice,
        complete: bool,
        scores: Array,
    ) -> None:
        self.settings, self.lattice = settings, lattice
        self.complete = complete
        """False if no token ended at the last frame; the paths then stop at the last that did."""
        self.first_state = decoder.topology.first_state
        self._decoder, self._scores = decoder, scores
        self._tokens: dict[int, Token] = {}

    def best(self) -> Path:
        return self._rescored[0] if self._decoder.language.second else self._searched_best()

    def nbest(self, count: int) -> list[Path]:
        """Up to `count` paths with different texts, best first."""
        return self._rescored[:count] if self._decoder.language.second else self._searched(count)

    @cached_property
    def _rescored(self) -> list[Path]:
        second = self._decoder.language.second
        assert second is not None
        paths = [Path(path.tokens, second.score(path.text)) for path in self._searched(_RESCORED)]
        return sorted(paths, key=lambda path: -path.terms.total(self.settings))

    def _searched_best(self) -> Path:
        return Path(tuple(map(self.token, best_path(self.lattice))))

    def _searched(self, count: int) -> list[Path]:
        best = self._searched_best()
        paths = {best.text: best}
        # A few more, since different tokens can make the same text.
        for edges in best_paths(self.lattice, count + count // 4 + 2):
            path = Path(tuple(map(self.token, edges)))
            paths.setdefault(path.text, path)
        return list(paths.values())[:count]

    def token(self, edge: int) -> Token:
        if edge not in self._tokens:
            self._tokens[edge] = self._read_token(edge)
        return self._tokens[edge]

    def _read_token(self, edge: int) -> Token:
        source, target, word, _, last_letter, score, language = self.lattice.edges[edge].item()
        start, _, _, left_class, spaced = self.lattice.nodes[source].item()
        stop = self.lattice.nodes[target].item()[0]
        if word == WHITE_SPACE:
            return Token(" ", start, stop, edge, False, True, score, 0.0, 0.0)

        decoder, settings = self._decoder, self.settings
        spelled, speller_score = word == SPELLED, 0.0
        if spelled:
            letters = self._letters(last_letter)
            assert decoder.language.speller is not None
            speller_score = float(
                decoder.language.speller.log_probs([START, *letters, END])[1:].sum()
            )
        else:
            letters = graphemes(spelling(decoder.language.ngram.vocabulary[word]))
        right_class = decoder.graph.spacing_class[decoder.topology.unit_of_grapheme[letters[0]]]
        language += float(decoder.graph.spacing[left_class, right_class, spaced])
        optical = score + settings.word_penalty + spelled * settings.unknown_penalty
        optical -= settings.lm_scale * language + settings.spelling_scale * speller_score
        text = "".join(self._as_written(letters, start, stop))
        return Token(text, start, stop, edge, spelled, False, optical, language, speller_score)

    def _as_written(self, letters: list[str], start: int, stop: int) -> list[str]:
        """Each letter in the variant that its first frame favours."""
        topology, scores = self._decoder.topology, self._scores[start:stop]
        if not topology.variants or " " in letters:
            return letters
        units = topology.units(letters)
        forms = [[u, *(v for v, plain in topology.variants if plain == u)] for u in units[1:-1]]
        found = max(map(len, forms)) > 1 and force_align(scores, topology.chain(units))
        if not found:
            return letters
        return [
            topology.alphabet[own[scores[frame, topology.first_state[own]].argmax()]]
            for own, frame in zip(forms, found.bounds[1:], strict=False)
        ]

    def _letters(self, last: int) -> list[str]:
        letters = []
        while last >= 0:
            unit, last = self.lattice.letters[last].item()
            letters.append(self._decoder.topology.alphabet[unit])
        return letters[::-1]
