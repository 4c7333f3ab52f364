"""Log-linear models on any features: training, conditioning and maximum discrimination."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hwr.loglinear.classifier import LogLinearClassifier
    from hwr.loglinear.conditioning import diagnose
    from hwr.loglinear.discrimination import (
        maximize_bounded_discrimination,
        maximize_discrimination,
    )
    from hwr.loglinear.histories import Histories
    from hwr.loglinear.likelihood import maximize_likelihood

__all__ = [
    "Histories",
    "LogLinearClassifier",
    "diagnose",
    "maximize_bounded_discrimination",
    "maximize_discrimination",
    "maximize_likelihood",
]

# Imported on first use: decoding needs `model` alone, and must not wait for SciPy.
_MODULES = {
    "Histories": "histories",
    "LogLinearClassifier": "classifier",
    "diagnose": "conditioning",
    "maximize_bounded_discrimination": "discrimination",
    "maximize_discrimination": "discrimination",
    "maximize_likelihood": "likelihood",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
