"""The real tritonclient, against the answers of /predict."""

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.protocols.conftest import POINTS, ROWS, predict, train


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(server.url.removeprefix("http://")) as opened:
        yield opened


@pytest.fixture
def key(server):
    return {"headers": {"Authorization": f"Bearer {server.key}"}}


def tensor(name, array, **options):
    made = triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype))
    return made.set_data_from_numpy(array, **options)


def test_health_is_open_and_the_rest_needs_a_key(client, points):
    assert client.is_server_live() and client.is_server_ready()
    assert not client.is_model_ready(points)
    for call in (client.get_server_metadata, lambda: client.infer(points, [tensor("x", np.array(POINTS))])):
        with pytest.raises(InferenceServerException, match=r"\[401\] Send a key"):
            call()


def test_metadata_describes_the_tensors(client, key, churn):
    assert "binary_tensor_data" in client.get_server_metadata(**key)["extensions"]
    assert client.is_model_ready(churn, **key) and client.is_model_ready(churn, "1", **key)
    assert not client.is_model_ready(churn, "2", **key)
    model = client.get_model_metadata(churn, "1", **key)
    assert [
        (each["name"], each["datatype"], each["shape"]) for each in model["inputs"] + model["outputs"]
    ] == [
        ("tenure", "FP64", [-1, 1]),
        ("MonthlyCharges", "FP64", [-1, 1]),
        ("Contract", "BYTES", [-1, 1]),
        ("predict", "BYTES", [-1]),
        ("predict_proba", "FP64", [-1, 2]),
    ]
    assert model["outputs"][1]["parameters"]["classes"] == '["No","Yes"]'


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int64", "int8", "uint16"])
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_one_matrix_of_any_type(server, client, key, points, dtype, compression):
    matrix = np.array(POINTS).astype(dtype)
    inputs = [tensor("input", matrix)]
    result = client.infer(points, inputs, request_id="a1", request_compression_algorithm=compression, **key)
    assert result.as_numpy("predict").tolist() == [7, 7, 8, 8, 9, 9]
    expected = predict(server, points, matrix.tolist())
    assert result.as_numpy("predict_proba").tolist() == expected["probabilities"]
    assert result.get_response()["id"] == "a1"


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("copies", [1, 2400])
def test_named_columns_with_strings_and_missing_cells(server, client, key, churn, binary, copies):
    tenure, charges, contract = zip(*ROWS * copies, strict=True)
    inputs = [
        tensor("Contract", np.array([text or "" for text in contract], object), binary_data=binary),
        tensor("spare", np.ones(len(tenure), bool)),
        tensor("MonthlyCharges", np.array(charges, float)[:, None], binary_data=binary),
        tensor("tenure", np.array(tenure), binary_data=binary),
    ]
    result, expected = client.infer(churn, inputs, **key), predict(server, churn, ROWS * copies)
    assert [label.decode() for label in result.as_numpy("predict")] == expected["predictions"]
    assert result.as_numpy("predict_proba").tolist() == expected["probabilities"]


def test_a_large_matrix_with_missing_cells(server, client, key, points):
    matrix = np.random.default_rng(0).uniform(0, 9, (12_000, 2))
    matrix[5, 1] = np.nan
    expected = predict(server, points, np.where(np.isnan(matrix), None, matrix).tolist())
    result = client.infer(points, [tensor("input", matrix)], **key)
    assert result.as_numpy("predict_proba").tolist() == expected["probabilities"]


def test_outputs_come_as_asked(client, key, points):
    inputs = [tensor("input", np.array(POINTS))]
    asked = [
        triton.InferRequestedOutput("predict_proba", binary_data=False),
        triton.InferRequestedOutput("predict"),
    ]
    result = client.infer(points, inputs, outputs=asked, **key)
    sent = [(output["name"], "data" in output) for output in result.get_response()["outputs"]]
    assert sent == [("predict_proba", True), ("predict", False)]
    assert (7 + result.as_numpy("predict_proba").argmax(1) == result.as_numpy("predict")).all()
    assert client.infer(points, inputs, outputs=asked[1:], **key).as_numpy("predict_proba") is None
    with pytest.raises(InferenceServerException, match="classification extension"):
        client.infer(points, inputs, outputs=[triton.InferRequestedOutput("predict", class_count=2)], **key)


def test_versions_aliases_and_each_type_of_label(server, client, key):
    kinds = [
        ({"labels": [True] * 3 + [False] * 3}, "BOOL", [True, False]),
        ({"labels": ["é"] * 3 + ["z"] * 3}, "BYTES", ["é".encode(), b"z"]),
        ({"labels": [0.5] * 3 + [2.5] * 3, "task": "regression"}, "FP64", [0.5, 2.5]),
    ]
    for options, _, _ in kinds:
        train(server, "knn", "protocols-labels", rows=POINTS, params={"k": 1}, **options)
    inputs = [tensor("input", np.array(POINTS[::5]))]
    for version, (_, datatype, labels) in enumerate(kinds, 1):
        server.put("/v1/models/protocols-labels/aliases/live", json={"version": version, "force": True})
        for address in (("protocols-labels", str(version)), ("protocols-labels@live", "")):
            result = client.infer(address[0], inputs, address[1], **key)
            assert result.get_response()["model_version"] == str(version)
            assert result.get_output("predict")["datatype"] == datatype
            assert result.as_numpy("predict").tolist() == labels
    with pytest.raises(InferenceServerException, match="no output 'predict_proba'"):
        client.infer(
            "protocols-labels", inputs, outputs=[triton.InferRequestedOutput("predict_proba")], **key
        )
