import json
from dataclasses import replace

import numpy as np
import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.numerics.runtime import deadline
from models.numerics.runtime.clock import clock
from models.selection import Plan, compare, comparison_studies, cross_validate, run_part
from tests.models.selection.problems import blobs, line, problem_of, warning_codes

ALL_BUT_ENSEMBLES = [Recipe(name) for name in ALGORITHMS if name not in ("boosting", "forest")]


def names(entries):
    return [entry["classifier"] for entry in entries]


@pytest.fixture
def slow_logistic(monkeypatch):
    """Registers classifiers whose every fit takes some seconds of a clock that nothing else moves."""
    now = [0.0]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    monkeypatch.setenv("CLASSIFYD_THREADS", "1")
    logistic = ALGORITHMS["logistic"]

    def register(name, seconds):
        def fit(training, params):
            now[0] += min(seconds, max(deadline.seconds_left(), 0))
            deadline.check_deadline()
            return logistic.fit(training, params)

        monkeypatch.setitem(ALGORITHMS, name, replace(logistic, name=name, fit=fit, sweep=None))
        return Recipe(name)

    return register


def test_classifiers_are_tuned_ranked_and_told_apart_from_the_best():
    X = np.random.default_rng(0).normal(size=(200, 2))
    problem, reports = problem_of(X, X[:, 0] * X[:, 1] > 0), []
    recipes = [Recipe("logistic"), Recipe("knn"), Recipe("svm"), Recipe("lda")]
    answer = compare(problem, recipes, Plan(), 500, lambda *report: reports.append(report))
    json.dumps(answer, allow_nan=False)
    ranking = answer["ranking"]
    scores = [entry["metrics"]["accuracy"] for entry in ranking]
    assert set(names(ranking[:2])) == {"knn", "svm"} and scores == sorted(scores, reverse=True)
    assert [ranking[index]["tied_with_best"] for index in (0, 2, 3)] == [True, False, False]
    alone = cross_validate(problem, Recipe(ranking[0]["classifier"]), Plan(grid="auto"))
    assert alone.items() <= ranking[0].items()
    assert reports == sorted(reports) and reports[-1][0] == reports[-1][1]
    parts = [run_part(*comparison_studies(problem, recipes, Plan(), 500), part, 2) for part in range(2)]
    assert compare(problem, recipes, Plan(), 500, parts=parts) == answer


def test_classifiers_that_do_alike_are_tied():
    answer = compare(blobs(200), [Recipe("logistic"), Recipe("lda")], Plan(), 500)
    assert [entry["tied_with_best"] for entry in answer["ranking"]] == [True, True]


def test_regression_ranks_the_lowest_error_first_and_reports_who_cannot_take_part():
    answer = compare(line(), ALL_BUT_ENSEMBLES, Plan(), 500)
    assert (answer["metric"], names(answer["ranking"])) == ("rmse", ["ridge", "knn", "tree"])
    assert ["only classifies" in entry["reason"] for entry in answer["unranked"]] == [True] * 5


def test_one_that_crashes_does_not_sink_the_rest(monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "lda", replace(ALGORITHMS["lda"], fit=lambda *_: 1 / 0, sweep=None))
    answer = compare(blobs(), [Recipe("lda"), Recipe("logistic")], Plan(), 500)
    assert (names(answer["ranking"]), names(answer["unranked"])) == (["logistic"], ["lda"])
    assert warning_codes(answer) == ["not_ranked"]


@pytest.mark.parametrize(
    ("recipe", "plan"), [(Recipe("lda"), Plan(folds=500)), (Recipe("lda", positive="absent"), Plan())]
)
def test_a_request_that_suits_no_classifier_is_refused(recipe, plan):
    with pytest.raises(InvalidInput):
        compare(blobs(), [recipe], plan, 500)


def test_a_grid_that_runs_out_of_time_is_ranked_on_its_defaults_and_what_else_it_finished(slow_logistic):
    answer = compare(blobs(), [slow_logistic("slow", 1)], Plan(grid={"C": [0.01, 0.1, 1, 10]}), 14)
    (entry,) = answer["ranking"]
    assert [each["score"] is not None for each in entry["candidates"]] == [True, False, True, False]
    assert warning_codes(entry) == warning_codes(answer) == ["grid_cut_short"]
    assert entry["metrics"] == cross_validate(blobs(), Recipe("slow"), Plan(grid={"C": [0.01, 1]}))["metrics"]


def test_progress_counts_only_the_fits_that_ran(slow_logistic):
    reports = []
    plan = Plan(grid={"C": [0.01, 0.1, 1, 10]})
    compare(blobs(), [slow_logistic("slow", 1)], plan, 14, lambda *report: reports.append(report))
    done, total = reports[-1]
    assert reports[0] == (0, 20) and 10 <= done == total <= 14


def test_a_grid_cut_short_is_finished_in_the_time_that_others_leave(slow_logistic):
    recipes = [slow_logistic("dear", 1), *(slow_logistic(f"cheap-{n}", 0) for n in range(3))]
    answer = compare(blobs(), recipes, Plan(grid={"C": [0.01, 0.1, 1, 10]}), 56)
    assert (len(answer["ranking"]), answer["warnings"]) == (4, [])


def test_a_grid_cut_short_on_another_worker_is_finished_in_the_time_left(slow_logistic):
    recipes, plan = (
        [slow_logistic("dear", 1), slow_logistic("cheap", 0)],
        Plan(grid={"C": [0.01, 0.1, 1, 10]}),
    )
    parts = [run_part(*comparison_studies(blobs(), recipes, plan, 14), part, 2) for part in range(2)]
    assert warning_codes(compare(blobs(), recipes, plan, -1, parts=parts)) == ["grid_cut_short"]
    assert compare(blobs(), recipes, plan, 42, parts=parts) == compare(blobs(), recipes, plan, 500)


def test_cheap_classifiers_go_first_and_leave_their_time_to_the_dear(slow_logistic):
    recipes = [slow_logistic("dear", 3), slow_logistic("cheap", 0.01)]
    answer = compare(blobs(1100), recipes, Plan(grid={"C": [0.1, 1]}), 56)
    assert sorted(names(answer["ranking"])) == ["cheap", "dear"]
    assert all("grid_cut_short" not in warning_codes(entry) for entry in answer["ranking"])


def test_time_that_others_leave_gives_a_second_try_and_the_hopeless_are_reported(slow_logistic):
    recipes = [slow_logistic("dear", 3), slow_logistic("hopeless", 1000), slow_logistic("cheap", 0.01)]
    with deadline.time_budget(1000):
        answer = compare(blobs(), recipes, Plan(grid={}), 40)
        assert deadline.seconds_left() >= 960
    assert (sorted(names(answer["ranking"])), names(answer["unranked"])) == (["cheap", "dear"], ["hopeless"])
    assert "time_budget" in answer["unranked"][0]["reason"]
