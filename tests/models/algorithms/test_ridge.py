import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from models.algorithms import ridge
from models.algorithms.shared.contract import Training
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.numerics import ridge as solver
from models.pipeline import fit
from tests.models.features.frames import problem_of


def table(n_classes, rows=200, width=12):
    """Mostly zeros, but for a first column that lies far from zero."""
    random = np.random.default_rng(n_classes)
    X = random.normal(size=(rows, width)) * (random.random((rows, width)) < 0.3)
    X[:, 0] = 2000 + random.normal(size=rows)
    signal = X @ random.normal(size=width) + random.normal(size=rows)
    y = (np.argsort(np.argsort(signal)) * n_classes // rows).astype(np.int32) if n_classes else signal
    return X, y, random.uniform(0.2, 3, rows)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("most_factored", [0, 100])
@pytest.mark.parametrize("rows", [200, 8])
def test_the_model_is_scikit_learns(monkeypatch, n_classes, form, most_factored, rows):
    monkeypatch.setattr(solver, "_MOST_FACTORED", most_factored)
    X, y, weights = table(n_classes, rows)
    ours = ridge.fit(Training(form(X), y, n_classes, np.zeros(12, np.int32), weights), {"alpha": 3.0})
    theirs = (RidgeClassifier if n_classes else Ridge)(alpha=3.0, solver="svd").fit(X, y, weights)
    assert ours.converged
    np.testing.assert_allclose(ours.weights, np.atleast_2d(theirs.coef_), atol=1e-8)
    np.testing.assert_allclose(ours.intercepts, theirs.intercept_, rtol=1e-6)


def test_a_tiny_penalty_gives_least_squares_in_the_tables_own_units_despite_collinear_columns():
    X, y, _ = table(0, width=3)
    columns = {
        "a": X[:, 0],
        "b": X[:, 1],
        "c": X[:, 2],
        "side": np.where(np.arange(200) % 2, "l", "r").tolist(),
    }
    [plane] = fit(problem_of(columns, y, regression=True), Recipe("ridge", {"alpha": 1e-12})).inspect()[
        "hyperplanes"
    ]
    theirs = LinearRegression().fit(np.column_stack([X, np.arange(200) % 2]), y).coef_
    found = plane["weights"]
    assert [found["a"], found["b"], found["c"], found["side=l"] - found["side=r"]] == pytest.approx(theirs)
    assert "class" not in plane


def test_a_solver_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_FACTORED", 0)
    monkeypatch.setattr(solver, "_MOST_STEPS", 2)
    X, y, _ = table(0)
    model = fit(problem_of(X, y, regression=True), Recipe("ridge"))
    assert not model.converged and model.warnings()[0].code == "not_converged"


def test_products_too_large_to_square_are_refused():
    X, y, _ = table(0, width=2)
    with pytest.raises(InvalidInput, match="scale"):
        fit(problem_of(X * 1e80, y, regression=True), Recipe("ridge", scale="none", polynomial=2))
