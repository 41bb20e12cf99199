from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from models.data.problem import Recipe
from models.pipeline import decision_rule, fit, leave_one_out_rescale, prepare
from tests.models.export.runtime import assert_agrees
from tests.models.features.frames import frame_of, problem_of
from tests.models.features.test_encoder import encoded, names

DAY = 86_400


def dated(*spans):
    """A row for each day of these spans, each a first day and the day after the last."""
    days = np.concatenate([np.arange(*span, dtype="datetime64[D]") for span in spans])
    return frame_of({"d": days.astype(np.int64) * DAY}, d="date")


def idle_date(first_day, seed):
    """Two months of rows whose date means nothing."""
    random = np.random.default_rng(seed)
    x = random.normal(size=500)
    when = (first_day + random.integers(0, 59, 500)) * DAY
    frame = frame_of({"x": x, "when": when}, when="date")
    return problem_of(frame, x + random.logistic(size=500) / 1.5 > 0)


def test_elapsed_time_stays_within_the_training_period():
    encoder, _ = encoded(frame_of({"n": [1, 2], "d": [10 * DAY, 20 * DAY]}, d="date"), "none", "raw")
    later = frame_of({"n": [-5, 0, 9, 9], "d": [0, 15 * DAY, 400 * DAY, None]}, d="date")
    np.testing.assert_array_equal(encoder.encode(later)[0][:, :2], [[-5, 10], [0, 15], [9, 20], [9, np.nan]])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["logistic", "lda"])
def test_a_date_that_means_nothing_does_no_harm_years_on(name, seed):
    learned = idle_date(20_089, seed)
    later = idle_date(21_300, seed + 100)

    def without_date(frame):
        return replace(frame, features=frame.features[:1], numbers=frame.numbers[:, :1].copy())

    model = fit(learned, Recipe(name))
    plain = fit(replace(learned, frame=without_date(learned.frame)), Recipe(name))
    loss = log_loss(later.target, model.predict(later.frame).probabilities)
    assert loss < 1.1 * log_loss(later.target, plain.predict(without_date(later.frame)).probabilities)
    assert_agrees(model, later.frame)


@pytest.mark.parametrize(
    ("spans", "has_months"),
    [
        ([("2024-01-01", "2025-01-01")], False),
        ([("2024-01-01", "2025-07-01")], False),
        ([("2024-01-01", "2025-11-15")], True),
        ([("2023-06-01", "2023-09-01"), ("2024-06-01", "2024-09-01")], True),
        ([("1970-01-01", "1970-01-02"), ("2024-01-01", "2024-06-01")], False),
    ],
)
def test_the_month_is_used_only_if_training_saw_the_season_twice(spans, has_months):
    assert ("d (month)" in names(encoded(dated(*spans), encoding="codes")[0])) == has_months
    asked_for = encoded(dated(*spans), encoding="codes", dates="seasons")[0]
    assert names(asked_for)[1:] == ["d (month)", "d (weekday)"]


def test_cycles_alone_give_every_monday_the_same_row():
    _, X = encoded(dated(("2024-01-01", "2024-06-01")), dates="cycles")
    assert len(np.unique(X, axis=0)) == 7 and len(np.unique(X[::7], axis=0)) == 1


def test_leaving_out_the_first_or_last_date_or_a_lone_month_needs_a_refit():
    frame = dated(("2024-01-01", "2024-01-22"), ("2024-02-05", "2024-02-06"), ("2024-03-01", "2024-03-22"))
    problem = problem_of(frame, np.arange(43) % 2)
    recipe = Recipe("lda")
    prepared = prepare(problem, recipe, "one-hot", decision_rule(problem, recipe))
    assert np.flatnonzero(leave_one_out_rescale(problem, recipe, prepared)[1]).tolist() == [0, 21, 42]
