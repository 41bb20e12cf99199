import pickle
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from models.algorithms import ALGORITHMS
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.pipeline import Fitted, fit
from service.operations.learning.plot_data import plot_data_of
from service.plots import regions, weights
from service.plots.drawing.render import render
from service.plots.kinds import KINDS, kinds_of
from tests.models.features.frames import frame_of, frame_of_numbers


def served(frame, y, classifier, **recipe):
    problem = Problem(frame, y.astype(np.int32), tuple(range(y.max() + 1)), np.arange(len(y)))
    fitted = fit(problem, Recipe(classifier, **recipe))
    return SimpleNamespace(
        fitted=fitted, plot_data=plot_data_of(problem, fitted, {}), record={"target": "y", "validation": None}
    )


def overlapping(rows=150, columns=2):
    y = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, columns)) + 1.5 * y[:, None], y


@pytest.mark.parametrize("shape", [(20_000, 5), (400, 1000)])
def test_what_is_kept_stays_small(shape):
    X, y = overlapping(*shape)
    assert len(pickle.dumps(served(frame_of_numbers(X), y, "knn").plot_data)) < 170_000


def test_no_free_text_is_kept():
    X, y = overlapping(40)
    features = (*frame_of_numbers(X).features, Feature("note", "text"), Feature("town", "category"))
    codes = np.column_stack([np.arange(40), y]).astype(np.int32)
    frame = Frame(features, X, codes, ([f"private note {row}" for row in range(40)], ["Oslo", "Lima"]))
    kept = served(frame, y, "lda").plot_data
    assert b"private" not in pickle.dumps(kept)
    sample = kept["sample"]
    assert [sample["levels"][1][code] for code in sample["codes"][:2, 1]] == ["Oslo", "Lima"]


def test_the_axes_are_those_of_scikit_learn():
    X, y = load_iris(return_X_y=True)
    projections = served(frame_of_numbers(X), y, "lda").plot_data["sample"]["projections"]
    for ours, theirs in zip(projections, (LinearDiscriminantAnalysis(), PCA(2)), strict=True):
        for axis, expected in zip(ours["coordinates"].T, theirs.fit_transform(X, y).T, strict=True):
            assert abs(np.corrcoef(axis, expected)[0, 1]) == pytest.approx(1)
        assert ours["explained"] == pytest.approx(theirs.explained_variance_ratio_)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(("classifier", "params"), [("linear-svm", {}), ("svm", {"kernel": "linear"})])
def test_regions_margins_and_support_vectors_are_those_of_scikit_learn(classifier, params, positive):
    X, y = overlapping()
    model = served(frame_of_numbers(X), y, classifier, params=params, scale="none", positive=positive)
    drawn, oracle = regions.over(model, "x1", "x0"), SVC(kernel="linear", tol=1e-8).fit(X, y)
    across, up = np.meshgrid(drawn["x"]["steps"], drawn["y"]["steps"])
    scores = oracle.decision_function(np.column_stack([up.ravel(), across.ravel()])).reshape(up.shape)
    assert np.abs(drawn["scores"] - (scores if positive else -scores)).max() < 0.02
    assert (drawn["answers"] == (scores > 0))[np.abs(scores) > 0.02].all()
    assert set(np.flatnonzero(drawn["support"])) == set(oracle.support_)


def test_the_default_axes_are_the_columns_that_tell_the_classes_apart():
    X, y = overlapping()
    noise = np.random.default_rng(1).normal(size=(150, 3))
    model = served(frame_of_numbers(np.column_stack([noise, np.ones(150), X])), y, "knn")
    choices = regions.choices(model)
    assert set(choices[:2]) == {"x4", "x5"} and "x3" not in choices


@pytest.mark.parametrize("classifier", ["lda", "logistic"])
def test_drawn_weights_do_not_depend_on_a_columns_unit(classifier):
    X, y = overlapping()
    grams, kilos = (
        weights.of_planes(served(frame_of_numbers(X * unit), y, classifier)) for unit in ([1000, 1], 1)
    )
    assert grams["names"] == kilos["names"]
    assert grams["values"] == pytest.approx(kilos["values"], rel=1e-4)


def test_drawn_weights_are_those_of_standardised_columns_whatever_the_sample():
    X, y = overlapping(3000)
    X[:, 1] = np.exp(2 * X[:, 1])  # whose spread a few rows decide
    drawn = weights.of_planes(served(frame_of_numbers(X), y, "logistic"))
    expected = LogisticRegression(tol=1e-10).fit(scale(X), y).coef_[0]
    by_name = dict(zip(drawn["names"], drawn["values"][0], strict=True))
    assert [by_name["x0"], by_name["x1"]] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("scaling", ["none", "minmax", "standard"])
def test_a_date_is_weighed_by_its_spread_under_any_scaling(scaling):
    X, y = overlapping()
    days = np.round(19_000 + 1000 * X[:, :1])
    frame = replace(frame_of_numbers(days * 86_400), features=(Feature("when", "date"),))
    model = served(frame, y, "lda", scale=scaling)
    drawn, name = weights.of_planes(model), "when (days since 1970)"
    per_day = model.fitted.inspect()["hyperplanes"][0]["weights"][name]
    assert drawn["values"][0, drawn["names"].index(name)] == pytest.approx(per_day * days.std())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("classifier", "params"), [*((name, {}) for name in ALGORITHMS), ("svm", {"kernel": "linear"})]
)
def test_every_model_that_describes_hyperplanes_has_its_weights_drawn(classifier, params, classes):
    X, _ = overlapping(30)
    model = served(frame_of_numbers(X), np.arange(30) % classes, classifier, params=params)
    assert weights.has_planes(model) == ("hyperplanes" in model.fitted.inspect())


def renamed(classifier):
    """A stored and loaded model, as if a new algorithm had made it."""
    X, y = overlapping()
    model = served(frame_of_numbers(X), y, classifier)
    model.fitted = replace(Fitted.from_state(model.fitted.to_state()), classifier="newcomer")
    return model


def test_a_tree_is_drawn_whichever_algorithm_grew_it():
    model = renamed("tree")
    assert KINDS["tree"].applies(model) and KINDS["importance"].applies(model)
    assert KINDS["tree"].content(model, {})["root"]["rows"] == 150


@pytest.mark.parametrize("classifier", ["perceptron", "logistic", "linear-svm", "svm"])
def test_a_loss_is_labelled_by_what_was_recorded(classifier):
    measure = KINDS["loss"].content(renamed(classifier), {})["measure"]
    assert measure == ("Mistakes in an epoch" if classifier == "perceptron" else "Objective")


@pytest.mark.parametrize("class_weight", [None, {"1": 3}])
def test_a_drawn_tree_calls_a_weighted_share_one(class_weight):
    X, y = overlapping()
    model = served(frame_of_numbers(X), y, "tree", params={"max_depth": 1}, class_weight=class_weight)
    drawn = render("tree", KINDS["tree"].content(model, {}), "svg").decode()
    assert ("% weighted, " in drawn, "% of " in drawn) == (bool(class_weight), not class_weight)


@pytest.mark.parametrize("classifier", ["logistic", "linear-svm"])
def test_the_weights_of_a_text_are_drawn_by_term(classifier):
    X, y = np.random.default_rng(0).normal(size=(90, 2)), np.arange(90) % 3
    notes = [f"{('refund', 'parcel', 'invoice')[label]} note{row}" for row, label in enumerate(y)]
    model = served(frame_of({"a": X[:, 0], "b": X[:, 1], "note": notes}, note="text"), y, classifier)
    drawn = weights.of_planes(model)
    assert [drawn["names"][best] for best in drawn["values"].argmax(axis=1)] == [
        "note:refund",
        "note:parcel",
        "note:invoice",
    ]
    assert "regions" in kinds_of(model) and regions.over(model, "a", "b")["answers"].ndim == 2


def test_long_names_that_differ_only_in_the_middle_are_drawn_apart():
    X, y = overlapping()
    names = [f"monthly_charges_of_the_{plan}_plan_in_the_last_year" for plan in ("basic", "extra")]
    model = served(frame_of(dict(zip(names, X.T, strict=True))), y, "tree")
    drawn = render("importance", KINDS["importance"].content(model, {}), "svg").decode()
    assert "basic" in drawn and "extra" in drawn
