"""Drift on rows as they really come: the same customers again and again, by the day, and of many levels."""

from dataclasses import replace

import numpy as np
import pytest

from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.monitoring.dependence import share_of_equal_pairs
from models.monitoring.drift import Drift
from models.monitoring.profile import Profile, frame_of_answers, profile_of
from models.monitoring.ties import Ties
from models.pipeline import fit
from models.pipeline.state import restore, state_of
from tests.models.monitoring.customers import changed, customers, released

DAY = 86_400.0


def trained(problem):
    """A model that makes no use of the dates, and its profile as it comes back from the store."""
    is_date = [feature.type == "date" for feature in problem.frame.features if not feature.is_coded]
    undated = replace(problem.frame, numbers=np.where(is_date, 0, problem.frame.numbers))
    fitted = fit(replace(problem, frame=undated), Recipe("logistic"))
    return fitted, restore(Profile, state_of(profile_of(problem, fitted)))


def flagged(model, frame, ties=None, clock=None, batch=None):
    fitted, profile = model
    drift, ties, batch = Drift(profile, clock), ties or Ties(), batch or len(frame)
    for start in range(0, len(frame), batch):
        rows = slice(start, start + batch)
        answered = fitted.predict(frame.take(rows))
        drift.add(frame.take(rows), ties.take(rows))
        drift.add_answers(frame_of_answers(fitted, *answered[:2]), ties.take(rows))
    changes = [*drift.columns(), drift.predictions()]
    return {change["name"]: change["message"] for change in changes if change["drifted"]}


def scored_again(count, times, seed, jitter=0.0):
    """Customers who are scored many times, and their IDs. With `jitter`, no two rows are equal."""
    ids = np.tile(np.arange(count), times)
    frame = customers(count, seed, texts=False).frame.take(ids)
    noise = np.random.default_rng(seed).normal(0, jitter, len(ids))
    return changed(frame, "normal", lambda values: values + noise), ids + 1


def test_equal_pairs_are_counted_as_a_naive_loop_does():
    keys = np.random.default_rng(0).integers(7, size=40)
    pairs = [keys[a] == keys[b] for a in range(40) for b in range(a)]
    assert share_of_equal_pairs(keys) == pytest.approx(np.mean(pairs))


@pytest.mark.slow
@pytest.mark.parametrize(("count", "times"), [(5, 30), (100, 30), (1000, 10)])
@pytest.mark.parametrize("has_ids", [True, False])
def test_unchanged_customers_scored_many_times_are_seldom_flagged(count, times, has_ids):
    alarms = 0
    for seed in range(1, 101):
        frame, ids = scored_again(count, times, seed, jitter=has_ids)
        alarms += bool(flagged(released(texts=False), frame, Ties((ids,) * has_ids), batch=4000))
    assert alarms <= 2


def test_a_shift_among_a_thousand_customers_is_found_however_often_they_are_scored():
    for seed in range(1, 11):
        frame, ids = scored_again(1000, 5, seed, jitter=1)
        shifted = changed(frame, "uniform", lambda values: values + 0.3 * values.std())
        assert "uniform" in flagged(released(texts=False), shifted, Ties((ids,)))


def test_rows_of_a_few_shops_count_in_full_where_the_shop_makes_no_difference():
    frame = changed(customers(1000, 1, texts=False).frame, "normal", lambda values: values + 4)
    assert "normal" in flagged(released(texts=False), frame, Ties((np.arange(1000) % 10 + 1,)))


def test_training_on_few_customers_does_not_make_all_others_look_drifted():
    problem = customers(60, 0, texts=False).take(np.arange(60).repeat(40))
    model = trained(replace(problem, groups=np.arange(60).repeat(40)))
    frames = [customers(2000, seed, texts=False).frame for seed in range(1, 6)]
    assert [flagged(model, frame) for frame in frames] == [{}] * 5
    assert flagged(trained(problem), frames[0])


def sales(first_day, days, seed, rows_a_day=30):
    """Rows with a clock, a date that follows it, the day's weather, the weekday and a steady amount."""
    rng = np.random.default_rng(seed)
    day = np.arange(days).repeat(rows_a_day)
    times = (19_000 + first_day + day + rng.random(len(day))) * DAY
    weather = rng.normal(0, 1, days)[day] + rng.normal(0, 1, len(day))
    amount = rng.normal(0, 1, len(day))
    numbers = np.column_stack([times, times + 14 * DAY, weather, (first_day + day) % 7, amount])
    features = [Feature(name, "date") for name in ("sold", "due")]
    features += [Feature(name, "number") for name in ("weather", "weekday", "amount")]
    frame = Frame(tuple(features), numbers, np.empty((len(day), 0), np.int32))
    target = (weather + amount + rng.logistic(size=len(day)) > 0).astype(np.int32)
    return Problem(frame, target, (0, 1), np.arange(len(day)), times=times)


def flagged_sales(model, problem, column=0, change=lambda values: values):
    problem.frame.numbers[:, column] = change(problem.frame.numbers[:, column])
    return flagged(model, problem.frame, Ties.of(problem), "sold")


@pytest.mark.slow
@pytest.mark.parametrize("days", [1, 7, 60])
def test_days_that_differ_as_trainings_did_are_seldom_flagged(days):
    models = [trained(sales(0, 120, seed)) for seed in range(10)]
    later = [sales(120 + 9 * seed, days, 1000 + seed, 2000 // days) for seed in range(100)]
    alarms = [flagged_sales(models[at % 10], problem) for at, problem in enumerate(later)]
    assert sum(map(bool, alarms)) <= 2, [alarm for alarm in alarms if alarm]


def test_a_days_changes_are_found_though_days_differ():
    model = trained(sales(0, 120, 0))

    def found(column, change):
        return flagged_sales(model, sales(2000, 1, 1, 1000), column, change).keys() - {"predictions"}

    assert found(4, lambda amounts: amounts + 0.3) == {"amount"}
    assert (
        found(2, lambda weather: weather * 100) == found(2, lambda weather: weather * np.nan) == {"weather"}
    )
    assert flagged_sales(model, sales(2000, 1, 1, 1000)) == {}
    lost = sales(2000, 1, 1, 1000)
    assert "sold" in flagged_sales(model, lost, 0, lambda times: times * np.nan)


def stores(rows, seed, levels=300, kind="category"):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 1)).round(2)
    codes = rng.integers(levels, size=(rows, 1), dtype=np.int32)
    frame = Frame(
        (Feature("x", "number"), Feature("store", kind)), x, codes, ([f"S{n}" for n in range(300)],)
    )
    return Problem(frame, (x[:, 0] > rng.normal(size=rows)).astype(np.int32), (0, 1), np.arange(rows))


def test_levels_that_training_missed_by_chance_are_not_drift():
    model = trained(stores(2000, 0, levels=297))
    assert [flagged(model, stores(5000, seed).frame) for seed in range(1, 11)] == [{}] * 10


@pytest.mark.parametrize("kind", ["category", "text"])
@pytest.mark.parametrize("levels", [1, 10])
def test_many_levels_collapsing_into_a_few_is_drift(levels, kind):
    found = flagged(trained(stores(2000, 0, kind=kind)), stores(500, 1, levels, kind).frame, batch=200)
    assert found["store"].startswith("'S") and found["store"].endswith("at most in training")


def test_a_profile_without_ceilings_still_finds_a_collapse():
    fitted, profile = trained(stores(2000, 0))
    older = replace(profile, inputs=replace(profile.inputs, ceilings=None))
    assert "'S0' in 100% of rows" in flagged((fitted, older), stores(500, 1, 1).frame)["store"]


def test_rows_that_are_equal_because_a_column_is_stuck_are_drift():
    model, frame = trained(stores(2000, 0, levels=3)), stores(500, 1, levels=3).frame
    for value in (0.0, np.nan):
        assert "x" in flagged(model, replace(frame, numbers=np.full((500, 1), value)))
