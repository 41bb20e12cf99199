"""Drift by simulation: how often it flags an unchanged population, and how often it finds a change."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from models.monitoring.drift import Drift
from models.monitoring.profile import frame_of_answers
from models.monitoring.shares import z_score
from tests.models.monitoring.customers import PLANS, YEAR, changed, customers, notes, released


def drift_of(frame, **model):
    fitted, profile = released(**model)
    drift, answered = Drift(profile), fitted.predict(frame)
    drift.add(frame)
    drift.add_answers(frame_of_answers(fitted, answered.predictions, answered.probabilities))
    return drift


def flagged(frame, **model):
    return {each["name"]: each["message"] for each in drift_of(frame, **model).columns() if each["drifted"]}


def test_the_evidence_is_scipys_g_test():
    for hits, rows, other_hits, other_rows in [(3, 100, 1, 900), (40, 50, 300, 1000), (0, 20, 70, 100)]:
        table = [[hits, rows - hits], [other_hits, other_rows - other_hits]]
        statistic = chi2_contingency(table, lambda_="log-likelihood").statistic
        assert z_score(*np.array([hits, rows, other_hits, other_rows], float)) ** 2 == pytest.approx(
            statistic
        )


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "trials"), [(100, 100), (1000, 50), (20_000, 2)])
def test_an_unchanged_population_is_seldom_flagged(rows, trials):
    drifts = [drift_of(customers(rows, seed).frame) for seed in range(1, trials + 1)]
    alarms = [drift.columns()[0]["drifted"] or drift.predictions()["drifted"] for drift in drifts]
    assert np.mean(alarms) <= 0.02


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["tree", "knn"])
def test_the_answers_of_a_model_unlike_its_folds_are_not_flagged(classifier):
    frame = customers(5000, 1, texts=False).frame
    assert not drift_of(frame, classifier=classifier, rows=1000, texts=False).predictions()["drifted"]


@pytest.mark.parametrize("name", ["normal", "uniform", "skewed", "count", "joined"])
def test_a_shift_of_three_tenths_of_a_deviation_is_found(name):
    frames = [customers(1000, seed, texts=False).frame for seed in range(1, 21)]
    shifted = [changed(frame, name, lambda values: values + 0.3 * values.std()) for frame in frames]
    assert np.mean([name in flagged(frame, texts=False) for frame in shifted]) >= 0.95


def test_changes_too_small_to_matter_and_the_passing_of_time_are_not_flagged():
    frame = changed(customers(50_000, 1, texts=False).frame, "normal", lambda values: values + 0.7)
    frame = changed(frame, "joined", lambda values: 55 * YEAR + values % (YEAR / 2))
    assert flagged(frame, texts=False) == {}


def test_each_kind_of_change_is_put_into_words():
    frame = changed(
        customers(1000, 1).frame, "gappy", lambda values: np.where(np.arange(1000) < 640, np.nan, 0)
    )
    frame = changed(
        changed(frame, "normal", lambda values: values * 100), "joined", lambda dates: dates + 9 * YEAR
    )
    levels = (["Month", *(plan.upper() for plan in PLANS[1:])], frame.levels[1])
    frame = replace(frame, levels=(*levels, notes(np.random.default_rng(0), 1000, "mot")))
    found = flagged(frame)
    assert found.keys() == {"gappy", "normal", "joined", "plan", "note"}
    assert "null in 64% of rows, against 0." in found["gappy"]
    assert found["normal"].startswith("above 8") and found["normal"].endswith(
        "100% of rows, against 0% in training"
    )
    assert found["joined"].startswith("after 2024-12-1")
    assert "'monthly' in 0% of rows, against 6" in found["plan"] and "such as 'Month'" in found["plan"]
    assert found["note"].startswith("unfamiliar words make up 100% of the text")
    assert "'leaves' in 100% of rows" in drift_of(frame).predictions()["message"]


def test_batches_add_up_to_the_whole():
    frame = changed(customers(900, 1).frame, "normal", lambda values: values + 5)
    drift = Drift(released()[1])
    for start in (0, 300, 600):
        drift.add(frame.take(slice(start, start + 300)))
    for part, whole in zip(drift.columns(), drift_of(frame).columns(), strict=True):
        assert part == whole | {"size": pytest.approx(whole["size"])}
