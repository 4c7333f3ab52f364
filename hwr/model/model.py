"""A model: one optical model, and any number of named languages to search its scores under."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hwr.decoder.confidence import DEFAULT_CALIBRATION
from hwr.decoder.settings import SearchSettings
from hwr.document.marks import MarkRules
from hwr.hmm.topology import Topology
from hwr.imaging.normalization import NORMALIZER
from hwr.language.model import LanguageModel
from hwr.model.card import Card
from hwr.model.emissions import Emissions

UNDETERMINED = "und"
"""ISO 639's code, for a language that nobody has named."""


@dataclass(frozen=True)
class OpticalModel:
    """The part of a model that looks at the ink."""

    topology: Topology
    emissions: Emissions
    normalizer: int = NORMALIZER
    """The version of the normalisation that it was trained with, and must be given."""


@dataclass(frozen=True)
class Language:
    """A language model, with the weights that suit it beside one optical model."""

    model: LanguageModel
    settings: SearchSettings
    calibration: tuple[float, ...] = DEFAULT_CALIBRATION


@dataclass(frozen=True)
class Model:
    optical: OpticalModel
    languages: Mapping[str, Language]
    """By code. Those of a file are loaded when they are first looked up."""
    marks: MarkRules = field(default_factory=MarkRules)
    card: Card = field(default_factory=Card)

    @property
    def first_language(self) -> Language:
        return next(iter(self.languages.values()))
