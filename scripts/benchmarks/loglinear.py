"""Speed of log-linear training, on frames[N, d] with state labels[N]. Times are wall-clock."""

import time
import warnings
from functools import partial
from unittest.mock import patch

import numpy as np

from hwr.features.polynomial import expand, expanded_size
from hwr.loglinear import minibatch
from hwr.loglinear.fitting import fit
from hwr.loglinear.model import LogLinear
from hwr.support.arrays import Array

quadratic = partial(expand, degree=2)


def training_pass(frames: Array, labels: Array, count: int) -> dict[str, float]:
    """Compare a whitened degree-2 minibatch pass with a large float32 matrix product.

    Only the scores' and the gradient's products count as work: 4 · features · classes operations a
    frame. Shuffling, expansion, softmax, whitening and Adam are all overhead. The gradient is
    exact, since a sampled one would be credited with operations that it skips. The frames are
    repeated up to `count`, which sets the size of the batches.
    """
    rows = np.arange(count) % len(frames)
    frames, labels = frames[rows], labels[rows]
    classes = int(labels.max()) + 1
    ends: list[float] = []
    with patch.object(minibatch, "QUANTUM", 0.0):
        fit(
            frames,
            labels,
            classes,
            expand=quadratic,
            passes=2,
            on_pass=lambda *_: ends.append(time.perf_counter()),
        )
    seconds = float(np.diff(ends).min())
    rate = 4 * expanded_size(frames.shape[1], 2) * classes * len(frames) / seconds / 1e9
    machine = _matrix_rate()
    return {
        "frames": len(frames),
        "pass_seconds": seconds,
        "pass_gflops": rate,
        "machine_gflops": machine,
        "share_of_machine": rate / machine,
    }


def time_to_loss(
    frames: Array, labels: Array, count: int = 100_000, iterations: int = 25
) -> dict[str, float]:
    """Time scikit-learn's LogisticRegression, and then ourselves to the training loss it reached.

    It runs L-BFGS without a penalty on standardised float32 degree-2 features, which it is given
    for free. Our time includes expansion and whitening, and takes the fewest passes that suffice.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    frames, labels = _sample(frames, labels, count)
    states, labels = np.unique(labels, return_inverse=True)
    features = quadratic(frames)
    standardized = StandardScaler().fit_transform(features)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = LogisticRegression(C=np.inf, max_iter=iterations).fit(standardized, labels)
    peer_seconds = time.perf_counter() - start
    target = _loss(LogLinear(peer.coef_.T, peer.intercept_), standardized, labels)

    train = partial(fit, classes=len(states), expand=quadratic)
    train(frames[:100], labels[:100], passes=1)  # compile
    for passes in range(1, 6):
        start = time.perf_counter()
        model = train(frames, labels, passes=passes).model
        seconds = time.perf_counter() - start
        if (loss := _loss(model, features, labels)) <= target:
            break
    return {
        "frames": len(frames),
        "sklearn_iterations": int(peer.n_iter_[0]),
        "sklearn_seconds": peer_seconds,
        "sklearn_loss": target,
        "passes": passes,
        "seconds": seconds,
        "loss": loss,
        "speedup": peer_seconds / seconds if loss <= target else np.nan,
    }


def _matrix_rate(size: int = 3072) -> float:
    """The best of five products on all cores, in GFLOP/s."""
    a, b, product = np.random.default_rng(0).random((3, size, size), np.float32)
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        np.matmul(a, b, out=product)
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds) / 1e9


def _loss(model: LogLinear, features: Array, labels: Array) -> float:
    log_posteriors = model.log_posteriors(features)[np.arange(len(labels)), labels]
    return -float(log_posteriors.mean(dtype=np.float64))


def _sample(frames: Array, labels: Array, count: int) -> tuple[Array, Array]:
    rows = np.random.default_rng(0).permutation(len(frames))[:count]
    return frames[rows], labels[rows]
