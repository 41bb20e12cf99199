"""A downloaded ONNX file answers as the service does."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pandas as pd
import pytest

from tests.docs.pages import examples_of
from tests.http.calls import answer, fault, fit, new_name, predict, send
from tests.models.export.runtime import assert_same_answer, run, without_telemetry
from tests.server import Server
from tests.service.store.released import table
from tests.service.store.test_whole_service import unpack


def download(server, model):
    response = server.get(f"{model}/export.onnx")
    assert response.status_code == 200, response.text
    return response.content


def metadata_of(file):
    return {entry.key: entry.value for entry in onnx.load_from_string(file).metadata_props}


def assert_as_served(server, model, rows, columns):
    served = predict(server, model, rows)
    outputs = run(download(server, model), columns)
    assert_same_answer(outputs, served["predictions"], served.get("probabilities"))


def test_the_manuals_recipe_gives_the_services_answer(server, churn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "churn.onnx").write_bytes(file := download(server, churn))
    without_telemetry()
    [recipe], names = examples_of("docs/guides/export.md", "python"), {}
    exec(recipe, names)
    served = predict(server, churn, pd.DataFrame(names["columns"]).to_csv(index=False))
    outputs = {"label": names["labels"], "probabilities": names["probabilities"]}
    assert_same_answer(outputs, served["predictions"], served["probabilities"])
    metadata = metadata_of(file)
    assert metadata["model"] == served["model"] and json.loads(metadata["classes"]) == ["No", "Yes"]


def test_cells_are_read_as_the_service_reads_them(server):
    random = np.random.default_rng(0)
    training = {
        "plan": ["Basic plan", "Plus", "PLUS", "unknown"],
        "member": ["Yes", "No", "NA"],
        "floor": ["1", "2", "3+"],
        "age": ["20", "35", "60", "-999"],
        "seen": ["2024-03-01T11:30:00-08:00", "2024-03-02T22:30:00-08:00"],
        "y": ["a", "b"],
    }
    rows = pd.DataFrame({name: random.choice(cells, 80) for name, cells in training.items()})
    model = fit(server, "logistic", rows.to_csv(index=False), target="y", missing=["unknown", "-999"])
    cells = {
        "plan": ["basic plan", "BASIC PLAN", "Basic Plan", "plus", "PLUS", "unknown", "Unknown", ""],
        "member": ["true", "Y", "0", "1.0", "OFF", "N/A", "NaN", "maybe"],
        "floor": ["1.0", "2", "3+", "4", "-999.0", "", "1", "2.0"],
        "age": [-999.0, 20.0, 41.5, 60.0] * 2,
    }
    [(name, offset)] = json.loads(metadata_of(download(server, model))["utc_offsets"]).items()
    assert (name, offset) == ("seen", -8 * 3600)
    times = np.array(["2024-03-01T11:30:00", "2024-03-02T22:30:00"] * 4, "datetime64[s]")
    columns = {name: np.array(each) for name, each in cells.items()} | {"seen": times.astype(float) - offset}
    assert_as_served(server, model, pd.DataFrame(cells | {"seen": times}).to_csv(index=False), columns)


def test_what_has_no_exact_form_is_refused_by_name(server):
    def refusal(classifier, **options):
        return fault(server.get(f"{fit(server, classifier, table(), target='left', **options)}/export.onnx"))

    assert "knn" in refusal("knn", exclude=["note"])["detail"]
    assert refusal("logistic", types={"note": "text"})["column"] == "note"


@pytest.mark.slow
def test_a_worker_loads_onnx_only_to_export():
    check = "import sys, service.server.asgi; sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def old_tables_columns():
    """The rows of the table that each release's store was trained on, and the same as a graph's inputs."""
    rows = table() + b"\n,unseen,,,no"
    frame = pd.DataFrame([line.split(",") for line in rows.decode().splitlines()[1:]]).to_numpy(str).T
    days = frame[2].astype("datetime64[s]")
    columns = {
        "tenure": pd.to_numeric(frame[0]).astype(float),
        "plan": frame[1],
        "joined": np.where(np.isnat(days), np.nan, days.astype(float)),
    }
    return rows, columns


@pytest.mark.slow
def test_the_best_model_agrees(server):
    options = {"classifiers": ["logistic", "forest", "lda"], "exclude": ["note"], "name": new_name()}
    version = answer(send(server, "/v1/train", table(), target="left", **options), 201)
    assert_as_served(server, f"/v1/models/{version['id']}", *old_tables_columns())


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_each_releases_versions_agree_unless_they_read_text(tmp_path, release):
    expected, exported = unpack(release, tmp_path / "data"), 0
    with Server(tmp_path / "data") as server:
        for model in (f"/v1/models/{ref}" for ref in expected["answers"]):
            if {"name": "note", "type": "text"} in answer(server.get(model))["features"]:
                assert fault(server.get(f"{model}/export.onnx"))["column"] == "note"
            else:
                assert_as_served(server, model, *old_tables_columns())
                exported += 1
    assert exported
