import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris, make_circles
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import hwr.loglinear
from hwr.loglinear import LogLinearClassifier
from hwr.support.errors import InputError


@pytest.mark.parametrize("solver", ["lbfgs", "minibatch"])
def test_predicts_named_classes(solver):
    iris = load_iris()
    names = iris.target_names[iris.target]
    classifier = LogLinearClassifier(solver=solver).fit(iris.data.tolist(), list(names))
    probabilities = classifier.predict_proba(iris.data)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (classifier.classes_[probabilities.argmax(1)] == classifier.predict(iris.data)).all()
    assert classifier.score(iris.data, names) > 0.95
    restored = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(restored.predict_proba(iris.data), probabilities)


def test_works_in_a_pipeline_under_grid_search():
    x, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    pipeline = make_pipeline(PCA(), LogLinearClassifier())
    grid = {"loglinearclassifier__degree": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(x, y)
    assert is_classifier(pipeline)
    assert search.best_params_ == {"loglinearclassifier__degree": 2}
    assert search.best_score_ > 0.99


def test_a_clone_keeps_the_parameters_and_not_the_model():
    copy = clone(LogLinearClassifier(l2=0.5).fit([[0], [1]], [0, 1]))
    assert repr(copy) == "LogLinearClassifier(l2=0.5)"
    with pytest.raises(InputError, match="not fitted"):
        copy.predict([[0]])


def test_every_start_reaches_the_same_optimum():
    x, y = load_iris(return_X_y=True)
    zero, random, grown = (
        LogLinearClassifier(degree=2, l2=0.01, initial=initial).fit(x, y)
        for initial in ("zero", "random", "lower-degree")
    )
    assert zero.loss_curve_[0] == pytest.approx(np.log(3))
    assert random.loss_curve_[0] > np.log(3)
    assert grown.n_passes_ == len(grown.loss_curve_) > zero.n_passes_
    for other in (random, grown):
        assert other.loss_curve_[-1] == pytest.approx(zero.loss_curve_[-1], rel=1e-3)


def test_warns_when_the_passes_run_out(caplog):
    assert LogLinearClassifier(max_passes=3).fit(*load_iris(return_X_y=True)).n_passes_ == 3
    assert "not converged" in caplog.text


@pytest.mark.parametrize(
    ("options", "x", "y", "message"),
    [
        ({}, [[0], [np.nan]], [0, 1], "NaN"),
        ({}, [0, 1], [0, 1], "examples by features"),
        ({}, [[0], [1]], [0.5, 1], "continuous"),
        ({}, [[0], [1]], [1, 1], "one class"),
        ({}, [[0], [1]], [0, 1, 1], "2 classes"),
        ({"degree": 0}, [[0], [1]], [0, 1], "degree"),
        ({"solver": "saga"}, [[0], [1]], [0, 1], "minibatch, lbfgs"),
        ({"initial": "ones"}, [[0], [1]], [0, 1], "lower-degree"),
    ],
)
def test_bad_input_is_named(options, x, y, message):
    with pytest.raises(InputError, match=message):
        LogLinearClassifier(**options).fit(x, y)


def test_every_public_name_loads():
    names = hwr.loglinear.__all__
    assert [getattr(hwr.loglinear, name).__name__ for name in names] == names


def test_whitening_separates_usps_in_about_the_papers_21_passes(shared_data):
    usps = np.load(shared_data / "usps" / "usps.npz")
    x, y = usps["train_x"], usps["train_y"]
    assert LogLinearClassifier(l2=0, max_passes=25).fit(x, y).score(x, y) == 1
    assert LogLinearClassifier(l2=0, max_passes=25, normalization="none").fit(x, y).score(x, y) < 1
