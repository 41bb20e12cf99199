"""Health, drift and challenges on traffic as it really comes, over HTTP."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest

from tests.http.calls import answer, codes, evaluate, fault, predict, send
from tests.http.test_monitoring import customers, post_outcomes, released


def health(server, model, **query):
    return answer(server.get(f"{model}/health", params={"every": "month"} | query))["periods"]


def name_of(model):
    return model.rpartition("/")[2]


def test_a_period_describes_productions_version_unless_another_is_chosen(server):
    model, rows = released(server), customers(300, 1)
    answer(send(server, f"{model}/retrain", customers(300, 2, spend=lambda spend: 1000 - spend)), 201)
    answer(server.put(f"{model}/aliases/shadow", json={"version": 2}))
    predict(server, f"{model}@production", rows[:200])
    predict(server, f"{model}@shadow", rows)
    [period] = health(server, model)
    first, second = (f"{name_of(model)}:{version}" for version in (1, 2))
    assert (period["model"], period["rows"], period["drifted"]) == (first, 200, [])
    assert period["models"] == {first: 200, second: 300}
    assert [datetime.fromisoformat(period[end]).day for end in ("start", "end")] == [1, 1]
    [shadow] = health(server, model, alias="shadow")
    assert (shadow["model"], shadow["rows"], shadow["drifted"]) == (second, 300, ["spend"])
    assert health(server, model, version=2) == [shadow]
    answer(post_outcomes(server, model, rows))
    [period], [shadow] = health(server, model), health(server, model, alias="shadow")
    assert (period["outcomes"], shadow["outcomes"]) == (200, 300)
    assert period["metrics"] == pytest.approx(evaluate(server, f"{model}:1", rows[:200])["metrics"])
    assert health(server, model, version=3) == health(server, model, alias="canary") == []
    assert fault(server.get(f"{model}/health?version=1&alias=shadow"))["field"] == "alias"


def test_outcomes_of_the_flagged_rows_alone_are_set_beside_what_was_expected_of_them(server):
    model, rows = released(server, customers(2000, 0)), customers(3000, 1)
    given = predict(server, model, rows)["predictions"]
    flagged = [row for row, label in zip(rows, given, strict=True) if label == "yes"]
    answer(post_outcomes(server, model, flagged))
    [period] = health(server, model)
    assert period["expected"]["roc_auc"] == pytest.approx(period["metrics"]["roc_auc"], abs=0.04)
    assert period["expected_all"]["roc_auc"] > period["metrics"]["roc_auc"] + 0.06
    assert period["falls_short"] is False
    shuffled = np.random.default_rng(0).permutation([row["churn"] for row in flagged]).tolist()
    answer(
        post_outcomes(server, model, [row | {"churn": y} for row, y in zip(flagged, shuffled, strict=True)])
    )
    assert health(server, model)[0]["falls_short"] is True


def test_an_unvalidated_tree_is_not_expected_to_be_perfect(server):
    model = released(server, classifier="tree")
    predict(server, model, customers(50, 1))
    [period] = health(server, model)
    assert period["expected"] is None and codes(period) == {"no_expectation"}


@pytest.mark.parametrize("classifier", ["tree", "knn"])
def test_a_model_that_is_too_sure_is_expected_to_do_as_it_did_in_validation(server, classifier):
    model, rows = released(server, customers(2000, 0), classifier, cv=5), customers(2000, 1)
    predict(server, model, rows)
    answer(post_outcomes(server, model, rows))
    [period] = health(server, model)
    for metric in ("roc_auc", "accuracy"):
        assert period["expected"][metric] == pytest.approx(period["metrics"][metric], abs=0.04)
    assert period["falls_short"] is False


def test_rows_logged_under_a_mistyped_id_say_so(server):
    model = released(server)
    answer(server.put(f"{model}/log", json={"id": "custmer"}))
    predict(server, model, customers(5, 1))
    [period] = health(server, model)
    assert period["without_id"] == 5 and codes(period) == {"missing_id"}


def again_and_again(rows, times):
    """The same customers, whose spending moves by a trifle each time."""
    return [row | {"spend": row["spend"] + time / 100} for time in range(times) for row in rows]


def test_customers_who_are_scored_again_and_again_do_not_drift(server):
    model = released(server, customers(2000, 0))
    rows = again_and_again(customers(40, 1), 30)
    predict(server, model, rows)
    assert health(server, model)[0]["drifted"] == []
    assert not answer(send(server, f"{model}/drift", rows))["drifted"]
    renamed = [row | {"customer": None, "who": row["customer"]} for row in rows]
    assert answer(send(server, f"{model}/drift", renamed))["drifted"]
    assert not answer(send(server, f"{model}/drift", renamed, groups="who"))["drifted"]
    assert fault(send(server, f"{model}/drift", rows, groups="who"))["field"] == "groups"


def test_a_clock_that_moves_on_is_not_drift(server):
    def dated(rows, year):
        return [row | {"joined": f"{year}-{at % 12 + 1:02}-{at % 28 + 1:02}"} for at, row in enumerate(rows)]

    options = {"features": ["spend", "plan", "joined"], "exclude": [], "cv": {"time": "joined"}}
    model = released(server, dated(customers(400, 0), 2020), **options)
    later = dated(customers(400, 1), 2045)
    predict(server, model, later)
    assert health(server, model)[0]["drifted"] == []
    assert not answer(send(server, f"{model}/drift", later))["columns"][0]["drifted"]


def test_a_clock_that_was_found_with_gaps_is_not_drift_either(server):
    def daily(rows, year):
        days = (str(date(year, 1, 1) + timedelta(at // 2)) for at in range(len(rows)))
        return [row | {"joined": None, "date": day} for row, day in zip(rows, days, strict=True)]

    rows = daily(customers(400, 0), 2020)
    rows[7]["date"] = None
    model = released(server, rows, log=False, cv=5)
    assert answer(server.get(model))["validation"]["scheme"]["column"] == "date"
    later = [
        row | {"date": f"2020-07-{1 + at % 15:02}"} for at, row in enumerate(daily(customers(400, 1), 2020))
    ]
    assert not answer(send(server, f"{model}/drift", later))["columns"][0]["drifted"]


def test_evaluate_and_challenge_count_customers_and_not_their_rows(server):
    model = released(server, log=False, exclude=["region"], cv={"groups": "customer"})
    answer(send(server, f"{model}/retrain", customers(100, 2)), 201)
    once = customers(100, 1)

    def widths(rows):
        found = answer(
            send(server, f"{model}:2/challenge", rows, champion=f"{name_of(model)}:1", metric="brier")
        )
        return np.ptp([found["interval"], evaluate(server, f"{model}:1", rows)["intervals"]["brier"]], axis=1)

    assert widths(again_and_again(once, 12)) == pytest.approx(widths(once), rel=0.25)


def test_a_few_rare_rows_give_no_verdict(server):
    model = released(server, customers(400, 0, spend=lambda spend: 100 - spend), log=False)
    answer(send(server, f"{model}/retrain", customers(300, 1)), 201)
    rows = sorted(customers(400, 2), key=lambda row: row["churn"])
    rows = rows[:150] + rows[-1:]
    found = answer(send(server, f"{model}:2/challenge", rows, champion=f"{name_of(model)}:1"))
    assert found["verdict"] == "undecided" and "too_few_rows" in codes(found)


def test_a_champions_goal_decides_a_challenge_and_guards_its_alias(server):
    trained_on = customers(1000, 0)
    model = released(server, trained_on, log=False, cv=5, threshold={"recall": 0.95})
    answer(send(server, f"{model}/retrain", trained_on, threshold=None), 201)
    champion = f"{name_of(model)}@production"
    found = answer(send(server, f"{model}:2/challenge", customers(1000, 1), champion=champion))
    assert (found["metric"], found["verdict"]) == ("recall", "worse")
    assert found["challenger_score"] < 0.85 < found["champion_score"]
    for refused in (
        send(server, f"{model}:2/challenge", customers(50, 1), champion=champion, promote=True),
        server.put(f"{model}/aliases/production", json={"version": 2}),
    ):
        assert "not trained for a recall of 0.95" in fault(refused, 409)["detail"]
    answer(send(server, f"{model}:1/retrain", trained_on, threshold={"recall": 0.97}), 201)
    answer(server.put(f"{model}/aliases/production", json={"version": 3}))
    fault(server.put(f"{model}/aliases/production", json={"version": 1}), 409)
    # A rollback must work in an emergency, and its version has been in use before.
    assert answer(server.post(f"{model}/aliases/production/rollback", json={"expect": 3}))["version"] == 1
    answer(server.put(f"{model}/aliases/production", json={"version": 2, "force": True}))
