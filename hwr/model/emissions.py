"""The ways to get from a normalised line to state scores, float32[frames, states]."""

from dataclasses import dataclass

import numpy as np

from hwr.features import windows
from hwr.features.convolution import ConvolutionalMap
from hwr.features.polynomial import expand
from hwr.features.windows import WindowPca
from hwr.hmm.mixtures import Mixtures
from hwr.loglinear.model import LogLinear
from hwr.model.ctc import CtcEmissions
from hwr.support.arrays import Array


@dataclass(frozen=True)
class PolynomialMap:
    pca: WindowPca
    degree: int

    columns_per_frame = windows.COLUMNS_PER_FRAME

    def __call__(self, ink: Array) -> Array:
        return expand(self.pca(ink), self.degree)


@dataclass(frozen=True)
class GaussianEmissions:
    """log p(x|s)."""

    pca: WindowPca
    mixtures: Mixtures

    name = "gmm"
    columns_per_frame = windows.COLUMNS_PER_FRAME

    def scores(self, ink: Array, prior_scale: float = 0.0) -> Array:
        return self.mixtures.log_likelihoods(self.pca(ink))

    def without_prior(self, scores: Array, prior_scale: float) -> Array:
        return scores

    for_alignment = without_prior


@dataclass(frozen=True)
class HybridEmissions:
    """log p(s|x) − κ log p(s), which for κ = 1 is log p(x|s) but for a term in x alone."""

    features: PolynomialMap | ConvolutionalMap
    classifier: LogLinear
    log_prior: Array

    @property
    def name(self) -> str:
        return f"poly{self.features.degree}" if isinstance(self.features, PolynomialMap) else "conv"

    @property
    def columns_per_frame(self) -> int:
        return self.features.columns_per_frame

    def scores(self, ink: Array, prior_scale: float = 0.0) -> Array:
        return self.without_prior(self.classifier.log_posteriors(self.features(ink)), prior_scale)

    def without_prior(self, scores: Array, prior_scale: float) -> Array:
        """Each language has its own κ, and applies it to scores that were made with κ = 0."""
        return scores - np.float32(prior_scale) * self.log_prior if prior_scale else scores

    for_alignment = without_prior


Emissions = GaussianEmissions | HybridEmissions | CtcEmissions


def log_prior_from_counts(counts: Array) -> Array:
    """The floor keeps a state that was hardly seen from being favoured without bound."""
    return np.log(counts / counts.sum() + 0.01 / len(counts)).astype(np.float32)
