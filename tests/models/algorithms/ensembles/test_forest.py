import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import brier_score_loss, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from models.algorithms import forest
from tests.models.algorithms.ensembles.tables import coarse_table, fitted


@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_one_tree_on_all_rows_and_columns_is_scikit_learns(n_classes, gaps):
    training, limits = (
        coarse_table(n_classes, gaps=gaps, weighted=True),
        {"max_depth": 4, "min_samples_leaf": 9},
    )
    model = fitted("forest", training, trees=1, bootstrap=False, max_features=1, **limits)
    theirs = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(random_state=0, **limits)
    theirs.fit(training.X, training.y, training.weights)
    ours = model.predict(training.X)
    if n_classes:
        shares = np.bincount(training.y, training.weights) / training.weights.sum()
        expected = 0.995 * theirs.predict_proba(training.X) + 0.005 * shares
        np.testing.assert_allclose(ours.probabilities, expected, atol=1e-12)
    else:
        np.testing.assert_allclose(ours.values, theirs.predict(training.X), atol=1e-12)
    gains = np.bincount(model.binning.columns, model.gains, 5)
    np.testing.assert_allclose(gains / gains.sum(), theirs.feature_importances_, atol=1e-9)
    assert model.out_of_bag_rows == 0


@pytest.mark.parametrize(
    ("peer", "params"),
    [(RandomForestClassifier, {}), (ExtraTreesClassifier, {"splits": "random", "bootstrap": False})],
)
def test_it_is_as_accurate_as_scikit_learns(peer, params):
    training, later = coarse_table(2), coarse_table(2, 3000, seed=1)
    ours = fitted("forest", training, **params).predict(later.X).probabilities[:, 1]
    theirs = peer(random_state=0).fit(training.X, training.y).predict_proba(later.X)[:, 1]
    assert brier_score_loss(later.y, ours) == pytest.approx(brier_score_loss(later.y, theirs), rel=0.05)


def test_the_out_of_bag_score_foretells_that_on_new_rows():
    training, later = coarse_table(3, 1500), coarse_table(3, 3000, seed=1)
    model = fitted("forest", training)
    accuracy = np.mean(model.predict(later.X).probabilities.argmax(axis=1) == later.y)
    assert (model.out_of_bag_rows, model.out_of_bag_score) == (1500, pytest.approx(accuracy, abs=0.03))


def test_the_out_of_bag_score_of_a_regression_is_near_scikit_learns():
    training = coarse_table(0)
    model = fitted("forest", training, max_features=0.6)
    theirs = RandomForestRegressor(max_features=0.6, oob_score=True, random_state=0).fit(
        training.X, training.y
    )
    assert model.out_of_bag_score == pytest.approx(theirs.oob_score_, abs=0.03)
    assert r2_score(training.y, model.predict(training.X).values) > model.out_of_bag_score + 0.2


def test_a_long_table_makes_no_larger_trees(monkeypatch):
    monkeypatch.setattr(forest, "_MOST_DRAWS", 200)
    monkeypatch.setattr(forest, "_DRAWS_PER_LEAF_ROW", 20)
    trees = fitted("forest", coarse_table(2, 5000), trees=10).trees
    assert set(trees.covers[trees.roots[:-1]]) == {200} and np.diff(trees.roots).max() < 2 * 20
