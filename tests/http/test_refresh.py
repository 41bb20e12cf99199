"""Refresh, over HTTP."""

import hashlib
import io
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.http.calls import answer, codes, evaluate, every_item, fault, predict, send
from tests.http.test_monitoring import as_csv, customers, post_outcomes
from tests.operations.helpers import ASYNC, at_once, ended, train_for_ages, versions


def turned(count, seed, **options):
    """Customers among whom the low spenders leave, as the high ones did before."""
    return customers(count, seed, spend=lambda spend: round(100 - spend, 3), **options)


def deployed(server, rows, classifier="logistic", **options):
    """The path of a name whose first version was trained on a stored table, with its log on."""
    dataset = answer(send(server, "/v1/datasets", rows), 201)["id"]
    name = f"fresh-{np.random.default_rng().integers(10**12)}"
    options = {
        "target": "churn",
        "exclude": ["customer", "region"],
        "name": name,
        "dataset": dataset,
    } | options
    answer(
        server.post(f"/v1/classifiers/{classifier}/train" if classifier else "/v1/train", json=options), 201
    )
    model = f"/v1/models/{name}"
    answer(server.put(f"{model}/aliases/production", json={"version": 1}))
    answer(server.put(f"{model}/log", json={"id": "customer"}))
    return model


def name_of(model):
    return model.rpartition("/")[2]


def live_through(server, model, rows):
    predict(server, f"{model}@production", rows)
    answer(post_outcomes(server, model, rows))


def refresh(server, model, **options):
    return answer(server.post(f"{model}/refresh", json=options))


def events(server, model, action):
    return every_item(server, "/v1/events", model=name_of(model), action=action)


def in_production(server, model):
    return answer(server.get(f"{model}@production"))


def stored_rows(server, dataset):
    """The rows of the stored Parquet file that has a dataset's checksum."""
    sha256 = answer(server.get(f"/v1/datasets/{dataset}"))["sha256"]
    contents = (path.read_bytes() for path in server.data_dir.rglob("datasets/*"))
    content = next(content for content in contents if hashlib.sha256(content).hexdigest() == sha256)
    return pq.read_table(io.BytesIO(content)).to_pylist()


@pytest.fixture
def stale(server):
    """A model, and logged outcomes that contradict its history."""
    model = deployed(server, turned(100, 0))
    live_through(server, model, customers(600, 1))
    return model


def test_a_stale_model_is_replaced_by_one_of_all_the_rows(server, stale):
    before = in_production(server, stale)
    found = refresh(server, stale, promote=True)
    after, challenge = in_production(server, stale), found["challenge"]
    assert (found["model"], found["promoted"], found["new_outcomes"]) == (after["id"], True, 600)
    assert (after["version"], after["rows"], after["dataset"]) == (2, 700, found["dataset"])
    assert (challenge["verdict"], challenge["rows"], challenge["left_out"]) == ("better", 300, 0)
    assert found["reason"].endswith("so production now points to it.") and found["warnings"] == []
    for key in ("features", "target", "classes", "positive", "recipe"):
        assert after[key] == before[key]

    newest = customers(600, 1)[300:]
    assert (
        challenge["champion_score"] == evaluate(server, f"{stale}:1", newest)["metrics"][challenge["metric"]]
    )
    for rows in (turned(100, 0) + customers(600, 1)[:300], turned(100, 0) + customers(600, 1)):
        answer(send(server, f"{stale}:1/retrain", rows), 201)
    assert (
        challenge["challenger_score"]
        == evaluate(server, f"{stale}:3", newest)["metrics"][challenge["metric"]]
    )
    refreshed, by_hand = (
        predict(server, f"{stale}:{version}", newest)["probabilities"] for version in (2, 4)
    )
    np.testing.assert_allclose(refreshed, by_hand, atol=1e-9)
    [event] = events(server, stale, "refresh.finished")
    assert (event["details"]["model"], event["details"]["reason"]) == (found["model"], found["reason"])


def test_the_alias_moves_only_if_asked_and_only_for_a_better_version(server, stale):
    key = server.run("keys", "create", "--scope", "train", "--name", name_of(stale)).strip()
    fault(server.post(f"{stale}/refresh", json={"promote": True}, key=key), 403)
    found = answer(server.post(f"{stale}/refresh", key=key))
    assert (found["challenge"]["verdict"], found["promoted"]) == ("better", False)
    steady = deployed(server, customers(1000, 0))
    live_through(server, steady, customers(200, 1))
    found = refresh(server, steady, promote=True)
    assert found["model"] and not found["promoted"] and "not clearly better" in found["reason"]
    assert [in_production(server, model)["version"] for model in (stale, steady)] == [1, 1]


def test_too_few_new_outcomes_train_nothing(server):
    model = deployed(server, customers(200, 0))
    assert refresh(server, model)["new_outcomes"] == 0
    live_through(server, model, customers(60, 1))
    found = refresh(server, model)
    assert (found["model"], found["challenge"], found["promoted"]) == (None, None, False)
    assert "60 new outcome(s)" in found["reason"]
    assert refresh(server, model, min_outcomes=60)["model"]
    answer(post_outcomes(server, model, customers(60, 1)))  # sent again, they are not new
    assert refresh(server, model, min_outcomes=1)["new_outcomes"] == 0


def test_two_refreshes_at_once_store_one_version(server, stale):
    found = at_once(2, lambda _: refresh(server, stale, promote=True))
    assert sorted(each["promoted"] for each in found) == [False, True]
    assert versions(server, name_of(stale)) == [1, 2]


def test_a_repeated_call_gets_the_first_answer(server, stale):
    first, second = (
        answer(server.post(f"{stale}/refresh", json={"promote": True}, headers={"Idempotency-Key": stale}))
        for _ in range(2)
    )
    assert first == second and first["promoted"]


def test_each_row_is_learned_once_and_with_its_latest_outcome(server, stale):
    refresh(server, stale)
    answer(server.put(f"{stale}/aliases/shadow", json={"version": 2}))
    later = customers(150, 2)
    predict(server, f"{stale}@shadow", later)
    live_through(server, stale, later)
    answer(
        post_outcomes(
            server, stale, [{"customer": "c1-0", "churn": "no"}, {"customer": "c1-1", "churn": "yes"}]
        )
    )
    found = refresh(server, stale)
    outcomes = {row["customer"]: row["churn"] for row in stored_rows(server, found["dataset"])}
    assert (found["new_outcomes"], answer(server.get(f"{stale}:3"))["rows"], len(outcomes)) == (150, 850, 850)
    assert (outcomes["c1-0"], outcomes["c1-1"]) == ("no", "yes")


def test_a_history_made_from_the_log_is_not_counted_twice(server, stale):
    dataset = answer(server.post("/v1/datasets", json={"log": name_of(stale)}), 201)["id"]
    answer(server.post(f"{stale}/retrain", json={"dataset": dataset}), 201)
    answer(server.put(f"{stale}/aliases/production", json={"version": 2}))
    live_through(server, stale, customers(120, 2))
    found = refresh(server, stale)
    assert (found["new_outcomes"], answer(server.get(f"{stale}:3"))["rows"]) == (120, 720)


def test_erased_ids_do_not_come_back(server, stale):
    refresh(server, stale, promote=True)
    for id in ("c0-5", "c1-7"):  # one of the first history, and one that a refresh took from the log
        assert server.delete(f"{stale}/predictions", params={"id": id}).ok
    live_through(server, stale, customers(100, 2))
    ids = {row["customer"] for row in stored_rows(server, refresh(server, stale)["dataset"])}
    assert len(ids) == 798 and not ids & {"c0-5", "c1-7"}


def test_an_erasure_names_each_refreshed_dataset_and_says_which_is_the_history(server, stale):
    def erase():
        return server.delete(f"{stale}/predictions", params={"id": "c1-7"})

    first = refresh(server, stale)["dataset"]
    live_through(server, stale, customers(100, 2))
    second = refresh(server, stale)["dataset"]
    report = answer(erase())
    assert {first, second} <= set(report["datasets"])
    assert f"Refresh again before you delete {second}," in report["message"]
    live_through(server, stale, customers(100, 3))
    third = refresh(server, stale)["dataset"]
    report = answer(erase())
    assert third not in report["datasets"] and "Refresh again" not in report["message"]


def test_a_refresh_deletes_the_datasets_of_deleted_versions_but_never_the_history(server, stale):
    def stored():
        return [server.get(f"/v1/datasets/{dataset}").ok for dataset in datasets]

    datasets = [in_production(server, stale)["dataset"]]
    for seed in range(2, 6):
        live_through(server, stale, customers(100, seed))
        datasets.append(refresh(server, stale)["dataset"])
    answer(server.post(f"{stale}:1/retrain", json={"dataset": datasets[2]}), 201)
    for version in (2, 3, 5):
        assert server.delete(f"{stale}:{version}").status_code == 204
    assert refresh(server, stale)["model"] is None
    assert stored() == [True, False, True, True, True]
    live_through(server, stale, customers(100, 6))
    assert len(stored_rows(server, refresh(server, stale)["dataset"])) == 1200
    refresh(server, stale)
    assert stored() == [True, False, True, True, False]


def test_rows_that_cannot_judge_are_learned_and_kept_all_the_same(server):
    unchanging = customers(200, 0)
    model = deployed(server, unchanging)
    for month, churn in enumerate(("yes", "no"), start=2):
        live_through(server, model, [row | {"churn": churn} for row in unchanging])
        found = refresh(server, model, promote=True, min_outcomes=50)
        assert found["model"] == f"{name_of(model)}:{month}"
        assert (found["challenge"], found["promoted"]) == (None, False)
        assert "could not be judged" in found["reason"]
    assert len(stored_rows(server, found["dataset"])) == 400
    live_through(server, model, turned(1000, 1))
    assert refresh(server, model)["challenge"]["rows"] == 500


def test_history_that_is_missing_is_never_passed_over_in_silence(server, stale):
    first = in_production(server, stale)
    answer(send(server, f"{stale}/retrain", turned(100, 0)), 201)  # from rows that are not stored
    answer(server.put(f"{stale}/aliases/uploaded", json={"version": 2}))
    found = refresh(server, stale, alias="uploaded")
    assert codes(found) == {"no_history"} and "no_history" in codes(answer(server.get(f"{stale}:3")))
    named = refresh(server, stale, alias="uploaded", dataset=first["dataset"])
    assert answer(server.get(f"{stale}:4"))["rows"] == 700 and codes(named) == {"history_left_out"}
    assert server.delete(f"/v1/datasets/{named['dataset']}").status_code == 204
    assert server.post(f"{stale}/refresh", json={"alias": "uploaded"}).json()["code"] == "history_missing"
    assert codes(refresh(server, stale, alias="uploaded", dataset=first["dataset"])) == {"history_left_out"}


def test_a_blank_dataset_is_refused_and_not_taken_for_no_history(server):
    model = deployed(server, turned(100, 0))
    assert "no dataset" in fault(server.post(f"{model}/refresh", json={"dataset": ""}), 404)["detail"]
    schedule = {"cron": "@yearly", "dataset": ""}
    assert "no dataset" in fault(server.put(f"{model}/refresh/schedule", json=schedule), 404)["detail"]


def test_a_long_idempotency_key_is_refused_as_by_every_other_job(server):
    model = deployed(server, turned(100, 0))
    for path, body in ((f"{model}/refresh", {}), ("/v1/datasets", {"rows": turned(5, 0)})):
        refusal = server.post(path, json=body, headers={"Idempotency-Key": "k" * 256})
        assert fault(refusal)["field"] == "Idempotency-Key"


def test_a_refresh_that_cannot_run_says_why_as_an_event_too(server):
    model = deployed(server, customers(200, 0))
    answer(server.put(f"{model}/log", json={"id": None}))
    reasons = [
        fault(server.post(f"{model}/refresh", json=body), 409)["detail"] for body in ({}, {"alias": "live"})
    ]
    assert "without `id`" in reasons[0] and "no alias 'live'" in reasons[1]
    assert [event["details"]["reason"] for event in events(server, model, "refresh.failed")] == reasons[::-1]
    fault(server.post("/v1/models/absent/refresh"), 404)
    fault(server.post(f"{model}/refresh", json={"dataset": "absent"}), 404)


def test_an_event_quotes_no_cell_of_a_history_that_cannot_be_read(server, stale):
    dataset = answer(send(server, "/v1/datasets", customers(50, 3, spend=lambda _: "a secret")), 201)["id"]
    assert "a secret" in fault(server.post(f"{stale}/refresh", json={"dataset": dataset}))["detail"]
    [event] = events(server, stale, "refresh.failed")
    assert "`spend`" in event["details"]["reason"] and "secret" not in str(event)


@pytest.mark.parametrize("label", [(False, True), ("0", "1"), (3, 10)])
def test_labels_keep_their_type(server, label):
    model = deployed(server, turned(100, 0, label=label))
    live_through(server, model, customers(400, 1, label))
    assert refresh(server, model, promote=True)["promoted"]
    assert repr(in_production(server, model)["classes"]) == repr(list(label))


def test_a_class_that_is_new_in_the_outcomes_is_learned_but_not_promoted(server):
    def graded(rows, grades):
        return [row | {"churn": grades[int(np.searchsorted([45, 52, 60], row["spend"]))]} for row in rows]

    model = deployed(server, graded(customers(200, 0), "bcdd"))
    live_through(server, model, graded(customers(600, 1), "bcda"))
    found = refresh(server, model, promote=True)
    assert answer(server.get(f"/v1/models/{found['model']}"))["classes"] == ["a", "b", "c", "d"]
    assert found["challenge"]["verdict"] == "better" and not found["promoted"]
    assert "its classes would change" in found["reason"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda spend: "high" if spend > 50 else "low", lambda spend: spend),
        (lambda spend: [spend, 1], lambda spend: [spend, 1, 2]),
    ],
    ids=["words became numbers", "vectors grew"],
)
def test_rows_from_before_a_column_changed_are_left_out_and_stop_no_refresh(server, before, after):
    model = deployed(server, customers(100, 0, spend=before))
    live_through(server, model, customers(50, 1, spend=before))
    dataset = answer(send(server, "/v1/datasets", customers(100, 2, spend=after)), 201)["id"]
    options = {"dataset": dataset, "target": "churn", "exclude": ["customer", "region"]}
    for version, seed in ((2, 3), (3, 4)):  # the rows of the second are as good as the third's
        answer(server.post("/v1/classifiers/logistic/train", json=options | {"name": name_of(model)}), 201)
        answer(server.put(f"{model}/aliases/production", json={"version": version, "force": True}))
        live_through(server, model, customers(80, seed, spend=after))
    found = refresh(server, model)
    [warning] = found["warnings"]
    assert warning["code"] == "rows_left_out" and f"50 row(s) that {name_of(model)}:1" in warning["message"]
    assert found["new_outcomes"] == 160 and len(stored_rows(server, found["dataset"])) == 260


def test_the_new_version_reads_cells_as_the_old_one_did(server):
    def in_german(rows):
        cells = (
            (row, f"{row['spend']:.2f}".replace(".", ","), date.fromisoformat(row["joined"])) for row in rows
        )
        lines = [f"{row['customer']};{spend} %;{day:%d.%m.%Y};{row['churn']}" for row, spend, day in cells]
        return "\n".join(["customer;spend;joined;churn", *lines])

    model = deployed(server, in_german(turned(100, 0)), exclude=["customer"])
    rows = customers(400, 1)
    predict(server, model, in_german(rows))
    answer(post_outcomes(server, model, rows))
    found = refresh(server, model, promote=True)
    assert (
        found["promoted"]
        and 0.2 < np.mean([row["spend"] for row in stored_rows(server, found["dataset"])]) < 0.8
    )
    ambiguous = "customer;spend;joined\nc;60,000 %;03.04.2024"
    plain = [{"customer": "c", "spend": 0.6, "joined": "2024-04-03"}]
    assert (
        predict(server, model, ambiguous)["probabilities"] == predict(server, model, plain)["probabilities"]
    )


def test_a_quantity_is_refreshed_in_the_order_of_its_clock(server):
    def sales(first, count, slope):
        rng = np.random.default_rng(first)
        days = [date(2020, 1, 1) + timedelta(first + at // 4) for at in range(count)]
        return [
            {"customer": f"{first}-{at}", "day": str(day), "x": x, "churn": slope * x + rng.normal(0, 0.1)}
            for at, (day, x) in enumerate(zip(days, rng.normal(size=count).tolist(), strict=True))
        ]

    options = {"task": "regression", "exclude": ["customer"], "cv": {"time": "day"}}
    model = deployed(server, as_csv(sales(0, 100, 1)), "knn", **options)
    later = sales(100, 400, -1)
    live_through(server, model, later[::-1])
    found = refresh(server, model, promote=True)
    assert found["promoted"] and found["challenge"]["metric"] == "rmse"
    on_the_latest = evaluate(server, f"{model}:1", later[200:])["metrics"]["rmse"]
    assert found["challenge"]["champion_score"] == pytest.approx(on_the_latest)
    days = [row["day"] for row in stored_rows(server, found["dataset"])]
    assert len(days) == 500 and days == sorted(days)


def test_groups_and_weights_come_from_the_log(server):
    def weighted(rows):
        return [
            row | {"family": f"f{at // 3}-{row['customer'][1]}", "worth": 1 + at % 2}
            for at, row in enumerate(rows)
        ]

    model = deployed(server, weighted(turned(100, 0)), cv={"groups": "family"}, weight="worth")
    live_through(server, model, customers(150, 1))
    assert server.post(f"{model}/refresh").json()["code"] == "column_not_logged"
    live_through(server, model, weighted(customers(450, 2)))
    found = refresh(server, model, promote=True)
    assert (
        found["promoted"]
        and codes(found) == {"rows_left_out"}
        and in_production(server, model)["rows"] == 550
    )


@pytest.mark.slow
def test_the_best_model_is_refreshed_with_its_goal(server):
    model = deployed(server, turned(150, 0), None, threshold={"recall": 0.8}, classifiers=["logistic", "lda"])
    live_through(server, model, customers(800, 1))
    assert refresh(server, model, promote=True)["promoted"]
    after = in_production(server, model)
    assert "leaderboard" in after and after["recipe"]["threshold"] == {"recall": 0.8}


@pytest.mark.slow
def test_an_alias_that_moved_meanwhile_stays_even_if_it_moved_back(server, stale):
    answer(send(server, f"{stale}/retrain", turned(100, 2)), 201)
    blockers = [answer(train_for_ages(server, "never-published"), 202) for _ in range(2)]
    job = answer(server.post(f"{stale}/refresh", json={"promote": True}, headers=ASYNC), 202)
    answer(server.put(f"{stale}/aliases/production", json={"version": 2}))
    answer(server.post(f"{stale}/aliases/production/rollback", json={"expect": 2}))
    for blocker in blockers:
        answer(server.post(f"/v1/jobs/{blocker['id']}/cancel"))
    found = ended(server, job["id"])["result"]
    assert (found["challenge"]["verdict"], found["promoted"]) == ("better", False)
    assert "someone moved production" in found["reason"] and in_production(server, stale)["version"] == 1


def test_a_schedule_is_set_read_and_deleted(server):
    model = deployed(server, customers(100, 0))
    path = f"{model}/refresh/schedule"
    fault(server.get(path), 404)
    for cron in ("monthly", "* * * * * *", "0 0 31 2 *", "61 * * * *", "@never"):
        assert fault(server.put(path, json={"cron": cron}))["field"] == "cron"
    fault(server.put(path, json={"cron": "@daily", "alias": "live"}), 404)
    key = server.run("keys", "create", "--scope", "train", "--name", name_of(model)).strip()
    fault(server.put(path, json={"cron": "@daily"}, key=key), 403)
    schedule = answer(server.put(path, json={"cron": "0 3 1 * *", "promote": True}))
    assert schedule == answer(server.get(path, key=key))
    assert (schedule["alias"], schedule["min_outcomes"], schedule["promote"]) == ("production", 100, True)
    following = datetime.fromisoformat(schedule["next_run_at"])
    assert (following.day, following.hour) == (1, 3) and 0 <= (following - datetime.now(UTC)).days <= 31
    assert server.delete(path).status_code == 204
    fault(server.delete(path), 404)
    assert [len(events(server, model, f"schedule.{action}")) for action in ("set", "deleted")] == [1, 1]


def test_a_name_that_starts_again_inherits_no_schedule(server):
    model = deployed(server, customers(100, 0))
    answer(server.put(f"{model}/refresh/schedule", json={"cron": "@daily"}))
    for path in (f"{model}/aliases/production", f"{model}:1"):
        assert server.delete(path).status_code == 204
    answer(
        send(server, "/v1/classifiers/lda/train", customers(100, 1), target="plan", name=name_of(model)), 201
    )
    assert "no refresh schedule" in fault(server.get(f"{model}/refresh/schedule"), 404)["detail"]
