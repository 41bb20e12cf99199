"""The express lane answers plain requests itself, and exactly as Flask does."""

import struct

import pytest

from tests.protocols.conftest import POINTS, train
from tests.protocols.test_v2 import LENGTH, binary, column, inputs, matrix
from tests.server import wait_until

PLAIN = [
    ("/v2/models/{}/infer", inputs(matrix(), id="7", outputs=[{"name": "predict_proba"}])),
    ("/v2/models/{}/versions/1/infer", inputs(column("x1", [1, None]), column("x0", ["2", "8"], "BYTES"))),
    ("/v2/models/{}/infer", inputs(matrix(), parameters={"binary_data_output": True})),
    ("/v2/models/{}/infer", binary(struct.pack("<2d", 1, 2))),
    ("/v1/models/{}/invocations", {"json": {"dataframe_split": {"columns": ["x1", "x0"], "data": POINTS}}}),
    ("/v1/models/{}/invocations", {"json": {"inputs": POINTS}}),
]


def is_express(answer):
    """The bridge to Flask lowers the names of the headers."""
    return "Content-Type" in list(answer.raw.headers)


@pytest.mark.parametrize(("path", "sent"), PLAIN)
def test_both_lanes_give_the_same_answer(server, points, path, sent):
    path = path.format(points)
    # The lane passes a request on while its memory of keys and names is being refreshed.
    express = wait_until(lambda: is_express(answer := server.post(path, **sent)) and answer, seconds=20)
    flask = server.post(f"{path}?past-the-lane", **sent)
    assert not is_express(flask)
    assert (express.status_code, express.content) == (200, flask.content)
    for header in ("Content-Type", LENGTH, "X-Model"):
        assert express.headers.get(header) == flask.headers.get(header)
    for key in ("", "not-a-key"):
        assert server.post(path, key=key, **sent).status_code == 401


def test_a_costly_request_is_kept_off_the_event_loop(server):
    rows = [[index % 101, index % 7, index % 11] for index in range(3000)]
    train(server, "knn", "protocols-costly", rows=rows, labels=[0, 1] * 1500, params={"metric": "cosine"})
    path = "/v2/models/protocols-costly/infer"
    wait_until(
        lambda: is_express(server.post(path, **inputs(matrix(shape=[1, 3], data=rows[0])))), seconds=20
    )
    answer = server.post(path, **inputs(matrix(shape=[3000, 3], data=rows)))
    assert answer.status_code == 200 and not is_express(answer)
