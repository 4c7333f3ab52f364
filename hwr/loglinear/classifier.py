"""The log-linear model behind scikit-learn's conventions, without depending on scikit-learn."""

import inspect
import logging
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hwr.features.polynomial import expand
from hwr.loglinear.fitting import Solver, fit
from hwr.loglinear.model import LogLinear
from hwr.loglinear.normalization import Normalization
from hwr.loglinear.workers import split
from hwr.support.arrays import Array
from hwr.support.errors import InputError

log = logging.getLogger(__name__)

_DEFAULT_PASSES = {"lbfgs": 1000, "minibatch": 10}


class LogLinearClassifier:
    """Multinomial logistic regression, trained as in Wiesler and Ney (2011).

    l2: α of the penalty (α/2) ‖θ‖² on the mean loss, θ being the weights and biases on the
        normalised features. With scikit-learn's C and N examples, α = 1 / (C N).
    degree: of the polynomial features, which are made a block at a time and never stored.
    normalization: "whiten", "standardize" (mean and variance) or "none".
    solver: "lbfgs", or "minibatch" for large data.
    initial: "zero", "random" (±1), or "lower-degree" to grow the model a degree at a time.
    max_passes: through the data, for each degree trained; 1,000 for L-BFGS and 10 for minibatches.
    tol: L-BFGS stops when an iteration lowers the loss by less than this fraction.
    n_jobs: threads; all cores by default. The result does not depend on it.

    Fitting sets `classes_`, `coef_`[C, D] and `intercept_`[C] on raw features, `n_features_in_`,
    `loss_curve_` (the loss after each pass) and `n_passes_`.
    """

    def __init__(
        self,
        *,
        l2: float = 1e-4,
        degree: int = 1,
        normalization: Normalization = "whiten",
        solver: Solver = "lbfgs",
        initial: Literal["zero", "random", "lower-degree"] = "zero",
        max_passes: int | None = None,
        tol: float = 1e-5,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.l2 = l2
        self.degree = degree
        self.normalization = normalization
        self.solver = solver
        self.initial = initial
        self.max_passes = max_passes
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the classes y[N], of any sortable type, from X[N, d]."""
        inputs = _matrix(X)
        classes, labels = np.unique(_targets(y, len(inputs)), return_inverse=True)
        if len(classes) < 2:
            raise InputError("y holds only one class; at least two are needed")
        if not isinstance(self.degree, int | np.integer) or self.degree < 1:
            raise InputError(f"degree must be a whole number from 1 up, not {self.degree!r}")
        if self.initial not in ("zero", "random", "lower-degree"):
            raise InputError(f"initial must be zero, random or lower-degree, not {self.initial!r}")
        passes = _DEFAULT_PASSES.get(self.solver, 1) if self.max_passes is None else self.max_passes
        model: Any = "random" if self.initial == "random" else "zero"
        curve = []
        for degree in range(1 if self.initial == "lower-degree" else self.degree, self.degree + 1):
            model, losses = fit(
                inputs,
                labels,
                len(classes),
                passes=passes,
                expand=partial(expand, degree=degree) if degree > 1 else None,
                normalization=self.normalization,
                solver=self.solver,
                l2=self.l2,
                initial=model,
                tolerance=self.tol,
                seed=self.random_state,
                jobs=self.n_jobs if self.n_jobs and self.n_jobs > 0 else None,
            )
            curve += losses
        if self.solver == "lbfgs" and len(losses) == passes:
            log.warning("L-BFGS had not converged after %d passes; raise max_passes", passes)
        self.classes_, self.n_features_in_, self._degree = classes, inputs.shape[1], self.degree
        self.coef_, self.intercept_ = model.weights.T, model.bias
        self.loss_curve_, self.n_passes_ = curve, len(curve)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Return log p(c|x), [N, C], in the order of `classes_`."""
        if not hasattr(self, "coef_"):
            raise InputError("this LogLinearClassifier is not fitted yet; call fit first")
        inputs = _matrix(X)
        if inputs.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {inputs.shape[1]} features, but LogLinearClassifier is expecting "
                f"{self.n_features_in_} features as input"
            )
        model = LogLinear(self.coef_.T, self.intercept_)
        blocks = (inputs[rows] for rows in split(len(inputs), 2048))
        features = (expand(x, self._degree) if self._degree > 1 else x for x in blocks)
        return np.concatenate([model.log_posteriors(block) for block in features])

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return p(c|x), [N, C], in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable class of each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the fraction of rows classified correctly."""
        predicted = self.predict(X)
        return float(np.mean(predicted == _targets(y, len(predicted))))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"LogLinearClassifier has no parameter {', '.join(sorted(unknown))}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k].default]
        return f"{type(self).__name__}({', '.join(changed)})"

    _estimator_type = "classifier"  # read by scikit-learn before 1.6

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is installed."""
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())


def _matrix(X: ArrayLike) -> Array:
    if sparse.issparse(X):
        raise InputError("sparse input is not supported; pass X.toarray()")
    matrix = np.asarray(X)
    if matrix.dtype.kind == "c":
        raise InputError("Complex data not supported")
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"X must hold examples by features, and its shape is {matrix.shape}")
    matrix = matrix if matrix.dtype == np.float32 else matrix.astype(np.float64, copy=False)
    if not np.isfinite(matrix).all():
        raise InputError("X contains NaN or infinity")
    return matrix


def _targets(y: ArrayLike, count: int) -> Array:
    targets = np.asarray(y)
    if targets.shape not in ((count,), (count, 1)):
        raise InputError(f"y should be a 1d array of {count} classes, not of shape {targets.shape}")
    if (
        targets.dtype.kind == "f"
        and not (np.isfinite(targets) & (targets == targets.round())).all()
    ):
        raise InputError("y must hold classes, not continuous values, NaN or infinity")
    return targets.ravel()
