"""After a release, over HTTP: the log, outcomes, health, drift, retraining and challenges."""

import csv
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn import metrics

from tests.http.calls import answer, codes, evaluate, every_item, fault, predict, send, train
from tests.operations.helpers import ASYNC, ended, train_for_ages


def customers(count, seed, label=("no", "yes"), **changes):
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        spend, plan = round(rng.normal(50, 10), 3), str(rng.choice(["basic", "gold"]))
        leaves = (spend - 50) / 5 - (plan == "gold") + rng.logistic() > 0
        row = {"customer": f"c{seed}-{number}", "spend": spend, "plan": plan, "region": "ns"[number % 2]}
        row |= {"joined": f"2024-0{rng.integers(1, 10)}-15", "churn": label[int(leaves)]}
        rows.append(row | {name: change(row[name]) for name, change in changes.items()})
    return rows


def released(server, rows=None, classifier="logistic", log=True, **options):
    """The path of a new name, with its first version in production and its log on."""
    options = {"target": "churn", "exclude": ["customer", "region"], "cv": False} | options
    model = f"/v1/models/{train(server, classifier, rows or customers(400, 0), **options)['name']}"
    answer(server.put(f"{model}/aliases/production", json={"version": 1}))
    if log:
        answer(server.put(f"{model}/log", json={"id": "customer"}))
    return model


@pytest.fixture
def model(server):
    return released(server)


def logged(server, model, **query):
    return every_item(server, f"{model}/predictions", **query)


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader(), writer.writerows(rows)
    return text.getvalue()


def post_outcomes(server, model, rows):
    wanted = ("customer", "churn", "time")
    return send(
        server, f"{model}/outcomes", [{key: row[key] for key in wanted if key in row} for row in rows]
    )


def test_nothing_is_logged_but_while_the_log_is_on(server):
    model, rows = released(server, log=False), customers(3, 1)
    predict(server, model, rows[:1])
    fault(server.get(f"{model}/log"), 404)
    assert (
        logged(server, model) == []
        and "no prediction log" in fault(server.get(f"{model}/health"), 409)["detail"]
    )
    settings = answer(server.put(f"{model}/log", json={"keep_days": 7}))
    assert settings == answer(server.get(f"{model}/log")) and (settings["id"], settings["keep_days"]) == (
        None,
        7,
    )
    predict(server, model, rows[1:2])
    assert "without `id`" in fault(post_outcomes(server, model, rows), 409)["detail"]
    assert server.delete(f"{model}/log").status_code == 204
    predict(server, model, rows[2:])
    assert [(item["id"], item["row"]["spend"]) for item in logged(server, model)] == [
        (None, rows[1]["spend"])
    ]
    for body in ({"keep_days": 0}, {"id": " "}, {"on_failure": "shrug"}):
        assert fault(server.put(f"{model}/log", json=body))["field"] in body
    fault(server.put("/v1/models/absent/log", json={}), 404)


def test_an_answer_is_found_and_replayed_with_its_reasons(server, model):
    rows = customers(5, 1)
    reply = send(server, f"{model}@production/predict", rows, threshold=0.3, include=["explanations"])
    given, later = answer(reply), predict(server, model, rows[:1])
    items = logged(server, model, request_id=reply.headers["X-Request-Id"], include="explanations", limit=2)
    assert [item["id"] for item in items] == [row["customer"] for row in rows]
    for key, plural in (("prediction", "predictions"), ("probabilities",) * 2, ("explanations",) * 2):
        assert [item[key] for item in items] == given[plural]
    assert items[0]["row"] == {key: rows[0][key] for key in ("spend", "plan", "joined")}
    newest, first = logged(server, model, id=rows[0]["customer"])
    assert (first["model"], first["alias"], first["threshold"]) == (given["model"], "production", 0.3)
    assert (newest["alias"], newest["threshold"], [newest["prediction"]]) == (None, 0.5, later["predictions"])
    assert logged(server, model, since=newest["time"]) == [newest]
    assert len(logged(server, model, until=newest["time"].replace("Z", " 00:00"))) == 5
    for query in ({"since": "yesterday"}, {"after": "x"}, {"since": "2026-02-01", "until": "2026-01-01"}):
        assert fault(server.get(f"{model}/predictions", params=query))["field"] in query


def test_every_protocol_is_logged_and_a_refused_call_is_not(server, model):
    rows, name = customers(6, 1), model.rpartition("/")[2]
    for _ in range(2):  # the second finds the model loaded, and takes the express lane
        predict(server, model, rows[:1])
    predict(server, model, as_csv(rows[1:3]))
    answer(server.post(f"{model}/invocations", json={"dataframe_records": rows[3:4]}))
    kinds = {"customer": "BYTES", "spend": "FP64", "plan": "BYTES", "joined": "BYTES"}
    inputs = [
        {"name": key, "datatype": kind, "shape": [1], "data": [rows[4][key]]} for key, kind in kinds.items()
    ]
    answer(server.post(f"/v2/models/{name}/infer", json={"inputs": inputs}))
    fault(send(server, f"{model}/predict", as_csv([rows[5], rows[5] | {"spend": "much"}])))
    del rows[5]["customer"]
    assert codes(predict(server, model, rows[5:])) == {"missing_id"}
    assert server.delete(f"{model}/predictions", params={"id": "\u200b"}).status_code == 204  # no row's ID
    nameless, *others = logged(server, model)
    assert nameless["id"] is None
    assert sorted(item["id"] for item in others) == [f"c1-{row}" for row in (0, 0, 1, 2, 3, 4)]


def test_the_log_comes_as_csv_that_runs_no_formula(server, model):
    predict(server, model, customers(3, 1, plan=lambda _: "=1+1"))
    reply = server.get(f"{model}/predictions?limit=2", headers={"Accept": "text/csv"})
    rest = server.get(reply.links["next"]["url"], headers={"Accept": "text/csv"})
    lines = [line for page in (reply, rest) for line in csv.DictReader(io.StringIO(page.text))]
    assert [(line["id"], line["plan"]) for line in lines] == [(f"c1-{row}", "'=1+1") for row in range(3)]
    assert float(lines[0]["probability_yes"]) == logged(server, model)[0]["probabilities"][1]
    assert server.get(f"{model}/predictions?id=x", headers={"Accept": "text/csv"}).text.startswith(
        "time,model"
    )


def test_outcomes_may_be_late_repeated_corrected_or_of_strangers(server, model):
    row = customers(1, 1)[0] | {"customer": 17}
    predict(server, model, [row])
    between = datetime.now(UTC).isoformat()
    predict(server, model, [row])
    early = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    table = f"customer,churn,time\n17.0,YES,\n17,no,{between}\n17,no,{early}\n017,no,\n18,,\n"
    receipt = answer(send(server, f"{model}/outcomes", table))
    assert (receipt["rows"], receipt["matched"], receipt["unmatched"]) == (4, 2, 2)
    assert codes(receipt) == {"missing_target", "outcome_before_prediction", "unknown_ids"}
    assert [item["outcome"] for item in logged(server, model, id=17)] == ["yes", "no"]

    good = {"customer": 17, "churn": "no", "time": None}
    for bad in ({"churn": "maybe"}, {"customer": None}, {"time": "soon"}):
        assert fault(post_outcomes(server, model, [good, good | bad]))["row"] == 1
    assert "customer" in fault(send(server, f"{model}/outcomes", [{"churn": "no"}]))["detail"]
    assert logged(server, model)[0]["outcome"] == "yes"
    answer(send(server, f"{model}/outcomes", "customer,churn\nc-none,no\n17,no\n"))
    assert [item["outcome"] for item in logged(server, model)] == ["no", "no"]
    assert sum(period["outcomes"] for period in answer(server.get(f"{model}/health"))["periods"]) == 2


def test_health_sets_outcomes_beside_what_the_probabilities_promised(server, model):
    rows = customers(500, 1)
    given = predict(server, model, rows)
    [period] = answer(server.get(f"{model}/health?every=week"))["periods"]
    assert (period["rows"], period["outcomes"], period["drifted"], period["metrics"]) == (500, 0, [], None)
    assert period["expected"]["accuracy"] == pytest.approx(np.max(given["probabilities"], axis=1).mean())
    assert datetime.fromisoformat(period["start"]).weekday() == 0

    assert answer(post_outcomes(server, model, rows[:300]))["matched"] == 300
    since = datetime.now(UTC).isoformat()
    predict(server, model, customers(200, 2, spend=lambda _: None), abstain_below=0.99)
    [period] = answer(server.get(f"{model}/health", params={"every": "week", "until": since}))["periods"]
    truth, shares = [row["churn"] for row in rows[:300]], np.array(given["probabilities"])[:300, 1]
    assert period["metrics"]["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, shares))
    assert period["metrics"]["accuracy"] == metrics.accuracy_score(truth, given["predictions"][:300])
    low, high = period["intervals"]["accuracy"]
    assert low < period["expected"]["accuracy"] < high
    [period] = answer(server.get(f"{model}/health", params={"every": "week", "since": since}))["periods"]
    assert (period["rows"], period["drifted"], period["expected"]) == (200, ["spend"], None)
    assert answer(server.get(f"{model}/health?until=2020-01-01"))["periods"] == []


@pytest.mark.slow
def test_a_regression_and_a_model_without_probabilities_have_health_too(server):
    rows = customers(50, 1)
    amounts = released(server, classifier="knn", target="spend", task="regression")
    given = predict(server, amounts, rows)["predictions"]
    answer(send(server, f"{amounts}/outcomes", as_csv(rows)))
    assert [item["outcome"] for item in logged(server, amounts)] == [row["spend"] for row in rows]
    [period] = answer(server.get(f"{amounts}/health?every=week"))["periods"]
    assert period["metrics"]["mae"] == pytest.approx(
        metrics.mean_absolute_error([row["spend"] for row in rows], given)
    )

    labels = released(server, classifier="perceptron")
    predict(server, labels, rows), answer(post_outcomes(server, labels, rows))
    [period] = answer(server.get(f"{labels}/health?every=week"))["periods"]
    assert (
        period["expected"] is None
        and period["metrics"]["accuracy"] == evaluate(server, labels, rows)["metrics"]["accuracy"]
    )


def test_erasure_leaves_no_trace_in_the_logs_files(server, model):
    rows = customers(3, 77)
    predict(server, model, rows), answer(post_outcomes(server, model, rows)), predict(server, model, rows[:1])
    assert server.delete(f"{model}/predictions", params={"id": "c77-0"}).status_code == 204
    assert [(item["id"], item["outcome"]) for item in logged(server, model)] == [
        (row["customer"], row["churn"]) for row in rows[1:]
    ]
    name = model.rpartition("/")[2]
    files = [path for path in server.data_dir.rglob(f"*{name}*") if path.is_file()]
    assert {id for path in files for id in pq.read_table(path)["id"].to_pylist()} == {"c77-1", "c77-2"}
    assert "c77-0" not in server.log_path.read_text()
    assert fault(server.delete(f"{model}/predictions"))["field"] == "id"


def test_a_version_that_has_just_answered_is_deleted_only_by_force(server, model):
    server.delete(f"{model}/aliases/production")
    predict(server, model, customers(1, 1))
    assert "Logged predictions" in fault(server.delete(f"{model}:1"), 409)["detail"]
    assert server.delete(f"{model}:1?force=true").status_code == 204
    assert [item["explanations"] for item in logged(server, model, include="explanations")] == [None]
    [period] = answer(server.get(f"{model}/health"))["periods"]
    assert (period["rows"], period["drifted"], period["expected"]) == (1, None, None)
    assert codes(period) == {"version_deleted"}


def test_drift_says_what_changed(server, model):
    same = answer(send(server, f"{model}/drift", customers(500, 1)))
    assert not same["drifted"] and {column["name"] for column in same["columns"]} == {
        "spend",
        "plan",
        "joined",
    }
    found = answer(send(server, f"{model}/drift", as_csv(customers(500, 1, spend=lambda spend: spend * 100))))
    assert found["drifted"] and found["predictions"]["drifted"]
    assert [column["drifted"] for column in found["columns"]] == [True, False, False]
    assert "in 100% of rows, against 0% in training" in found["columns"][0]["message"]
    assert logged(server, model) == []
    fault(send(server, f"{model}/drift", []))


@pytest.mark.parametrize(
    "label",
    [("no", "yes"), *(pytest.param(pair, marks=pytest.mark.slow) for pair in [(False, True), ("0", "1")])],
)
def test_logged_rows_with_outcomes_retrain_a_version_that_can_stand_in(server, label):
    model = released(server, customers(400, 0, label), params={"C": 0.5}, threshold=0.4)
    name, rows = model.rpartition("/")[2], customers(300, 1, label)
    fault(server.post("/v1/datasets", json={"log": name}))
    predict(server, model, rows), answer(post_outcomes(server, model, rows[:200]))
    dataset = answer(server.post("/v1/datasets", json={"log": name}), 201)
    assert dataset["rows"] == 200
    first = answer(server.get(f"{model}:1"))
    second = answer(server.post(f"{model}@production/retrain", json={"dataset": dataset["id"]}), 201)
    assert second["version"] == 2
    for key in ("features", "classes", "positive", "threshold", "params", "recipe"):
        assert second[key] == first[key]
    answer(send(server, f"{model}:1/retrain", rows[:200]), 201)
    from_log, from_rows = (predict(server, f"{model}:{version}", rows)["probabilities"] for version in (2, 3))
    np.testing.assert_allclose(from_log, from_rows, atol=1e-9)
    answer(server.put(f"{model}/aliases/production", json={"version": 2}))
    assert "trained_on_rows" in codes(evaluate(server, f"{model}:2", rows))
    assert "trained_on_rows" not in codes(evaluate(server, f"{model}:2", rows[200:]))


def test_options_override_the_recipe(server):
    model, rows = released(server, params={"C": 0.5}, threshold=0.4, log=False), customers(100, 1)

    def retrained(**options):
        return answer(send(server, f"{model}:1/retrain", rows, **options), 201)

    assert retrained(params={"C": 2})["params"]["C"] == 2
    assert retrained(threshold=None)["threshold"] == 0.5
    assert retrained(costs={"false_positive": 1, "false_negative": 3})["threshold"] == 0.25
    assert [feature["name"] for feature in retrained(features=["plan", "region"])["features"]] == [
        "plan",
        "region",
    ]
    assert [feature["name"] for feature in retrained(exclude=["plan"])["features"]] == ["spend", "joined"]
    assert fault(send(server, f"{model}:1/retrain", rows, params={"k": 3}))["field"] == "params.k"


def test_a_challenge_compares_by_the_metric_that_both_versions_were_chosen_by(server):
    model = released(server, customers(400, 0), log=False)
    for seed in (1, 2):
        answer(send(server, f"{model}/retrain", customers(300, seed), metric="brier", cv=5), 201)
    for champion, metric in ((2, "brier"), (1, "accuracy")):
        options = {"champion": f"{model.rpartition('/')[2]}:{champion}"}
        assert answer(send(server, f"{model}:3/challenge", customers(400, 3), **options))["metric"] == metric


def test_a_challenge_promotes_only_what_is_better_on_unseen_rows(server):
    model = released(server, customers(400, 0, spend=lambda spend: 100 - spend), log=False)
    champion = f"{model.rpartition('/')[2]}@production"
    trained_on, unseen = customers(300, 1), customers(400, 2)
    answer(send(server, f"{model}/retrain", trained_on), 201)

    def challenge(ref, rows, **options):
        return send(server, f"{model}{ref}/challenge", rows, **{"champion": champion} | options)

    assert "trained on every" in fault(challenge(":2", trained_on[::-1]))["detail"]
    assert (
        fault(challenge(":2", unseen, champion=champion.replace("@production", ":1"), promote=True))["field"]
        == "champion"
    )
    assert fault(challenge(":2", unseen, metric="rmse"))["field"] == "metric"
    key = server.run("keys", "create", "--scope", "train").strip()
    body = {"rows": unseen, "champion": champion, "promote": True}
    fault(server.post(f"{model}:2/challenge", json=body, key=key), 403)

    result = answer(challenge(":2", unseen + trained_on[:50], by="region", promote=True))
    scores = [evaluate(server, f"{model}:{version}", unseen)["metrics"]["accuracy"] for version in (2, 1)]
    assert (result["verdict"], result["promoted"], result["rows"], result["left_out"]) == (
        "better",
        True,
        400,
        50,
    )
    assert result["interval"][0] < result["difference"] == pytest.approx(scores[0] - scores[1])
    assert {(part["level"], part["rows"], part["verdict"]) for part in result["segments"]} == {
        (level, 200, "better") for level in "ns"
    }
    for ref, verdict in ((":1", "worse"), (":2", "undecided")):
        result = answer(challenge(ref, unseen, metric="log_loss", promote=True))
        assert (result["verdict"], result["promoted"]) == (verdict, False)
    assert answer(server.get(f"{model}@production"))["version"] == 2


@pytest.mark.slow
def test_a_challenge_leaves_an_alias_that_moved_meanwhile(server):
    model = released(server, customers(400, 0, spend=lambda spend: 100 - spend), log=False)
    for seed in (1, 2):
        answer(send(server, f"{model}/retrain", customers(300, seed)), 201)
    options = {"champion": f"{model.rpartition('/')[2]}@production", "promote": True}
    # Two endless jobs take both slots, so that the challenge has to wait.
    blockers = [answer(train_for_ages(server, "never-published"), 202) for _ in range(2)]
    job = answer(send(server, f"{model}:2/challenge", customers(400, 3), ASYNC, **options), 202)
    answer(server.put(f"{model}/aliases/production", json={"version": 3}))
    for blocker in blockers:
        answer(server.post(f"/v1/jobs/{blocker['id']}/cancel"))
    result = ended(server, job["id"])["result"]
    assert (result["verdict"], result["promoted"]) == ("better", False) and "alias_moved" in codes(result)
    assert answer(server.get(f"{model}@production"))["version"] == 3
