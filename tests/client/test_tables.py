"""Every form of a table means the same, and a large one is split unseen."""

import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from classifyd_client import Client, Refused
from tests.protocols.conftest import CHURN, FEATURES, POINTS, ROWS, predict

FRAME = pd.DataFrame(ROWS, columns=FEATURES)
FORMS = {
    "lists": ROWS,
    "dicts with NaN": FRAME.to_dict("records"),
    "frame": FRAME[FEATURES[::-1]].set_axis([9, 4, 4]),
    "unnamed frame": pd.DataFrame(ROWS),
    "nullable frame": FRAME.convert_dtypes(),
    "categorical frame": FRAME.astype({"Contract": "category"}),
    "object array": FRAME.to_numpy(),
    "record array": FRAME[FEATURES[::-1]].to_records(index=False),
    "scalars": [
        (np.int8(3), Decimal("80.5"), np.str_(ROWS[0][2])),
        (60, np.float32("nan"), "Two year"),
        ROWS[2],
    ],
}


def assert_same(answer, expected):
    if isinstance(answer, pd.DataFrame):
        by_row = {"predictions": answer.prediction, "probabilities": answer.filter(like="probability_")}
        by_row |= {"scores": answer.score} if "score" in answer else {}
        answer = answer.attrs | {key: values.to_numpy().tolist() for key, values in by_row.items()}
    assert answer == expected


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("batch_rows", [None, 2])
def test_each_form_predicts_as_plain_rows_do(server, client, model, form, batch_rows):
    answer = client.predict(model, FORMS[form], batch_rows=batch_rows, include=["scores"], threshold=0.2)
    assert_same(answer, predict(server, model, ROWS, include=["scores"], threshold=0.2))


def test_a_file_a_frame_dicts_and_a_dataset_train_the_same_model(client):
    frame = pd.read_csv(CHURN)
    options = {"target": "Churn", "name": "client-forms", "cv": False, "params": {"C": np.float32(0.5)}}
    options |= {"features": FEATURES, "positive": "No"}
    versions = [
        client.train("logistic", table, **options)
        for table in (CHURN, str(CHURN), frame, frame.to_dict("records"))
    ]
    versions.append(client.train("logistic", dataset=client.add_dataset(frame)["id"], **options))
    assert {(version["params"]["C"], version["positive"]) for version in versions} == {(0.5, "No")}
    first, *others = (client.predict(version["id"], ROWS)["probabilities"] for version in versions)
    assert all(np.allclose(first, other, rtol=0, atol=1e-9) for other in others)


def test_arrays_train_and_whole_labels_stay_whole(client):
    X, y = np.array(POINTS), np.array([7, 7, 8, 8, 9, 9])
    for table, target in (
        (X, {"labels": y}),
        (pd.DataFrame({"x0": X[:, 0], "x1": X[:, 1], "y": y}), {"target": "y"}),
    ):
        version = client.train("lda", table, name="client-arrays", cv=False, **target)["id"]
        assert repr(client.predict(version, X)["predictions"]) == "[7, 7, 8, 8, 9, 9]"
    assert client.transform(version, X, batch_rows=4) == client.transform(version, X)


def test_dates_of_every_kind_are_dates(client):
    days = pd.date_range("2026-01-01", periods=40, unit="ns")
    table = pd.DataFrame({"day": days, "late": np.arange(40) >= 20})
    version = client.train("logistic", table, target="late", name="client-dates", cv=False)
    assert version["features"] == [{"name": "day", "type": "date"}]
    expected = client.predict(version["id"], [["2026-02-05"], [None]])
    stamps = np.array([["2026-02-05"], ["NaT"]], "datetime64[ns]")
    for rows in (stamps, pd.DataFrame(stamps, columns=["day"]), [[date(2026, 2, 5)], [pd.NaT]]):
        assert_same(client.predict(version["id"], rows), expected)


def test_a_file_is_scored_to_csv_and_evaluated(client, model, tmp_path):
    said = client.predict_to_csv(model, CHURN, destination=tmp_path / "scored.csv", keep=["Churn"])
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert said == {"model": model, "warning_codes": []}
    assert scored["prediction"].tolist() == client.predict(model, CHURN)["predictions"]
    accuracy = (scored["prediction"] == scored["Churn"]).mean()
    assert client.evaluate(model, CHURN)["metrics"]["accuracy"] == pytest.approx(accuracy)


def test_a_file_is_scored_to_parquet(client, model, tmp_path):
    said = client.predict_to_parquet(model, CHURN, destination=tmp_path / "scored.parquet")
    assert said == {"model": model, "warning_codes": []}
    scored = pd.read_parquet(tmp_path / "scored.parquet")
    assert scored["prediction"].tolist() == client.predict(model, CHURN)["predictions"]


def test_batches_stay_with_one_version_while_a_newer_appears(server, client, relay):
    def train(label):
        client.train("knn", [[0], [1]], labels=[label, "z"], name="client-pinned", cv=False, params={"k": 1})

    train("old")
    relay.script = [None, lambda: train("new")]
    answer = Client(relay.url, server.key).predict("client-pinned", np.zeros((250_000, 1)))
    assert len(relay.seen) == 3
    assert (answer["model"], answer["predictions"]) == ("client-pinned:1", ["old"] * 250_000)
    assert client.predict("client-pinned", [[0]])["predictions"] == ["new"]


def logged_release(client, name):
    """Two versions that answer "old" and "new", with the log on and `production` at the first."""
    for label in ("old", "new"):
        client.train("knn", [[0], [1]], labels=[label, "z"], name=name, cv=False, params={"k": 1})
    client.set_alias(name, "production", 1)
    client.set_log(name)
    return f"{name}@production"


def test_every_batch_is_logged_with_its_alias(client):
    client.predict(logged_release(client, "client-batched"), [[0]] * 5, batch_rows=2)
    assert [item["alias"] for item in client.predictions("client-batched")] == ["production"] * 5


@pytest.mark.parametrize("change", ["moved", "deleted"])
def test_batches_stay_with_one_version_whatever_becomes_of_the_alias(server, client, relay, change):
    name = f"client-{change}"
    changes = {
        "moved": lambda: client.set_alias(name, "production", 2, force=True),
        "deleted": lambda: client.delete_alias(name, "production"),
    }
    relay.script = [None, changes[change]]
    answer = Client(relay.url, server.key).predict(logged_release(client, name), [[0]] * 8, batch_rows=2)
    assert (answer["model"], answer["predictions"]) == (f"{name}:1", ["old"] * 8)
    assert len(relay.seen) == 5


def test_a_warning_of_several_batches_comes_once(client, model):
    answer = client.predict(model, [ROWS[0], [1, 50, "Weekly"], [1, 50, "Weekly"]], batch_rows=1)
    assert [warning["code"] for warning in answer["warnings"]] == ["unseen_category"]


@pytest.mark.parametrize(("cell", "status"), [("many", 422), (float("inf"), 400)])
def test_a_bad_cell_is_placed_in_the_whole_table(client, model, cell, status):
    rows = [dict(zip(FEATURES, row, strict=True)) for row in [*ROWS * 2, [1, 2, ""], [1, cell, ""]]]
    with pytest.raises(Refused, match=f"^{status}: Row 7") as raised:
        client.predict(model, rows, batch_rows=3)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.row, error.column) == (status, 7, "MonthlyCharges")
    assert error.request_id and error.errors[0]["message"].startswith("Row 7")


@pytest.mark.parametrize("table", [np.zeros(3), FRAME["tenure"], None])
def test_what_is_no_table_is_refused(client, model, table):
    with pytest.raises(Refused, match=r"^422: .*rows"):
        client.predict(model, table)


def test_no_rows_get_no_answers(client, model):
    assert client.predict(model, [])["predictions"] == []
    assert list(client.predict(model, FRAME[:0])) == ["prediction", "probability_No", "probability_Yes"]
