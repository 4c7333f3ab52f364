"""What a few held-out lines say of a new model, and what they cannot say."""

import numpy as np

from hwr.server.finetuning_plan import Plan
from hwr.server.schema import Comparison
from hwr.support.arrays import Array

_RESAMPLES = 2_000
_SPREAD_OF_PAGES = 0.35
"""The standard deviation of the logarithm of a page's error rate, among the pages of one hand."""
_NINE_IN_TEN = 1.645


def compare(before: Array, after: Array, plan: Plan, training_lines: int) -> Comparison:
    """Both are int[lines, 2], with each line's wrong letters and its letters.

    The range is for a new page: rate · exp(±1.645 √(s² + σ² (1 + 1/pages))), where s is the spread
    of the logarithm of the rate when lines are drawn with replacement, and σ that among pages.
    """
    draws = np.random.default_rng(0).integers(len(after), size=(_RESAMPLES, len(after)))
    pages = sum(page.is_held_out for page in plan.pages)
    # With one more wrong letter, so that a few faultless lines do not promise a faultless page.
    logs = np.log(_rate(after[draws]) + 100 / after[:, 1].sum())
    reach = _NINE_IN_TEN * np.sqrt(logs.var() + _SPREAD_OF_PAGES**2 * (1 + 1 / max(pages, 1)))
    return Comparison(
        before=float(_rate(before)),
        after=float(_rate(after)),
        heldout_lines=len(after),
        heldout_pages=pages,
        training_lines=training_lines,
        earlier_model=plan.current,
        compared_with=plan.rival,
        low=float(_rate(after) * np.exp(-reach)),
        high=float(min(np.exp(np.median(logs) + reach), 100)),
        is_worse=bool(np.quantile(_rate(after[draws]) - _rate(before[draws]), 0.025) > 0),
    )


def _rate(counts: Array) -> Array:
    """From int[..., lines, 2], in percent."""
    return 100 * counts[..., 0].sum(axis=-1) / np.maximum(counts[..., 1].sum(axis=-1), 1)
