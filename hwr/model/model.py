"""A model: one optical model, and any number of named languages to search its scores under."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from hwr.decoder.calibration import DEFAULT_CALIBRATION
from hwr.decoder.settings import SearchSettings
from hwr.document.marks import MarkRules
from hwr.hmm.topology import Topology
from hwr.imaging.normalization import NORMALIZER
from hwr.imaging.scaling import LineStyle
from hwr.language.model import LanguageModel
from hwr.language.ngram import NgramModel
from hwr.language.profiles import likelihoods
from hwr.model.card import Card
from hwr.model.ctc import CtcEmissions
from hwr.model.emissions import Emissions
from hwr.support.errors import InputError

UNDETERMINED = "und"
"""ISO 639's code, for a language that nobody has named."""
AUTO = "auto"


@dataclass(frozen=True)
class OpticalModel:
    """The part of a model that looks at the ink."""

    topology: Topology
    emissions: Emissions
    normalizer: int = NORMALIZER
    """The version of the normalisation that it was trained with, and must be given."""

    @property
    def style(self) -> LineStyle | None:
        """How an added model wants its lines, in place of that normalisation."""
        return self.emissions.style if isinstance(self.emissions, CtcEmissions) else None


@dataclass(frozen=True)
class Language:
    """A language model, with the weights that suit it beside one optical model."""

    model: LanguageModel
    settings: SearchSettings
    calibration: tuple[float, ...] = DEFAULT_CALIBRATION


Change = Callable[[Language], Language]


class LazyLanguages(Mapping[str, Language]):
    """Each is made when it is first looked up."""

    def __init__(self, codes: Iterable[str], make: Callable[[str], Language]) -> None:
        self._made: dict[str, Language | None] = dict.fromkeys(codes)
        self._make = make

    def __getitem__(self, code: str) -> Language:
        language = self._made[code] = self._made[code] or self._make(code)
        return language

    def __contains__(self, code: object) -> bool:
        return code in self._made

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


@dataclass(frozen=True)
class Model:
    optical: OpticalModel
    languages: Mapping[str, Language]
    """By ISO 639-1 code."""
    marks: MarkRules = field(default_factory=MarkRules)
    card: Card = field(default_factory=Card)
    profiles: Mapping[str, NgramModel] = field(default_factory=dict)
    """What tells its languages apart, if it has several."""

    @property
    def first_language(self) -> Language:
        return next(iter(self.languages.values()))

    def with_languages(self, codes: Iterable[str], change: Change | None = None) -> "Model":
        languages = LazyLanguages(codes, partial(_changed, self.languages, change))
        profiles = {code: profile for code, profile in self.profiles.items() if code in languages}
        return replace(self, languages=languages, profiles=profiles)

    def in_language(self, code: str) -> "Model":
        """What `--language` asks for. A model of one unnamed language takes any name."""
        if code == AUTO or list(self.languages) == [UNDETERMINED]:
            return self
        if code not in self.languages:
            raise InputError(f"--language {code}: the model has only {', '.join(self.languages)}")
        return self.with_languages([code])

    def language_of(self, text: str) -> str:
        """The code of the language that a transcript is most like."""
        return next(iter(likelihoods(self.profiles, text) or self.languages))


def _changed(languages: Mapping[str, Language], change: Change | None, code: str) -> Language:
    return change(languages[code]) if change else languages[code]
