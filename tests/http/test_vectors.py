"""A vector column, through every door and after a release."""

import io
import itertools
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from classifyd_client import Client
from tests.console.conftest import Visitor
from tests.http.calls import answer, every_item, fault, fit, new_name, predict, send, train
from tests.models.export.runtime import run
from tests.server import wait_until

LENGTH = 8


def tickets(count, seed, shift=0.0, length=LENGTH):
    random = np.random.default_rng(seed)
    urgent = random.integers(2, size=count)
    vectors = (random.normal(size=(count, length)) + urgent[:, None] + shift).tolist()
    return [
        {
            "id": f"t{seed}-{row}",
            "v": None if row % 20 == 1 else vectors[row],
            "age": round(random.normal(), 3),
            "urgent": ("no", "yes")[urgent[row]],
        }
        for row in range(count)
    ]


def as_parquet(rows):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), stream)
    return stream.getvalue()


def as_csv(rows):
    return pd.DataFrame([row | {"v": row["v"] and json.dumps(row["v"])} for row in rows]).to_csv(index=False)


def matrix_of(rows):
    return np.array([row["v"] or [np.nan] * LENGTH for row in rows])


def tensor(name, cells):
    data = np.where(np.isnan(cells), None, cells).ravel().tolist()
    return {"name": name, "shape": list(cells.shape), "datatype": "FP64", "data": data}


@pytest.fixture(scope="module")
def version(server):
    return train(server, "logistic", as_parquet(tickets(300, 0)), target="urgent")


@pytest.fixture(scope="module")
def model(version):
    return f"/v1/models/{version['id']}"


def test_the_record_and_the_protocols_metadata_give_the_length(server, version):
    assert version["features"][0] == {"name": "v", "type": "vector", "length": LENGTH}
    described = answer(server.get(f"/v2/models/{version['name']}"))["inputs"][0]
    assert described == {"name": "v", "datatype": "FP64", "shape": [-1, LENGTH]}


def test_rows_files_onnx_and_the_client_get_one_answer(server, version, model):
    rows = tickets(30, 1)
    expected = predict(server, model, rows)["probabilities"]
    assert [predict(server, model, [row])["probabilities"][0] for row in rows[:3]] == expected[:3]
    for file in (as_csv(rows), as_parquet(rows)):
        assert predict(server, model, file)["probabilities"] == expected
    columns = {"v": matrix_of(rows), "age": np.array([row["age"] for row in rows])}
    outputs = run(server.get(f"{model}/export.onnx").content, columns)
    np.testing.assert_allclose(outputs["probabilities"], expected, atol=1e-9)
    with Client(server.url, server.key) as client:
        frame = pd.DataFrame({"v": list(columns["v"]), "age": columns["age"]})
        answered = client.predict(version["id"], frame, batch_rows=7)
        assert answered[["probability_no", "probability_yes"]].to_numpy().tolist() == expected
        assert client.predict(version["id"], frame.to_dict("records"))["probabilities"] == expected


@pytest.mark.parametrize("count", [3, 12_000])
def test_the_protocols_take_vectors(server, version, model, count):
    rows = tickets(count, 1)
    expected = predict(server, model, rows)["predictions"]
    ages = [row["age"] for row in rows]
    infer = f"/v2/models/{version['name']}/infer"
    inputs = [tensor("v", matrix_of(rows)), tensor("age", np.array(ages))]
    assert answer(server.post(infer, json={"inputs": inputs}))["outputs"][0]["data"] == expected

    binary = matrix_of(rows).tobytes()
    inputs[0] |= {"data": None, "parameters": {"binary_data_size": len(binary)}}
    head = json.dumps({"inputs": inputs}).encode()
    headers = {"Inference-Header-Content-Length": str(len(head))}
    assert answer(server.post(infer, data=head + binary, headers=headers))["outputs"][0]["data"] == expected

    for payload in ({"dataframe_records": rows}, {"inputs": {"v": [row["v"] for row in rows], "age": ages}}):
        assert answer(server.post(f"{model}/invocations", json=payload))["predictions"] == expected
    one_row = {"inputs": {"v": rows[0]["v"], "age": ages[0]}}
    assert answer(server.post(f"{model}/invocations", json=one_row))["predictions"] == expected[:1]


def test_a_matrix_is_the_cells_of_a_lone_vector(server):
    lone = train(server, "lda", tickets(100, 0), target="urgent", features=["v"], cv=False)
    model = f"/v1/models/{lone['id']}"
    rows = tickets(80, 1)[2:20]
    expected = predict(server, model, rows)["predictions"]
    matrix = matrix_of(rows)
    assert (
        answer(server.post(f"{model}/invocations", json={"inputs": matrix.tolist()}))["predictions"]
        == expected
    )
    inferred = server.post(f"/v2/models/{lone['name']}/infer", json={"inputs": [tensor("input", matrix)]})
    assert answer(inferred)["outputs"][0]["data"] == expected


def test_a_wrong_length_is_refused_at_each_door(server, version, model):
    rows = [*tickets(2, 1), *tickets(1, 1, length=3)]
    for table in (rows, as_csv(rows), as_parquet(rows)):
        refusal = fault(send(server, f"{model}/predict", table))
        assert (refusal["row"], refusal["column"]) == (2, "v")
        assert "has 3 numbers, but the model's vectors have 8" in refusal["message"]
    inputs = [tensor("v", np.ones((2, 3))), tensor("age", np.ones(2))]
    refused = server.post(f"/v2/models/{version['name']}/infer", json={"inputs": inputs})
    assert "must have [2, 8]" in answer(refused, 422)["error"]


def test_a_vector_is_kept_explained_and_ranked_as_one_column(server, model):
    rows = tickets(60, 1)
    answered = predict(server, model, rows, keep=["v"], include=["explanations"])
    assert [kept["v"] for kept in answered["kept"]] == [row["v"] for row in rows]
    assert set(answered["explanations"][0]["contributions"]) == {"v", "age"}
    evaluated = answer(send(server, f"{model}/evaluate", rows, include=["importance"]))
    assert [each["column"] for each in evaluated["importance"]] == ["v", "age"]


def test_the_consoles_form_takes_a_vector_as_text(server, version, model):
    [row] = tickets(1, 1)
    chance = max(predict(server, model, [row])["probabilities"][0])
    page = f"/console/models/{version['name']}/1"
    visitor = Visitor(server, server.key)
    answered = visitor.post(page, data={"cell-0": json.dumps(row["v"]), "cell-1": row["age"]})
    assert answered.status_code == 200 and 'id="answer"' in answered.text
    assert f"{chance:.1%}" in answered.text
    assert "the list has 2 numbers" in visitor.post(page, data={"cell-0": "[1, 2]"}).text


def test_a_version_that_needs_another_length_cannot_stand_in(server):
    name = new_name()
    for length in (LENGTH, 4):
        fit(server, "lda", tickets(60, 0, length=length), target="urgent", name=name)
    answer(server.put(f"/v1/models/{name}/aliases/production", json={"version": 1}))
    refusal = fault(server.put(f"/v1/models/{name}/aliases/production", json={"version": 2}), 409)
    assert "a vector of 4 numbers in the column 'v'" in refusal["detail"]


@pytest.mark.slow
def test_every_plot_is_drawn(server):
    rows = [row | {"size": row["age"] ** 2} for row in tickets(100, 0)]
    model = fit(server, "lda", rows, target="urgent")
    plots = answer(server.get(f"{model}/plots"))["items"]
    assert len(plots) >= 2
    for plot in plots:
        assert server.get(plot["svg"]).status_code == 200


@pytest.mark.slow
def test_the_best_model_learns_from_a_stored_table_of_vectors(server):
    dataset = answer(send(server, "/v1/datasets", tickets(300, 0)), 201)
    assert (dataset["columns"][1]["type"], dataset["columns"][1]["length"]) == ("vector", LENGTH)
    options = {"dataset": dataset["id"], "target": "urgent", "name": new_name()}
    best = answer(server.post("/v1/train", json=options), 201)
    assert best["validation"]["scheme"]["kind"] == "shuffled"
    rows = tickets(100, 1)
    answered = predict(server, f"/v1/models/{best['id']}", rows, include=["explanations"])
    assert np.mean(np.array(answered["predictions"]) == [row["urgent"] for row in rows]) > 0.8


@pytest.mark.slow
def test_vectors_are_logged_watched_and_learned_from_again(server):
    dataset = answer(send(server, "/v1/datasets", tickets(400, 0)), 201)
    options = {"dataset": dataset["id"], "target": "urgent", "name": new_name()}
    name = answer(server.post("/v1/classifiers/logistic/train", json=options), 201)["name"]
    model = f"/v1/models/{name}"
    answer(server.put(f"{model}/aliases/production", json={"version": 1}))
    answer(server.put(f"{model}/log", json={"id": "id"}))
    rows = tickets(300, 1, shift=2)
    predict(server, f"{model}@production", rows)
    answer(send(server, f"{model}/outcomes", [{"id": row["id"], "urgent": row["urgent"]} for row in rows]))

    sent = {row["id"]: row["v"] for row in rows}
    logged = every_item(server, f"{model}/predictions", include="explanations")
    assert {item["id"]: item["row"]["v"] for item in logged} == sent
    as_text = server.get(f"{model}/predictions", params={"id": "t1-0"}, headers={"Accept": "text/csv"}).text
    assert json.loads(pd.read_csv(io.StringIO(as_text))["v"][0]) == sent["t1-0"]
    [file] = wait_until(lambda: list(server.data_dir.rglob(f"predictions/*.{name}.parquet")))
    assert {row["id"]: row["vectors"]["v"] for row in pq.read_table(file).to_pylist()} == sent

    assert answer(server.get(f"{model}/health"))["periods"][-1]["drifted"] == ["v"]
    page = Visitor(server, server.key).get(f"/console/models/{name}/health?now=1")
    assert "far from the mean vector" in page.text
    from_log = answer(server.post("/v1/datasets", json={"log": name}), 201)
    retrained = answer(server.post(f"{model}/retrain", json={"dataset": from_log["id"]}), 201)
    assert (retrained["rows"], retrained["features"][0]["length"]) == (300, LENGTH)
    refreshed = answer(server.post(f"{model}/refresh", json={}))
    assert answer(server.get(f"/v1/models/{refreshed['model']}"))["rows"] == 700


@pytest.mark.slow
def test_numbers_whose_bytes_look_like_blanks_come_back_exactly(server):
    """A vector is held as text, which nothing may trim, cut at a NUL or take for a missing cell."""
    spellings = [b"\0" * 8, b" " * 8, b"NA      ", b'\n\r\t,;"\xa0 ', b"\xff" * 6 + b"\xef?"]
    numbers = [*np.frombuffer(b"".join(spellings), "<f8").tolist(), -0.0, 5e-324, 1.0]
    rows = [
        {"id": f"r{row}", "v": [first, last], "urgent": ("no", "yes")[first > 0.5]}
        for row, (first, last) in enumerate(itertools.product(numbers, repeat=2))
    ]
    version = train(server, "logistic", rows, target="urgent", features=["v"])
    model = f"/v1/models/{version['name']}"
    answer(server.put(f"{model}/log", json={"id": "id"}))
    expected = predict(server, model, rows)["probabilities"]
    for table in (as_csv(rows), as_parquet(rows)):
        assert predict(server, model, table, include=["explanations"])["probabilities"] == expected
    answer(send(server, f"{model}/outcomes", [{"id": row["id"], "urgent": row["urgent"]} for row in rows]))

    logged = every_item(server, f"{model}/predictions")
    assert {item["id"]: item["row"]["v"] for item in logged} == {row["id"]: row["v"] for row in rows}
    from_log = answer(server.post("/v1/datasets", json={"log": version["name"]}), 201)
    retrained = answer(server.post(f"{model}/retrain", json={"dataset": from_log["id"]}), 201)
    again = predict(server, f"/v1/models/{retrained['id']}", rows)["probabilities"]
    np.testing.assert_allclose(again, expected, atol=1e-6)
