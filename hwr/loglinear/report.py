"""A conditioning analysis as a table and a recommendation."""

import numpy as np

from hwr.loglinear.conditioning import Conditioning
from hwr.loglinear.normalization import Normalization

Diagnosis = dict[Normalization, Conditioning]

# Passes grow about as √κ, so a condition number within this factor of the best costs little.
_NEAR_ENOUGH = 4


def table(diagnosis: Diagnosis, classes: int, l2: float) -> str:
    """One column for each normalisation."""

    def column(each: Conditioning) -> dict[str, str]:
        return {
            "non-zero eigenvalues": f"{len(each.spectrum)}",
            "  largest": f"{each.spectrum[0]:.3g}",
            "  median": f"{np.median(each.spectrum):.3g}",
            "  smallest": f"{each.spectrum[-1]:.3g}",
            "condition number (eq. 9)": f"{each.condition_number:.3g}",
            "  Theorem 1, if uncorrelated": "{:.3g} to {:.3g}".format(*each.theorem_1),
            "  Theorem 2, corrected": "{:.3g} to {:.3g}".format(*each.theorem_2),
            f"  l2 {l2:g}, {classes} classes (eq. 18)": (
                f"{each.regularized_condition_number(classes, l2):.3g}"
            ),
            "largest correlation": f"{each.largest_correlation:.3f}",
        }

    columns = [{"normalisation": name, **column(each)} for name, each in diagnosis.items()]
    width = max(map(len, columns[0]))
    return "\n".join(
        label.ljust(width) + "".join(f"{each[label]:>22}" for each in columns)
        for label in columns[0]
    )


def recommendation(diagnosis: Diagnosis) -> str:
    """Name the simplest normalisation that is nearly as good as the best."""
    raw, standardized, whitened = (
        diagnosis[name].condition_number for name in ("none", "standardize", "whiten")
    )
    if raw <= _NEAR_ENOUGH * whitened:
        return f"Use the features as they are: their condition number is only {raw:.3g}."
    if standardized <= _NEAR_ENOUGH * whitened:
        return (
            f"Normalise mean and variance: the condition number falls from {raw:.3g} to "
            f"{standardized:.3g}, and whitening would add little."
        )
    return (
        f"Whiten the features: the condition number falls from {raw:.3g} to {whitened:.3g}. "
        f"They are correlated, so normalising mean and variance would leave {standardized:.3g}."
    )
