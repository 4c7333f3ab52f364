"""What every stage of one training run shares."""

from dataclasses import dataclass
from typing import Literal, get_args

from hwr.support.errors import InputError
from hwr.training.checkpoints import Checkpoints
from hwr.training.samples import Samples

Features = Literal["gmm", "poly1", "poly2", "poly3", "conv"]
Normalization = Literal["whiten", "standardize", "none"]
Solver = Literal["minibatch", "lbfgs"]
Device = Literal["cpu", "cuda"]


@dataclass(frozen=True)
class Options:
    """The choices that decide the optical model. `hwr.train` explains them."""

    features: Features
    epochs: int | None = None
    normalization: Normalization = "whiten"
    solver: Solver = "minibatch"
    device: Device = "cpu"
    seed: int = 0

    def __post_init__(self) -> None:
        kinds = {"features": Features, "device": Device}
        for name, kind in (kinds | {"normalization": Normalization, "solver": Solver}).items():
            if getattr(self, name) not in get_args(kind):
                choices = ", ".join(get_args(kind))
                raise InputError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"epochs must be at least 1, not {self.epochs}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed must lie between 0 and {2**32 - 1}, not {self.seed}")


@dataclass(frozen=True)
class Job:
    samples: Samples
    options: Options
    checkpoints: Checkpoints
    jobs: int | None = None
