"""A model's life after its release, and the options that each method declares."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from classifyd_client import Refused, options
from service.api.routes import RESOURCES
from tests.protocols.conftest import CHURN

OPERATIONS = {operation.id: operation for resource in RESOURCES for operation in resource.operations}
TYPED = {
    "train_best": options.TrainBest,
    "train_lda": options.Train,
    "cross_validate_lda": options.CrossValidate,
    "compare": options.Compare,
    "add_dataset": options.AddDataset,
    "update_model": options.Notes,
    "predict": options.Predict,
    "transform": options.AnyTable,
    "evaluate": options.Evaluate,
    "set_log": options.SetLog,
    "list_predictions": options.FindPredictions,
    "add_outcomes": options.AddOutcomes,
    "get_model_health": options.Health,
    "check_drift": options.Drift,
    "refresh_model": options.Refresh,
    "set_refresh_schedule": options.RefreshOptions,
    "list_events": options.FindEvents,
    "retrain": options.Retrain,
    "challenge_champion": options.Challenge,
}


@pytest.mark.parametrize("id", TYPED)
def test_the_typed_options_are_the_fields_of_their_route(id):
    schema = OPERATIONS[id].body or OPERATIONS[id].query
    passed_otherwise = {"rows", "champion", "cron", "limit", "after"}
    declared = TYPED[id].__annotations__.keys() - options.Job.__annotations__.keys()
    assert declared == schema.fields.keys() - passed_otherwise


def test_a_frame_comes_back_with_its_index(client, model):
    customers = pd.read_csv(CHURN).iloc[[7, 3, 3]]
    asked = {"include": ["scores"], "keep": ["Contract"], "batch_rows": 2}
    frame, answer = (
        client.predict(model, customers, **asked),
        client.predict(model, customers.to_dict("records"), **asked),
    )
    assert list(frame) == ["Contract", "prediction", "probability_No", "probability_Yes", "score"]
    assert frame.index.tolist() == [7, 3, 3] and frame.attrs["model"] == model
    assert frame.Contract.tolist() == customers.Contract.tolist()
    assert frame.prediction.tolist() == answer["predictions"] and frame.score.tolist() == answer["scores"]
    assert frame[["probability_No", "probability_Yes"]].to_numpy().tolist() == answer["probabilities"]


def test_a_model_is_logged_scored_retrained_and_challenged(client, tmp_path):
    name, table = "client-life", pd.read_csv(CHURN)
    table["customer"] = [f"c{at}" for at in range(len(table))]
    first, later = table.iloc[:200], table.iloc[200:]
    client.train("logistic", first, target="Churn", name=name, features=["MonthlyCharges"])
    client.set_alias(name, "live", 1)
    client.set_log(name, id="customer")
    assert client.log(name)["keep_days"] == 90
    told = client.predict(f"{name}@live", later)

    [logged] = client.predictions(name, id="c207", since=datetime.now(UTC) - timedelta(hours=1))
    assert (logged["alias"], logged["prediction"]) == ("live", told.prediction[207])
    client.add_outcomes(name, later[["customer", "Churn"]])
    assert sum(period["outcomes"] for period in client.health(name)["periods"]) == 200
    assert client.add_dataset(log=name)["rows"] == 200
    assert client.drift(name, later.assign(MonthlyCharges=None))["drifted"]

    better = client.retrain(f"{name}:1", first, features=["MonthlyCharges", "tenure", "Contract"])["id"]
    assert client.challenge(better, later, champion=f"{name}@live", metric="log_loss")["verdict"] == "better"
    with pytest.raises(Refused, match=r"^409"):
        client.set_alias(name, "live", 2)
    client.set_alias(name, "live", 2, force=True)
    assert [move["version"] for move in client.alias_history(name, "live")] == [2, 1]
    client.export_onnx(better, tmp_path / "model.onnx")
    assert better.encode() in (tmp_path / "model.onnx").read_bytes()

    client.erase_predictions(name, "c207")
    assert list(client.predictions(name, id="c207")) == []
    client.stop_log(name)
    client.delete_model(f"{name}:1", force=True)
    assert [version["version"] for version in client.versions(name)] == [2]


@pytest.mark.parametrize("as_file", [False, True])
def test_none_drops_an_option_of_the_recipe(client, as_file):
    table = CHURN if as_file else pd.read_csv(CHURN)
    first = client.train(
        "lda", table, target="Churn", name="dropping", threshold=0.3, weight="tenure", cv=False
    )
    second = client.retrain(first["id"], table, threshold=None, weight=None, dataset=None)
    assert second["threshold"] == 0.5 and "weight" not in second["recipe"]
    assert client.retrain(first["id"], table)["threshold"] == 0.3


def test_a_package_is_written_and_imported_and_the_events_say_so(client, tmp_path):
    trained = client.train("lda", CHURN, target="Churn", name="packed", cv=False)
    client.export_package("packed", tmp_path / "package")
    assert client.import_package("unpacked", tmp_path / "package")["origin"]["id"] == trained["id"]
    (event,) = client.events(model="unpacked", since=datetime.now(UTC) - timedelta(hours=1))
    assert event["action"] == "version.imported"


def test_a_model_is_refreshed_and_scheduled(client):
    name, table = "client-fresh", pd.read_csv(CHURN)
    table["customer"] = [f"c{at}" for at in range(len(table))]
    history = client.add_dataset(table.iloc[:200])["id"]
    client.train("logistic", dataset=history, target="Churn", name=name, features=["tenure"])
    client.set_alias(name, "production", 1)
    client.set_log(name, id="customer")
    client.predict(name, table.iloc[200:])
    client.add_outcomes(name, table.iloc[200:][["customer", "Churn"]])
    assert client.model(client.refresh(name)["model"])["rows"] == 400
    assert client.model(client.refresh(name, dataset=None)["model"])["rows"] == 200

    assert client.set_refresh_schedule(name, "0 3 1 * *", promote=True) == client.refresh_schedule(name)
    client.delete_refresh_schedule(name)
    with pytest.raises(Refused, match=r"^404"):
        client.refresh_schedule(name)


def test_outcomes_can_say_that_their_column_time_means_something_else(client):
    rows = [{"who": at, "x": at % 7, "y": "ab"[at % 7 > 2]} for at in range(30)]
    name = client.train("logistic", rows, target="y", features=["x"], cv=False, name="client-times")["name"]
    client.set_log(name, id="who")
    client.predict(name, rows)
    outcomes = [row | {"time": "2001-01-01"} for row in rows]
    assert client.add_outcomes(name, outcomes)["matched"] == 0
    assert client.add_outcomes(name, outcomes, time=None)["matched"] == 30
