"""The warnings that a profile gives at prediction, and telling the rows that it was made from."""

from dataclasses import replace

import numpy as np
import pytest

from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.data.row_hashes import hash_rows
from models.monitoring.input_check import InputCheck
from models.monitoring.profile import Profile, profile_of
from models.pipeline import fit
from models.pipeline.state import restore, state_of
from tests.models.monitoring.customers import YEAR, changed, customers, released


def warnings_of(frame, batch=None):
    check = InputCheck(restore(Profile, state_of(released()[1])))
    for start in range(0, len(frame), batch or len(frame)):
        check.add(frame.take(slice(start, start + (batch or len(frame)))))
    return check.warnings()


@pytest.mark.parametrize("rows", [1, 3, 30, 3000])
def test_rows_of_the_same_population_get_no_warning(rows):
    assert [warnings_of(customers(rows, seed).frame) for seed in range(1, 11)] == [[]] * 10


@pytest.mark.parametrize("factor", [100, 12, 0.01, -10])
@pytest.mark.parametrize("rows", [1, 500])
def test_another_unit_is_out_of_range(factor, rows):
    frame = changed(customers(rows, 1).frame, "uniform", lambda values: values * factor)
    [warning] = warnings_of(frame)
    assert warning.code == "out_of_range"
    assert "'uniform' is far outside its training range, about 10 to 120," in warning.message
    assert "'normal'" not in warning.message


def test_ordinary_new_extremes_and_later_dates_are_in_range():
    frame = customers(50, 1).frame
    for name, value in {"uniform": 150, "skewed": 2500, "count": 9, "joined": 60 * YEAR}.items():
        frame = changed(frame, name, lambda _, value=value: value)
    assert warnings_of(frame) == []
    assert "about 2022 to 2024," in warnings_of(changed(frame, "joined", lambda _: 0))[0].message


def test_emptied_columns_get_one_warning_however_the_rows_are_batched():
    frame = customers(200, 1).frame
    for name in ("gappy", "normal"):
        frame = changed(frame, name, lambda values: np.where(np.arange(200) < 128, np.nan, 0 * values + 40))
    frame = changed(frame, "gappy", lambda values: values * 0)
    [warning] = warnings_of(frame)
    assert warning.code == "many_missing"
    assert "'normal' is null in 64% of rows, against 0% in training" in warning.message
    assert "'gappy' is null in 64% of rows, against 0." in warning.message
    assert warnings_of(frame, batch=1) == warnings_of(frame, batch=7) == [warning]
    assert warnings_of(frame.take(slice(1))) == []


def test_training_rows_are_told_from_new_ones_in_any_order_of_levels():
    profile, trained = released()[1], customers(3000, 0).frame.take(np.arange(0, 3000, 100))
    codes = trained.codes.copy()
    codes[:, 0] = 2 - codes[:, 0]
    recoded = replace(trained, codes=codes, levels=(trained.levels[0][::-1], *trained.levels[1:]))
    mixed = changed(recoded, "count", lambda values: values + (np.arange(30) >= 10))
    assert profile.trained_on(mixed).tolist() == [True] * 10 + [False] * 20
    assert not profile.trained_on(customers(3000, 1).frame).any()


def test_a_rows_hash_is_the_one_that_stored_profiles_hold():
    features = (Feature("a", "number"), Feature("b", "number"), Feature("c", "category"))
    frame = Frame(features, np.array([[0.0, np.nan], [-0.0, -np.nan]]), np.zeros((2, 1), np.int32), (["é"],))
    assert hash_rows(frame).tolist() == [4961401079226450616] * 2


@pytest.mark.parametrize("levels", [2, 8, 12, 30])
def test_rows_that_match_by_chance_are_not_called_training_rows(levels):
    def draw(seed):
        numbers = np.random.default_rng(seed).integers(levels, size=(1000, 3)).astype(float)
        return Frame(tuple(Feature(name, "number") for name in "abc"), numbers, np.empty((1000, 0), np.int32))

    problem = Problem(draw(0), np.arange(1000, dtype=np.int32) % 2, (0, 1), np.arange(1000))
    profile = profile_of(problem, fit(problem, Recipe("logistic")))
    assert not any(profile.trained_on(draw(seed)).any() for seed in range(1, 30))
    if levels >= 12:
        assert profile.trained_on(problem.frame).all()
