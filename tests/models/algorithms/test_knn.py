import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from models.algorithms.knn import ALGORITHM as KNN
from models.algorithms.shared.params import resolve
from models.errors import InvalidInput
from tests.models.algorithms.refitting import (
    assert_same_outputs,
    check_leave_one_out,
    fitted,
    published,
    through_pipeline,
    training_of,
)
from tests.models.features.frames import frame_of, problem_of


def column(*values):
    return np.array(values, float)[:, None]


def labels(model, *values):
    return [model.classes[i] for i in model.predict(frame_of({"x": values})).predictions]


def test_a_huge_offset_blurs_no_distance():
    base = 1_700_000_000
    model = fitted(KNN, base + column(0, 5, 10, 15), list("abcd"), k=1)
    _, distances, targets = model.neighbors(base + column(1, 4, 8))
    assert targets.tolist() == [[0], [1], [2]]
    assert distances.tolist() == [[1], [1], [2]]


def test_exact_matches_take_all_the_weight():
    model = fitted(KNN, [4, 4.25, 4.5], ["red", "blue", "blue"], k=3, weights="distance")
    assert model.predict(column(4)).probabilities.tolist() == [[0, 1]]
    model = fitted(KNN, [4, 4, 4, 4.1], list("abbc"), k=4, weights="distance")
    assert model.predict(column(4)).probabilities.tolist() == [[1 / 3, 2 / 3, 0]]


def test_distance_weights_survive_distances_whose_inverse_overflows():
    model = fitted(KNN, [1e-310, 3e-310], list("ab"), k=2, weights="distance")
    np.testing.assert_allclose(model.predict(column(0)).probabilities, [[0.75, 0.25]])


@pytest.mark.parametrize(
    ("name", "ties", "winner"),
    [
        ("ant", "nearest", "ant"),
        ("wasp", "nearest", "wasp"),
        ("wasp", "first-class", "bee"),
        ("ant", "first-class", "ant"),
    ],
)
def test_a_tied_vote_follows_the_tie_rule(name, ties, winner):
    assert labels(through_pipeline(KNN, {"x": [1, 4]}, [name, "bee"], k=2, ties=ties), 2) == [winner]


def test_only_the_tied_classes_contest_a_tie():
    assert labels(through_pipeline(KNN, {"x": [1, 2, 3, 4, 5]}, list("acbbc")), 0) == ["c"]


def test_the_earlier_of_equally_distant_rows_wins():
    assert labels(through_pipeline(KNN, {"x": [3, 1]}, list("ab"), k=1), 2) == ["a"]
    assert labels(through_pipeline(KNN, {"x": [1, 3]}, list("ba"), k=1), 2) == ["b"]


def test_k_adapts_to_a_small_table_only_when_it_was_not_given():
    assert fitted(KNN, [1, 2, 3], list("aab")).k == 3
    assert fitted(KNN, range(8), list("aaaabbbb")).k == 5
    with pytest.raises(InvalidInput, match="here 3; got 5"):
        fitted(KNN, [1, 2, 3], list("aab"), k=5)


def test_parameters_that_do_not_apply_are_refused():
    with pytest.raises(InvalidInput, match="p does not apply"):
        fitted(KNN, [1, 2], list("ab"), p=3)
    with pytest.raises(InvalidInput, match="ties does not apply"):
        fitted(KNN, [1, 2], [1, 2], regression=True, ties="first-class")


@pytest.mark.parametrize("width", [3, 20])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    "measure",
    [{"metric": name} for name in ("euclidean", "manhattan", "chebyshev", "cosine", "mahalanobis")]
    + [{"metric": "minkowski", "p": p} for p in (1, 1.5, 2, 3)],
    ids=str,
)
def test_answers_agree_with_scikit_learn(measure, weights, width):
    random = np.random.default_rng(width)
    X, queries = np.split(random.normal(size=(550, width)) @ random.normal(size=(width, width)) + 2, [400])
    y, values = random.integers(0, 4, 400), random.normal(size=400)
    theirs = {"n_neighbors": 6, "weights": weights, "algorithm": "brute", **measure}
    if measure["metric"] == "mahalanobis":
        theirs["metric_params"] = {"VI": np.linalg.inv(np.cov(X.T))}
    oracle = KNeighborsClassifier(**theirs).fit(X, y)
    model = fitted(KNN, X, y, k=6, weights=weights, ties="first-class", **measure)
    positions, distances, _ = model.neighbors(queries)
    np.testing.assert_allclose((distances, positions), oracle.kneighbors(queries), rtol=1e-7)
    outputs = model.predict(queries)
    np.testing.assert_allclose(outputs.probabilities, oracle.predict_proba(queries), atol=1e-7)
    np.testing.assert_array_equal(outputs.labels, oracle.predict(queries))
    means = fitted(KNN, X, values, regression=True, k=6, weights=weights, **measure).predict(queries).values
    np.testing.assert_allclose(
        means, KNeighborsRegressor(**theirs).fit(X, values).predict(queries), atol=1e-7
    )


def test_hamming_counts_the_table_columns_that_differ():
    table = {"colour": ["red", "blue", "green"], "size": ["s", "s", "l"], "legs": [2, 4, 400]}
    model = through_pipeline(KNN, table, list("aab"), "standard", metric="hamming")
    asked = frame_of({"colour": ["red", "pink"], "size": ["s", "l"], "legs": [4, 400]})
    found = model.predict(asked, include=["neighbors"]).extras["neighbors"]
    assert [[(each["row"], each["distance"]) for each in row] for row in found] == [
        [(0, 1), (1, 1), (2, 3)],
        [(2, 1), (0, 3), (1, 3)],
    ]


def test_cosine_is_exact_for_parallel_orthogonal_and_empty_rows():
    X = [[0, 0, 7], [0, 0, 0], [3, 9, 0], [-1, -3, 0]]
    positions, distances, _ = fitted(KNN, X, list("aabb"), metric="cosine").neighbors(
        np.array([[1.0, 3, 0], [0, 0, 0]])
    )
    assert positions.tolist() == [[2, 0, 1, 3], [1, 0, 2, 3]]
    assert distances.tolist() == [[0, 1, 1, pytest.approx(2)], [0, 1, 1, 1]]


@pytest.mark.parametrize("shape", [(40, 3), (5, 30)], ids=["collinear", "wide"])
def test_mahalanobis_takes_the_pseudo_inverse_of_a_singular_covariance(shape):
    random = np.random.default_rng(0)
    X = random.normal(size=shape)
    X = np.column_stack([X, 5 * X[:, 0] - X[:, 1], np.full(len(X), 0.1)])
    queries = random.normal(size=(6, X.shape[1]))
    model = fitted(KNN, X, np.arange(len(X)) % 2, metric="mahalanobis")
    expected = cdist(queries, X, "mahalanobis", VI=np.linalg.pinv(np.cov(X.T), 1e-10))
    np.testing.assert_allclose(model.neighbors(queries)[1], np.sort(expected)[:, :5], rtol=1e-8)


def test_mahalanobis_ignores_the_units_and_offsets_of_columns():
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 2
    moved = X * [1e-170, 1, 1e12] + [0, 1e6, 0]
    found = [fitted(KNN, table, y, metric="mahalanobis").neighbors(table) for table in (X, moved)]
    np.testing.assert_allclose(*found, atol=1e-8)


def test_a_row_whose_whitening_overflows_still_has_neighbours():
    X = np.random.default_rng(0).normal(size=(9, 4)) * 1e-240
    positions, distances, _ = fitted(KNN, X, np.arange(9) % 2, metric="mahalanobis").neighbors(X[:1] + 1e99)
    assert positions.max() < 9
    assert np.isfinite(distances).all()


def test_row_weights_multiply_votes_and_values():
    weights = np.array([1.0, 1, 6])
    outputs = fitted(KNN, [1, 2, 3], list("aab"), weights).predict(column(0))
    assert (outputs.probabilities.tolist(), outputs.labels.tolist()) == ([[0.25, 0.75]], [1])
    assert fitted(KNN, [1, 2, 3], [0, 8, 4], weights, regression=True).predict(column(0)).values == [4]


def test_an_explanation_lists_the_neighbours_whose_weights_make_the_probability():
    model = through_pipeline(KNN, {"x": [9, 1, 2, 4]}, list("aabb"), k=3, weights="distance")
    answer = model.predict(frame_of({"x": [0]}), include=["explanations"])
    assert answer.extras["explanations"][0]["neighbors"] == [
        {"row": 1, "distance": 1, "label": "a", "weight": 4 / 7},
        {"row": 2, "distance": 2, "label": "b", "weight": 2 / 7},
        {"row": 3, "distance": 4, "label": "b", "weight": 1 / 7},
    ]
    assert answer.probabilities.tolist() == [[4 / 7, 3 / 7]]
    assert model.inspect()["class_rows"] == [{"class": "a", "rows": 2}, {"class": "b", "rows": 2}]


def test_the_published_optdigits_accuracies_hold():
    (X, y), (X_test, y_test) = published("optdigits_train", "digit"), published("optdigits_test", "digit")
    candidates = [resolve(KNN.params, {"k": k, "ties": "first-class"}) for k in range(1, 12)]
    trials = KNN.sweep(training_of(X, y), X_test, candidates)
    accuracies = [round(100 * np.mean(trial.outputs.labels == y_test), 2) for trial in trials]
    assert accuracies == [98.00, 97.38, 97.83, 97.61, 97.89, 97.77, 97.66, 97.66, 97.72, 97.55, 97.89]


@pytest.mark.parametrize("regression", [False, True])
def test_a_sweep_gives_each_candidate_its_own_fit(regression):
    random = np.random.default_rng(2)
    X, queries = np.split(random.integers(0, 4, (500, 5)).astype(float), [200])
    training = training_of(X, random.integers(0, 3, 200), random.uniform(1, 2, 200), regression)
    candidates = [
        resolve(KNN.params, {"k": k, "weights": weights, **measure})
        for k in (4, 30, None)
        for measure in (
            {},
            {"metric": "minkowski", "p": 3},
            {"metric": "minkowski", "p": 1},
            {"metric": "cosine"},
        )
        for weights in ("uniform", "distance")
    ]
    trials = list(KNN.sweep(training, queries, candidates))
    assert sorted(trial.candidate for trial in trials) == list(range(len(candidates)))
    for position, outputs, *_ in trials:
        assert_same_outputs(outputs, KNN.fit(training, candidates[position]).predict(queries), tolerance=0)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 2**30),
    values=st.sampled_from([3, 8, 10**6]),
    width=st.sampled_from([1, 2, 5]),
    scale=st.sampled_from(["standard", "standard", "minmax", "none"]),
    metric=st.sampled_from(["euclidean", "manhattan", "chebyshev", "hamming", "cosine"]),
    voting=st.sampled_from([{}, {"weights": "distance"}, {"ties": "first-class"}]),
)
def test_leave_one_out_equals_refitting_even_among_ties(seed, values, width, scale, metric, voting):
    random, rows = np.random.default_rng(seed), 24
    table = {f"x{j}": random.integers(0, values, rows) / 10 for j in range(width)}
    if seed % 2:
        table = {"colour": random.choice(["red", "green", "blue"], rows).tolist(), **table}
    weights = random.integers(1, 3, rows).astype(float) if seed % 3 == 0 else None
    regression = seed % 5 == 0 and "ties" not in voting
    problem = problem_of(table, random.permutation(rows) % 3, weights, regression)
    check_leave_one_out(KNN, problem, scale, [{"k": k, "metric": metric, **voting} for k in (1, 2, 4)])


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_leave_one_out_needs_no_refit_where_nothing_ties(scale):
    random = np.random.default_rng(0)
    problem = problem_of(random.standard_t(2, (70, 6)), random.integers(0, 3, 70))
    assert (
        check_leave_one_out(KNN, problem, scale, [{"k": 1}, {"k": 4}, {"k": 69, "weights": "distance"}]) == 1
    )


def test_leave_one_out_has_one_row_fewer_to_choose_from():
    training = training_of([0, 1, 5, 6], list("aabb"))
    left_out = KNN.leave_one_out(training, None, [resolve(KNN.params, {})])
    assert left_out.outputs[0].probabilities[0].tolist() == [1 / 3, 2 / 3]
    with pytest.raises(InvalidInput, match="here 3; got 4"):
        KNN.leave_one_out(training, None, [resolve(KNN.params, {"k": 4})])


@pytest.mark.parametrize("width", [3, 120])
def test_the_threads_that_share_a_batch_change_no_neighbour(width, monkeypatch):
    X, queries = np.split(np.random.default_rng(0).normal(size=(9150, width)), [9000])
    model, found = fitted(KNN, X, np.arange(9000) % 2), []
    for threads in ("1", "4"):
        monkeypatch.setenv("CLASSIFYD_THREADS", threads)
        found.append(model.neighbors(queries))
    np.testing.assert_array_equal(*found)


def test_one_row_of_one_column_answers_a_batch_under_cosine():
    model = fitted(KNN, [2], [7], regression=True, metric="cosine")
    assert model.predict(column(1, -1)).values.tolist() == [7, 7]
