"""Handwriting recognition that needs no GPU."""

import importlib
from typing import Any

# Each public name is imported on first use, so that the command line starts at once.
_MODULES = {
    "AlignedPage": "hwr.aligning.aligner",
    "align": "hwr.aligning.aligner",
    "Hit": "hwr.indexing.hits",
    "Index": "hwr.indexing.index",
    "InputError": "hwr.errors",
    "Reading": "hwr.results",
    "RecognizedLine": "hwr.results",
    "RecognizedPage": "hwr.results",
    "Recognizer": "hwr.recognizer",
    "ScoreParts": "hwr.results",
    "TrainingResult": "hwr.training.recipe",
    "Transcription": "hwr.results",
    "Word": "hwr.results",
    "train": "hwr.training.recipe",
    "TuningResult": "hwr.training.retuning",
    "tune": "hwr.training.retuning",
    "Score": "hwr.scoring.report",
    "score": "hwr.scoring.report",
    "write_review_page": "hwr.reports.review",
    "write_score_page": "hwr.reports.errors",
    "write_search_page": "hwr.reports.hits",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hwr' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
