"""The weights of the search's scores, and how much it prunes."""

import math
from dataclasses import asdict, dataclass

from hwr.support.errors import InputError


@dataclass(frozen=True)
class SearchSettings:
    lm_scale: float = 1.0
    """Weight of the n-gram and of spacing. Higher trusts the language more than the ink."""
    spelling_scale: float = 1.0
    """Weight of the character model that spells words outside the lexicon."""
    word_penalty: float = 0.0
    """Cost of each token. Higher gives fewer, longer words."""
    unknown_penalty: float = 0.0
    """Further cost of each spelled word. Higher keeps closer to the lexicon."""
    prior_scale: float = 0.5
    """κ in log p(s|x) − κ log p(s). Higher favours rare characters."""
    beam: float = 12.0
    """Hypotheses this far behind the best, in units of `lm_scale`, are dropped. Wider is slower."""
    max_active: int = 200
    """At most about this many hypotheses survive a frame, which bounds the time on poor ink."""
    second_scale: float = 0.0
    """Weight of the second language model, if there is one."""
    second_unknown_penalty: float = 0.0
    """Cost of each token that the second language model does not know."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value}")
            if value <= 0 and name in ("lm_scale", "beam", "max_active"):
                raise InputError(f"{name} must be positive, not {value}")
