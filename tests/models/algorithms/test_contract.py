"""What every registered algorithm does, seen through the pipeline."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numba.core import event

from models.algorithms import ALGORITHMS
from models.algorithms.shared.params import resolve
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import Fitted, decision_rule, fit, prepare
from service.store.blobs import artifacts
from tests.models.export.runtime import assert_agrees
from tests.models.features.frames import frame_of, frame_of_numbers, mixed_problem, problem_of, wide_table

every_algorithm = pytest.mark.parametrize("name", ALGORITHMS)
every_regressor = pytest.mark.parametrize(
    "name", [name for name in ALGORITHMS if ALGORITHMS[name].regression]
)
two_and_three_classes = pytest.mark.parametrize("classes", [2, 3])


def answers(fitted, frame):
    """All that a model can say, as lists with an entry per row."""
    prediction = fitted.predict(frame, include=sorted(fitted.offers - {"transform"}))
    found = {"predictions": prediction.predictions, "probabilities": prediction.probabilities}
    if "transform" in fitted.offers:
        found["coordinates"] = fitted.transform(frame)[1]
    return {
        key: value.tolist() if isinstance(value, np.ndarray) else value
        for key, value in (found | prediction.extras).items()
        if value is not None
    }


def assert_plain(value, arrays=False):
    """Built of JSON's own Python types, with finite numbers; or, in a state, of tuples and arrays too."""
    if type(value) is dict:
        assert all(type(key) is str for key in value)
        value = list(value.values())
    if type(value) is list or (arrays and type(value) is tuple):
        for item in value:
            assert_plain(item, arrays)
    elif arrays:
        assert type(value).__module__ in ("builtins", "numpy") and getattr(value, "dtype", None) != "O"
    else:
        assert value is None or type(value) in (str, int, float, bool), type(value)
        json.dumps(value, allow_nan=False)


def stored_and_loaded(fitted, folder):
    state = fitted.to_state()
    assert_plain(state, arrays=True)
    with (folder / "model").open("wb") as file:
        artifacts.dump(state, file)
    return Fitted.from_state(artifacts.load(folder / "model"))


def blobs(rows=40, width=3, classes=2, apart=8.0):
    y = np.arange(rows) % classes
    X = np.random.default_rng(1).normal(size=(rows, width))
    X[np.arange(rows), y] += apart
    return X, y


@every_algorithm
def test_declared_defaults_and_search_values_are_allowed(name):
    algorithm = ALGORITHMS[name]
    assert algorithm.summary and resolve(algorithm.params, {})
    for param in algorithm.params:
        assert param.help
        assert [param.check(value) for value in (param.default, *param.search)] == [
            param.default,
            *param.search,
        ]


@every_algorithm
@two_and_three_classes
def test_answers_have_the_promised_shapes(name, classes):
    problem, algorithm = mixed_problem(classes=classes), ALGORITHMS[name]
    fitted = fit(problem, Recipe(name))
    prediction = fitted.predict(problem.frame, include=fitted.offers & {"scores", "distances"})
    assert isinstance(fitted.model, algorithm.model_type) and fitted.cost_per_row > 0
    assert prediction.predictions.dtype == np.int32
    assert np.mean(prediction.predictions == problem.target) > 0.75
    assert fitted.has_probabilities == algorithm.probabilistic == (prediction.probabilities is not None)
    if algorithm.probabilistic:
        assert prediction.probabilities.shape == (90, classes) and prediction.probabilities.min() >= 0
        np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1)
        chosen = prediction.probabilities[np.arange(90), prediction.predictions]
        np.testing.assert_array_equal(chosen, prediction.probabilities.max(axis=1))
    for values in prediction.extras.values():
        assert values.shape == ((90,) if classes == 2 else (90, classes))
    assert fitted.converged or fitted.warnings()


@every_algorithm
def test_a_models_recorded_parameters_give_the_same_model_again(name):
    problem = mixed_problem()
    fitted = fit(problem, Recipe(name))
    assert_plain(fitted.params)
    stated = {key: value for key, value in fitted.params.items() if value is not None}
    assert answers(fit(problem, Recipe(name, stated)), problem.frame) == answers(fitted, problem.frame)


@every_algorithm
@pytest.mark.parametrize("positive", ["a", "b"])
def test_scores_speak_for_the_positive_class(name, positive):
    problem = mixed_problem()
    fitted = fit(problem, Recipe(name, positive=positive))
    prediction = fitted.predict(problem.frame, include=fitted.offers & {"scores", "distances"})
    assert fitted.positive == positive and np.mean(prediction.predictions == problem.target) > 0.75
    for values in prediction.extras.values():
        np.testing.assert_array_equal(values >= 0, prediction.predictions == problem.classes.index(positive))


@every_algorithm
@two_and_three_classes
@pytest.mark.parametrize("rows", [300, pytest.param(20_000, marks=pytest.mark.slow)])
def test_the_model_is_the_same_on_one_thread_and_on_two(name, classes, rows, monkeypatch):
    problem = problem_of(*blobs(rows, 30, classes, apart=3.0))
    results = []
    for threads in ("1", "2", "2"):
        monkeypatch.setenv("CLASSIFYD_THREADS", threads)
        fitted = fit(problem, Recipe(name))
        results.append((fitted.inspect(), answers(fitted, problem.frame.take(slice(100)))))
    assert results[0] == results[1] == results[2]


@every_algorithm
@two_and_three_classes
@pytest.mark.parametrize("options", [{}, {"polynomial": 2, "pca": 4}], ids=["plain", "mapped"])
def test_a_rows_answer_does_not_depend_on_its_batch(name, classes, options):
    fitted = fit(mixed_problem(classes=classes), Recipe(name, **options))
    frame = mixed_problem(301, classes, seed=1).frame
    together = answers(fitted, frame)
    for rows in (slice(0, 1), slice(17, 18), slice(300, 301), slice(3, 10), slice(50, 180), slice(0, 0)):
        assert answers(fitted, frame.take(rows)) == {key: values[rows] for key, values in together.items()}


@every_algorithm
@two_and_three_classes
def test_a_stored_model_answers_the_same_and_compiles_nothing(name, classes, tmp_path):
    problem = mixed_problem(classes=classes)
    fitted = fit(problem, Recipe(name))
    expected = answers(fitted, problem.frame), fitted.inspect(), fitted.warnings(), fitted.converged
    with event.install_recorder("numba:compiler_lock") as compiler:
        loaded = stored_and_loaded(fitted, tmp_path)
        assert (
            answers(loaded, problem.frame),
            loaded.inspect(),
            loaded.warnings(),
            loaded.converged,
        ) == expected
        answers(loaded, problem.frame.take(slice(1)))
    assert not compiler.buffer


@every_algorithm
def test_a_fit_leaves_its_rows_alone(name):
    X, y = blobs(classes=3)
    problem, recipe = problem_of(X.copy(), y, np.linspace(1, 2, len(y))), Recipe(name, scale="none")
    answers(fit(problem, recipe), problem.frame)
    np.testing.assert_array_equal(problem.frame.numbers, X)
    np.testing.assert_array_equal(problem.target, y)
    np.testing.assert_array_equal(problem.weights, np.linspace(1, 2, len(y)))
    params = resolve(ALGORITHMS[name].params, {})
    prepared = prepare(problem, recipe, ALGORITHMS[name].encoding(params), decision_rule(problem, recipe))
    assert np.shares_memory(prepared.training.X, problem.frame.numbers)


@every_algorithm
@two_and_three_classes
def test_inspect_and_explanations_are_strict_json_in_the_tables_names(name, classes):
    problem = mixed_problem(classes=classes)
    fitted = fit(problem, Recipe(name))
    found = answers(fitted, problem.frame)
    assert_plain(fitted.inspect())
    assert_plain(found)
    assert len(found["explanations"]) == len(problem)
    assert fitted.reveals_rows(["explanations"]) == ('"row"' in json.dumps(found["explanations"]))
    assert fitted.reveals_rows(["explanations"]) or "height" in json.dumps(found["explanations"])


@every_algorithm
@two_and_three_classes
def test_a_text_model_answers_alike_in_any_batch_and_after_storage(name, classes, tmp_path):
    frame = wide_table(0, 120)
    fitted = fit(problem_of(frame, np.arange(120) % classes), Recipe(name))
    assert fitted.encoder.sparse == ALGORITHMS[name].takes_sparse(fitted.params)
    later = wide_table(1, 20)
    together, loaded = answers(fitted, later), stored_and_loaded(fitted, tmp_path)
    assert_plain([together, fitted.inspect()])
    for rows in (slice(0, 20), slice(7, 8), slice(0, 0)):
        assert answers(loaded, later.take(rows)) == {key: values[rows] for key, values in together.items()}


DEGENERATE = {
    "huge offset": lambda X, y: (X + 1e12, y),
    "huge scale": lambda X, y: (X * 1e60, y),
    "tiny scale": lambda X, y: (X * 1e-60, y),
    "mixed scales": lambda X, y: (X * [1e-9, 1e9, 1], y),
    "duplicate rows": lambda X, y: (np.tile(X[:6], (8, 1)), np.tile(y[:6], 8)),
    "constant column": lambda X, y: (np.column_stack([X, np.full(len(X), 0.1)]), y),
    "empty column": lambda X, y: (np.column_stack([X, np.full(len(X), np.nan)]), y),
    "collinear columns": lambda X, y: (np.column_stack([X, X, 2 * X[:, 0] + 1]), y),
    "more columns than rows": lambda X, y: (X[:12] @ np.random.default_rng(0).normal(size=(3, 60)), y[:12]),
    "a class with one row": lambda X, y: (np.vstack([X, [-9, -9, -9]]), np.append(y, 7)),
    "a row per class": lambda X, y: (X[: y.max() + 1], y[: y.max() + 1]),
}


@every_algorithm
@two_and_three_classes
@pytest.mark.parametrize("kind", DEGENERATE)
def test_awkward_but_separable_tables_are_learned(name, classes, kind):
    problem = problem_of(*DEGENERATE[kind](*blobs(classes=classes)))
    fitted = fit(problem, Recipe(name, {"k": 1} if name == "knn" else {}))
    found = answers(fitted, problem.frame)
    assert np.mean(found["predictions"] == problem.target) >= 0.95
    assert_plain([found, fitted.inspect()])


@every_algorithm
@pytest.mark.parametrize("kind", ["huge offset", "huge scale", "tiny scale", "mixed scales"])
def test_awkward_tables_left_unscaled_give_finite_answers(name, kind):
    problem = problem_of(*DEGENERATE[kind](*blobs(apart=2.0)))
    fitted = fit(problem, Recipe(name, scale="none"))
    assert_plain([answers(fitted, problem.frame), fitted.inspect()])
    assert fitted.converged or fitted.warnings()


@every_algorithm
@two_and_three_classes
@pytest.mark.parametrize("cell", [3.0, "same"])
def test_a_table_that_tells_nothing_gives_all_rows_one_answer(name, classes, cell):
    problem = problem_of({"x": [cell] * 12}, np.arange(12) % classes)
    fitted = fit(problem, Recipe(name))
    found = answers(fitted, problem.frame)
    assert len(set(found["predictions"])) == 1
    assert_plain([found, fitted.inspect()])


@every_algorithm
@pytest.mark.parametrize("scale", ["standard", "none"])
@pytest.mark.parametrize("size", [1e99, 1e160, 1.7e308])
def test_an_extreme_row_gets_a_finite_answer_or_a_refusal_that_names_it(name, scale, size):
    fitted = fit(problem_of(*blobs(classes=3)), Recipe(name, scale=scale))
    try:
        assert_plain(answers(fitted, frame_of_numbers(np.array([[0, 0, 0], [size, -size, size]]))))
    except InvalidInput as refusal:
        assert refusal.row == 1


@every_algorithm
def test_cells_that_training_never_saw_are_answered(name):
    columns = {"x": [0, 1, 2, 3, 7, 8, 9, 10], "gapless": [1, 2] * 4, "c": ["p", "q"] * 4}
    fitted = fit(problem_of(columns, list("aaaabbbb")), Recipe(name, {"k": 1} if name == "knn" else {}))
    frame = frame_of({"x": [0, 10], "gapless": [None, None], "c": ["new", None]})
    found = answers(fitted, frame)
    assert found["predictions"] == [0, 1]
    assert_plain(found)
    assert [warning.code for warning in fitted.predict(frame).warnings] == ["unseen_category"]


@every_algorithm
def test_weights_of_one_change_nothing(name):
    problem = mixed_problem(classes=3)
    plain, weighted = (fit(replace(problem, weights=each), Recipe(name)) for each in (None, np.ones(90)))
    np.testing.assert_array_equal(plain.predict(problem.frame)[0], weighted.predict(problem.frame)[0])


@every_algorithm
@pytest.mark.parametrize("heavy", [0, 1])
def test_a_heavy_class_wins_the_rows_in_dispute(name, heavy):
    X, y = np.repeat(np.arange(30.0), 2)[:, None], np.arange(60) % 2
    by_class = fit(problem_of(X, y), Recipe(name, class_weight={str(heavy): 20}))
    by_row = fit(problem_of(X, y, np.where(y == heavy, 20.0, 1.0)), Recipe(name))
    frame = frame_of_numbers(X)
    assert np.mean(by_class.predict(frame).predictions == heavy) > 0.9
    assert answers(by_class, frame) == answers(by_row, frame)


@every_regressor
def test_regression_predicts_values_and_survives_storage(name, tmp_path):
    frame = mixed_problem().frame
    problem = problem_of(frame, frame.numbers[:, 0] / 2, regression=True)
    fitted = fit(problem, Recipe(name))
    found = answers(fitted, frame)
    assert np.corrcoef(found["predictions"], problem.target)[0, 1] > 0.9
    assert "probabilities" not in found and not fitted.has_probabilities
    assert_plain([found, fitted.inspect()])
    assert answers(stored_and_loaded(fitted, tmp_path), frame) == found


@every_algorithm
@two_and_three_classes
def test_the_export_agrees_or_is_refused_by_name(name, classes):
    fitted = fit(mixed_problem(classes=classes), Recipe(name))
    try:
        assert_agrees(fitted, mixed_problem(classes=classes, seed=1).frame)
    except InvalidInput as refusal:
        assert str(refusal).startswith(f"{name} cannot be exported")
