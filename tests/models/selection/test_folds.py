import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit

from models.errors import InvalidInput
from models.selection import Plan
from models.selection.planning.folds import make_folds
from tests.models.selection.problems import blobs, problem_of


def splits(problem, **plan):
    folds = make_folds(problem, Plan(**plan))
    return [(folds.training_rows(f).tolist(), folds.held_out_rows(f).tolist()) for f in range(len(folds))]


def oracle(splitter, labels):
    return [(train.tolist(), test.tolist()) for train, test in splitter.split(labels, labels)]


def labelled(labels, **per_row):
    return problem_of(np.arange(len(labels)), labels, **per_row)


def test_three_classes_of_four_rows_make_three_folds_of_four():
    assert [len(held) for _, held in splits(labelled(list("aaaabbbbcccc")), folds=3)] == [4, 4, 4]


def test_unshuffled_folds_are_scikit_learns():
    labels = np.random.default_rng(0).integers(3, size=53)
    assert splits(labelled(labels), shuffle=False, stratify=False) == oracle(KFold(5), labels)
    assert splits(labelled(labels), shuffle=False) == oracle(StratifiedKFold(5), labels)
    assert splits(labelled(labels, times=np.arange(53.0))) == oracle(TimeSeriesSplit(5), labels)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(0, 4), min_size=6, max_size=60), st.integers(2, 6), st.integers(0, 9))
def test_each_repeat_holds_every_row_out_once_in_even_shares(labels, count, seed):
    found = splits(labelled(labels), folds=count, seed=seed, repeats=2)
    for repeat in (found[:count], found[count:]):
        assert sorted(row for _, held in repeat for row in held) == list(range(len(labels)))
        assert all(sorted(train + held) == list(range(len(labels))) for train, held in repeat)
        shares = np.array([np.bincount(np.array(labels)[held], minlength=5) for _, held in repeat])
        assert np.ptp(shares, axis=0).max() <= 1
        assert np.ptp(shares.sum(axis=1)) <= 1


def test_the_seed_decides_the_folds_and_class_names_do_not():
    problem = blobs(40, 3)
    assert splits(problem) == splits(labelled(2 - problem.target)) != splits(problem, seed=1)
    repeated = splits(problem, repeats=2)
    assert repeated[:5] != repeated[5:]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(0, 30), min_size=4, max_size=60), st.booleans(), st.booleans())
def test_no_group_is_split_and_no_fold_is_empty(groups, shuffle, stratify):
    groups = np.array([*groups, 40, 41, 42], np.int32)
    found = splits(labelled(groups % 3, groups=groups), folds=4, shuffle=shuffle, stratify=stratify)
    assert len(found) == 4
    assert all(held and not set(groups[train]) & set(groups[held]) for train, held in found)


def test_grouped_folds_spread_a_rare_class():
    groups = np.repeat(np.arange(50, dtype=np.int32), 4)
    for _, held in splits(labelled(groups < 5, groups=groups)):
        assert (len(held), np.sum(groups[held] < 5)) == (40, 4)


def test_leave_one_out_with_groups_leaves_one_group_out():
    problem = labelled([0, 1, 0, 1, 0], groups=np.array([7, 2, 7, 2, 4], np.int32))
    assert [held for _, held in splits(problem, folds="loo")] == [[0, 2], [1, 3], [4]]


@pytest.mark.parametrize("times", [np.arange(60) // 7, [0] * 55 + [1, 2, 3, 4, 5]])
def test_forward_folds_train_strictly_before_what_they_hold_out(times):
    times = np.random.default_rng(0).permutation(times).astype(float)
    found = splits(labelled(np.arange(60) % 2, times=times))
    assert len(found) == 5
    assert all(times[train].max() < times[held].min() for train, held in found)


@pytest.mark.parametrize(
    ("per_row", "words"),
    [
        ({}, "at least 5 rows"),
        ({"groups": np.array([0, 0, 1, 1], np.int32)}, "at least 5 groups"),
        ({"times": np.arange(4.0)}, "at least 6 distinct times"),
    ],
)
def test_too_many_folds_are_refused_unless_they_may_adapt(per_row, words):
    problem = labelled([0, 1, 0, 1], **per_row)
    with pytest.raises(InvalidInput, match=words):
        splits(problem)
    assert 2 <= len(splits(problem, adaptive=True)) <= 4
