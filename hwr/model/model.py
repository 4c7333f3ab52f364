"""Everything that a trained recogniser consists of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hwr.decoder.confidence import DEFAULT_CALIBRATION
from hwr.decoder.settings import SearchSettings
from hwr.document.marks import MarkRules
from hwr.hmm.topology import Topology
from hwr.language.model import LanguageModel
from hwr.model.emissions import Emissions


@dataclass(frozen=True)
class Model:
    topology: Topology
    emissions: Emissions
    language: LanguageModel
    settings: SearchSettings
    calibration: tuple[float, ...] = DEFAULT_CALIBRATION
    marks: MarkRules = field(default_factory=MarkRules)
    about: Mapping[str, str] = field(default_factory=dict)
    """For people to read: what it was trained on, how well it did, and its terms."""
