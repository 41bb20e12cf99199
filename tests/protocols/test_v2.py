"""What other clients of the protocol send, and what no client should."""

import json
import struct

import numpy as np
import pytest

from tests.protocols.conftest import POINTS, ROWS, predict

LENGTH = "Inference-Header-Content-Length"


def matrix(**changes):
    return {"name": "input", "shape": [1, 2], "datatype": "FP64", "data": [1, 2]} | changes


def column(name, data, datatype="FP64", **more):
    return {"name": name, "shape": [len(data), 1], "datatype": datatype, "data": data, **more}


def binary(attached, size=None, **changes):
    tensor = matrix(parameters={"binary_data_size": len(attached) if size is None else size}, **changes)
    del tensor["data"]
    head = json.dumps({"inputs": [tensor]}).encode()
    return {"data": head + attached, "headers": {LENGTH: str(len(head))}}


def inputs(*tensors, **more):
    return {"data": json.dumps({"inputs": tensors, **more}).encode()}


def test_kserves_client_finds_what_it_reads(server, points):
    assert server.get("/v2/health/live", key="").json() == {"live": True}
    assert server.get("/v2/health/ready", key="").json() == {"ready": True}
    assert server.get(f"/v2/models/{points}/ready").json() == {"name": points, "ready": True}
    request = inputs(matrix(shape=[6, 2], data=POINTS), id="1", model_name="as-sent", parameters=None)
    answer = server.post(f"/v2/models/{points}/infer", **request).json()
    assert (answer["model_name"], answer["id"]) == ("as-sent", "1")
    assert answer["outputs"][0] == {
        "name": "predict",
        "datatype": "INT64",
        "shape": [6],
        "data": [7, 7, 8, 8, 9, 9],
    }


@pytest.mark.parametrize(
    ("content_type", "contracts"),
    [
        ("str", ["Month-to-month", "Two year", None]),
        ("base64", ["TW9udGgtdG8tbW9udGg=", "VHdvIHllYXI=", None]),
    ],
)
def test_mlservers_codecs_get_the_one_tensor_that_they_can_decode(server, churn, content_type, contracts):
    columns = (
        column("tenure", [3, 60, 14], "INT64"),
        column("MonthlyCharges", [80.5, None, 20.25], parameters=None),
        column("Contract", contracts, "BYTES", parameters={"content_type": content_type, "headers": None}),
    )

    def only_output(outputs):
        request = inputs(
            *columns, parameters={"content_type": "pd", "headers": None}, id=None, outputs=outputs
        )
        (output,) = server.post(f"/v2/models/{churn}/infer", **request).json()["outputs"]
        return output

    labels, probabilities = only_output(None), only_output([{"name": "predict_proba", "parameters": None}])
    expected = predict(server, churn, ROWS)
    assert (labels["data"], labels["parameters"]) == (expected["predictions"], {"content_type": "str"})
    assert probabilities["data"] == [share for row in expected["probabilities"] for share in row]


def test_a_bare_nan_is_missing_and_the_text_nan_is_a_text(server, churn):
    request = inputs(matrix(shape=[1, 3], data=[3, float("nan"), 'a " NaN']), id='\\"NaN')
    answer = server.post(f"/v2/models/{churn}/infer", **request).json()
    assert answer["id"] == '\\"NaN'
    assert answer["outputs"][1]["data"] == predict(server, churn, [[3, None, "new"]])["probabilities"][0]
    assert "Contract" in answer["parameters"]["warnings"]


REFUSED = [
    ({"data": b""}, 400, "JSON"),
    ({"data": b"[1]"}, 400, "must be a JSON object"),
    ({"data": b"{}", "headers": {LENGTH: "3"}}, 400, LENGTH),
    ({"data": b"{}", "headers": {LENGTH: "-1"}}, 400, LENGTH),
    (inputs(), 422, "inputs"),
    (inputs(matrix(datatype="BF16")), 422, "inputs.0.datatype"),
    (inputs(matrix(datatype="` - at `$.x")), 422, "inputs.0.datatype: Must be one of: BOOL,"),
    (inputs({"name": "x", "shape": [1, 2]}), 422, "inputs.0.datatype: Must"),
    ({"json": {}}, 422, "inputs: Object missing required field"),
    (inputs(matrix(data={"a": 1})), 422, "a list of values"),
    (inputs(matrix(), outputs=[{"name": "predict", "parameters": {"classification": 2}}]), 422, "not served"),
    (inputs(matrix(shape=[1, 2, 1])), 422, "inputs.0.shape"),
    (inputs(matrix(shape=[-1, 2])), 422, "inputs.0.shape"),
    (inputs(matrix(shape=[2])), 422, "Send [rows, 2]"),
    (inputs(matrix(shape=[2, 2])), 422, "do not fill its shape"),
    (inputs(matrix(shape=[10**9, 2])), 413, "MAX_ROWS"),
    (inputs(matrix(shape=[2, 2], data=[[1], [2, 3, 4]])), 422, "nested data"),
    (inputs(matrix(data=None)), 422, "needs `data`"),
    (inputs(matrix(data=[1, "many"])), 422, "Row 0, column 'x1'"),
    (inputs(matrix(data=[1, {}])), 422, "Row 0, column 'x1'"),
    (inputs(matrix(parameters={"content_type": "base64"})), 422, "not base64"),
    (inputs(column("x0", [1])), 422, "'x1' is absent"),
    (inputs(column("x0", [1]), column("x0", [2])), 422, "given twice"),
    (inputs(column("x0", [1]), column("x1", [1, 2])), 422, "one column"),
    (inputs(matrix(), outputs=[{"name": "scores"}]), 422, "predict and predict_proba"),
    (binary(bytes(8), size=16), 400, "the body ends"),
    (binary(bytes(24), size=16), 400, "8 bytes that no"),
    (binary(bytes(15)), 422, "whole FP64"),
    (binary(struct.pack("<2d", 1, float("inf"))), 422, "infinite"),
    (binary(b"\1\0\0\0001\xff\0\0\0002", datatype="BYTES"), 422, "each after its length"),
    (binary(b"\1\0\0\0001", datatype="BYTES"), 422, "each after its length"),
    (binary(b"\1\0\0\0001\1\0\0\0\xff", datatype="BYTES"), 422, "not UTF-8 text at element 1"),
]


@pytest.mark.parametrize(("sent", "status", "words"), REFUSED, ids=[words for _, _, words in REFUSED])
def test_a_refusal_names_its_cause_in_the_protocols_form(server, points, sent, status, words):
    answer = server.post(f"/v2/models/{points}/infer", **sent)
    assert (answer.status_code, answer.headers["Content-Type"]) == (status, "application/json"), answer.text
    assert list(answer.json()) == ["error"] and words in answer.json()["error"]


@pytest.mark.parametrize(
    "path", ["absent", "{}/versions/9", "{}/versions/01", "{}@live/versions/1", "{}@none"]
)
def test_an_unknown_model_is_a_404(server, points, path):
    answer = server.post(f"/v2/models/{path.format(points)}/infer", **inputs(matrix()))
    assert answer.status_code == 404 and list(answer.json()) == ["error"]


@pytest.mark.parametrize("odd", [0.25, 2**63, 10**30, None, float("nan"), "1.5", "]", True, [1.5], {}, ...])
@pytest.mark.parametrize("query", ["", "?past-the-lane"])
def test_a_long_tensor_is_answered_as_its_rows_are(server, points, odd, query):
    rows = np.random.default_rng(0).uniform(0, 9, (400, 2)).tolist()
    rows[300][1:] = [] if odd is ... else [odd]
    tensor = matrix(shape=[400, 2], data=[cell for row in rows for cell in row])
    decoy = {"data": [1.5] * 800}
    sent = [{"inputs": [tensor], "parameters": decoy}, {"parameters": decoy, "inputs": [tensor]}]
    plain = json.dumps({"rows": rows}).replace("NaN", "null")
    expected = server.post(f"/v1/models/{points}/predict", data=plain)
    for request in sent:
        answer = server.post(f"/v2/models/{points}/infer{query}", data=json.dumps(request))
        assert answer.status_code == expected.status_code
        if answer.ok:
            assert answer.json()["outputs"][1]["data"] == np.ravel(expected.json()["probabilities"]).tolist()
