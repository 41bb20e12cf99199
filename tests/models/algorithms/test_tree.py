import itertools
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import entr
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from models.algorithms.shared.params import resolve
from models.algorithms.tree import ALGORITHM
from models.algorithms.tree.nodes import GAIN, IMPURITY, ROWS
from models.data.encodings import UNSEEN_CODE
from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, time_budget
from models.numerics.tree.walk import KIND, LEAF
from tests.models.algorithms.trees import answers, fit, mixed_table, training_of


def leaf_count(tree):
    return int((tree.links[:, KIND] == LEAF).sum())


def cost(y, weights, criterion):
    if criterion == "squared-error":
        return weights @ (y - np.average(y, weights=weights)) ** 2
    shares = np.bincount(y, weights) / weights.sum()
    shares = shares[shares > 0]
    return weights.sum() * (1 - shares @ shares if criterion == "gini" else -shares @ np.log2(shares))


def every_split(X, level_counts):
    """A mask of the left rows for each threshold, side for the missing values, and subset of levels."""
    for column, is_category in zip(X.T, level_counts, strict=True):
        values = np.unique(column[~np.isnan(column)])
        if is_category:
            for size in range(1, len(values)):
                yield from (np.isin(column, subset) for subset in itertools.combinations(values[1:], size))
            continue
        for value in values:
            yield column <= value
            yield ~(column > value)


def assert_every_split_is_best(tree, training, least_leaf):
    X, y, leaves = training.X, training.y, tree.leaves_of(training.X)
    weights = np.ones(len(y)) if training.weights is None else training.weights

    def cost_of(rows):
        return cost(y[rows], weights[rows], tree.criterion)

    waiting = [(0, np.arange(len(y)))]
    while waiting:
        node, rows = waiting.pop()
        assert tree.statistics[ROWS, node] == len(rows) >= min(least_leaf, len(y))
        assert tree.statistics[IMPURITY, node] == pytest.approx(cost_of(rows) / weights[rows].sum(), abs=1e-9)
        costs = [
            cost_of(rows[left]) + cost_of(rows[~left])
            for left in every_split(X[rows], training.level_counts)
            if least_leaf <= left.sum() <= len(rows) - least_leaf
        ]
        if tree.is_leaf(node):
            assert not costs or np.ptp(y[rows]) == 0
            continue
        left, right = tree.children(node)
        waiting += [(left, rows[leaves[rows] < right]), (right, rows[leaves[rows] >= right])]
        remaining = cost_of(waiting[-1][1]) + cost_of(waiting[-2][1])
        assert remaining == pytest.approx(min(costs), abs=1e-9)
        assert tree.statistics[GAIN, node] * weights.sum() == pytest.approx(
            cost_of(rows) - remaining, abs=1e-9
        )


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(4, 40),
    task=st.sampled_from([(2, "entropy"), (4, "entropy"), (2, "gini"), (3, "gini"), (0, "squared-error")]),
    weighted=st.booleans(),
    least_leaf=st.sampled_from([1, 1, 2, 4]),
)
def test_every_split_is_as_good_as_any_that_brute_force_finds(seed, rows, task, weighted, least_leaf):
    training = mixed_table(seed, rows, task[0], weighted)
    params = resolve(ALGORITHM.params, {"criterion": task[1], "min_samples_leaf": least_leaf, "seed": seed})
    assert_every_split_is_best(ALGORITHM.fit(training, params), training, least_leaf)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), classes=st.sampled_from([0, 2, 3]), least_leaf=st.integers(1, 3))
def test_every_split_is_best_among_columns_that_mostly_hold_their_least_value(seed, classes, least_leaf):
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 4, (40, 6)) * (rng.random((40, 6)) < rng.uniform(0.05, 0.6, 6)) - 2
    y = rng.permutation(40) % classes if classes else rng.normal(size=40)
    training = training_of(X, y, rng.uniform(1, 3, 40) if seed % 2 else None)
    tree = ALGORITHM.fit(training, resolve(ALGORITHM.params, {"min_samples_leaf": least_leaf}))
    assert_every_split_is_best(tree, training, least_leaf)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize(("classes", "weighted", "least_leaf"), [(2, False, 1), (5, False, 9), (3, True, 4)])
def test_every_split_is_best_among_long_runs_of_equal_values(criterion, classes, weighted, least_leaf):
    rng = np.random.default_rng(classes)
    X = np.column_stack([rng.integers(0, 4, (400, 2)), rng.integers(-4, 3, 400).clip(0)])
    weights = rng.uniform(1, 3, 400) if weighted else None
    training = training_of(X, rng.integers(0, classes, 400), weights, [0, 4, 0])
    params = resolve(ALGORITHM.params, {"criterion": criterion, "min_samples_leaf": least_leaf})
    assert_every_split_is_best(ALGORITHM.fit(training, params), training, least_leaf)


@pytest.mark.parametrize("regression", [False, True])
def test_the_subset_of_many_levels_is_exact_for_two_classes_and_for_regression(regression):
    rng = np.random.default_rng(0)
    y = rng.normal(size=70) if regression else rng.integers(0, 2, 70)
    training = training_of(np.arange(70)[:, None] % 12, y, rng.uniform(1, 3, 70), [12])
    assert_every_split_is_best(ALGORITHM.fit(training, resolve(ALGORITHM.params, {})), training, 1)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    criterion=st.sampled_from(["entropy", "gini", "squared-error"]),
    least_leaf=st.integers(2, 30),
    class_weight=st.sampled_from([1, 3.7]),
)
def test_the_subset_of_many_levels_is_exact_under_a_least_leaf_size(
    seed, criterion, least_leaf, class_weight
):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(12), rng.geometric(0.2, 12))
    y, weights = rng.standard_cauchy(12)[codes] + rng.normal(size=len(codes)), np.ones(len(codes))
    if criterion != "squared-error":
        y = (y > np.quantile(y, rng.uniform(0.5, 0.95))).astype(int)
        weights[y == 1] = class_weight
    tree = fit(
        codes[:, None], y, weights, [12], criterion=criterion, min_samples_leaf=least_leaf, max_depth=1
    )

    left = (np.arange(1, 2**11)[:, None] >> codes & 1).astype(bool)
    left = left[(left.sum(axis=1) >= least_leaf) & ((~left).sum(axis=1) >= least_leaf)]
    remaining = 0
    for side in left * weights, ~left * weights:
        weight = side.sum(axis=1)
        mean = side @ y / weight
        impurity = (
            entr(mean) + entr(abs(1 - mean)) if criterion == "entropy" else side @ y**2 / weight - mean**2
        )
        remaining += weight * impurity * {"entropy": 1 / np.log(2), "gini": 2}.get(criterion, 1)
    best = cost(y, weights, criterion) - remaining.min() if len(left) else 0
    assert tree.statistics[GAIN, 0] * weights.sum() == pytest.approx(best, rel=1e-7, abs=1e-7)


def test_many_levels_and_many_classes_are_told_apart_with_a_leaf_for_each_class():
    codes = np.arange(900) % 300
    y = np.random.default_rng(0).integers(0, 12, 300)[codes]
    tree = fit(codes[:, None], y, level_counts=[300])
    assert leaf_count(tree) == 12 and (answers(tree, codes[:, None]) == y).all()


def test_large_close_values_split_at_their_midpoint():
    tree = fit([[1700000001], [1700000002], [1700000003], [1700000004]], [0, 0, 1, 1])
    assert leaf_count(tree) == 2 and tree.thresholds[0] == 1700000002.5


@pytest.mark.parametrize("base", [1.0, -1.7e9, 1e-300, 1e100, 0.0])
def test_adjacent_floats_are_told_apart(base):
    values = np.random.default_rng(0).permutation(base + np.arange(-20, 20) * np.spacing(base))
    y = np.unique(values, return_inverse=True)[1] % 2
    assert (answers(fit(values[:, None], y), values[:, None]) == y).all()


def test_negative_zero_is_zero():
    assert leaf_count(fit([[-0.0], [0.0]], [0, 1])) == 1


@pytest.mark.parametrize(("offset", "scale"), [(1e15, 1), (0, 2.0**-300), (0, 2.0**300)])
def test_the_targets_offset_and_scale_change_no_split(offset, scale):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(200, 3)), rng.integers(0, 50, 200).astype(float)
    moved = fit(X, y * scale + offset)
    assert np.array_equal(moved.thresholds, fit(X, y).thresholds)
    assert np.array_equal(answers(moved, X), y * scale + offset)


def test_a_split_that_gains_nothing_is_still_made_so_exclusive_or_is_learned():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert answers(fit(X, [0, 1, 1, 0]), X).tolist() == [0, 1, 1, 0]


def test_identical_rows_share_one_leaf_with_their_class_shares():
    tree = fit([[1, np.nan]] * 4, [0, 1, 1, 1])
    assert tree.predict(np.array([[5.0, 5.0]])).probabilities.tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize("label", [0, 1, 2])
def test_missing_values_go_to_the_better_side(label):
    tree = fit([[1], [2], [8], [9], [np.nan], [np.nan]], [0, 0, 1, 1, label, label])
    assert answers(tree, [[np.nan], [-1e9], [1e9]]).tolist() == [label, 0, 1]
    assert leaf_count(tree) == (3 if label == 2 else 2)


@pytest.mark.parametrize("y", [[0, 0, 1], [1, 0, 0]])
def test_what_training_never_met_follows_the_heavier_side(y):
    X = [[0], [1], [2]]
    assert answers(fit(X, y), [[np.nan]]) == [0]
    assert answers(fit(np.c_[y], y), [[np.nan]]) == [0]
    assert answers(fit(np.c_[y], y, np.where(y, 5.0, 1.0)), [[np.nan]]) == [1]
    assert answers(fit(X, y, level_counts=[4]), [[UNSEEN_CODE], [3]]).tolist() == [0, 0]
    assert answers(fit(X, y, np.where(y, 5.0, 1.0)), [[np.nan]]) == [1]


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared-error"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_depth": 3}, {"max_depth": 3}),
        ({"max_leaves": 11}, {"max_leaf_nodes": 11}),
        ({"ccp_alpha": 0.013}, {"ccp_alpha": 0.013}),
        ({"min_samples_leaf": 25}, {"min_samples_leaf": 25}),
        ({"min_samples_split": 90}, {"min_samples_split": 90}),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn(criterion, ours, theirs, weighted):
    rng = np.random.default_rng(2)
    X = (rng.normal(size=(1500, 4)) * [1, 1e4, 0.1, 1]).astype(np.float32).astype(float)
    y = X[:, 0] * X[:, 3] + X[:, 1] / 1e4 + rng.normal(size=1500)
    weights = rng.uniform(0.5, 3, 1500) if weighted else None
    if criterion == "squared-error":
        peer = DecisionTreeRegressor(random_state=0, **theirs).fit(X, y, weights)
        expected = peer.predict(X)
    else:
        y = np.digitize(y, [-0.7, 0.7])
        peer = DecisionTreeClassifier(criterion=criterion, random_state=0, **theirs).fit(X, y, weights)
        expected = peer.predict_proba(X)
    tree = fit(X, y, weights, criterion=criterion, **ours)
    outputs = tree.predict(X)
    assert leaf_count(tree) == peer.get_n_leaves()
    weights = np.ones(len(y)) if weights is None else weights
    our_cost, their_cost = (
        sum(cost(y[leaves == leaf], weights[leaves == leaf], criterion) for leaf in set(leaves))
        for leaves in (tree.leaves_of(X), peer.apply(X))
    )
    assert our_cost == pytest.approx(their_cost, rel=1e-12)
    if weighted:  # without weights some splits tie, and either may be taken
        np.testing.assert_allclose(
            outputs.probabilities if tree.n_classes else outputs.values, expected, atol=1e-9
        )


def test_the_seed_chooses_among_equal_columns_and_equal_thresholds():
    X = np.arange(4.0)[:, None].repeat(2, axis=1)
    trees = [fit(X, [0, 1, 1, 0], seed=seed) for seed in range(40)]
    assert {(tree.column(0), tree.thresholds[0]) for tree in trees} == {
        (0, 0.5),
        (0, 2.5),
        (1, 0.5),
        (1, 2.5),
    }


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_a_weight_counts_as_that_many_copies_of_a_row(classes):
    table = mixed_table(3, 120, classes)
    copies = np.random.default_rng(0).integers(1, 4, 120)
    numbers = table.X[:, :3]
    weighted = fit(numbers, table.y, copies.astype(float))
    repeated = fit(numbers.repeat(copies, axis=0), table.y.repeat(copies))
    assert np.array_equal(weighted.links, repeated.links)
    assert np.array_equal(weighted.thresholds, repeated.thresholds)


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared-error"])
def test_weights_of_wildly_different_sizes_still_give_a_full_tree(criterion):
    rng = np.random.default_rng(4)
    X, y = rng.normal(size=(200, 2)), rng.integers(0, 3, 200)
    y = y.astype(float) if criterion == "squared-error" else y
    tree = fit(X, y, 10 ** rng.uniform(-300, 300, 200), criterion=criterion)
    assert (answers(tree, X) == y).all() and np.isfinite(tree.statistics).all()


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_sweep_equals_refitting_to_the_last_bit(classes, weighted):
    training, held_out = mixed_table(5, 300, classes, weighted), mixed_table(6, 100, classes).X
    grid = [{"max_depth": depth} for depth in (1, 2, 5, 9, None)] + [
        {"ccp_alpha": 0.01},
        {"ccp_alpha": 1e9},
        {"max_leaves": 7},
        {"max_leaves": 40, "max_depth": 6, "ccp_alpha": 0.004},
        {"min_samples_split": 20},
        {"min_samples_leaf": 4, "max_depth": 3},
        {"seed": 1},
    ]
    candidates = [resolve(ALGORITHM.params, params) for params in grid]
    trials = list(ALGORITHM.sweep(training, held_out, candidates))
    assert sorted(trial.candidate for trial in trials) == list(range(len(grid)))
    for trial in trials:
        refitted = ALGORITHM.fit(training, candidates[trial.candidate]).predict(held_out)
        np.testing.assert_equal(trial.outputs, refitted)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_large_tree_is_the_same_at_any_thread_count(classes, monkeypatch):
    training, trees = mixed_table(7, 40_000, classes), []
    for threads in "1", "3":
        monkeypatch.setenv("CLASSIFYD_THREADS", threads)
        trees.append(ALGORITHM.fit(training, resolve(ALGORITHM.params, {})))
    for field in fields(trees[0]):
        np.testing.assert_array_equal(getattr(trees[0], field.name), getattr(trees[1], field.name))
    assert (answers(trees[0], training.X) == training.y).all()


def test_a_chain_of_thousands_of_splits_needs_no_recursion():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    tree = fit(X, y)
    assert leaf_count(tree) == 3000 and (answers(tree, X) == y).all()


def test_a_thousand_classes_are_stored_in_proportion_to_the_rows():
    X, y = np.random.default_rng(8).normal(size=(3000, 2)), np.arange(3000) % 1000
    tree = fit(X, y)
    assert len(tree.shares) <= 3000 and (answers(tree, X) == y).all()


@pytest.mark.parametrize(
    ("criterion", "regression"), [("gini", True), ("entropy", True), ("squared-error", False)]
)
def test_a_criterion_of_the_other_task_is_refused(criterion, regression):
    with pytest.raises(InvalidInput, match="does not apply"):
        ALGORITHM.check(resolve(ALGORITHM.params, {"criterion": criterion}), 10, regression)


def test_a_spent_time_budget_ends_the_fit():
    with time_budget(0), pytest.raises(OutOfTime):
        fit([[0], [1]], [0, 1])
