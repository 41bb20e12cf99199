"""No call by a predict key may make a web worker large, or keep it from other callers."""

import gzip
import json
import select
import socket
import threading
from contextlib import ExitStack, contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.operations.helpers import SETTINGS, at_once, ok, predict, processes, table, train
from tests.server import Server, wait_until

pytestmark = pytest.mark.slow

MB = 1 << 20
MOST_GROWTH = 300 * MB
CLASSES = 1000
ANSWER_LIMIT = 30_000_000


def rows_of(count):
    return np.random.default_rng(1).normal(size=(count, 3)).round(2).tolist()


def csv_of(count, labelled=False):
    lines = (
        f"{a},{b},{c}" + (f",c{at % CLASSES}" if labelled else "")
        for at, (a, b, c) in enumerate(rows_of(count))
    )
    return "\n".join(["x0,x1,x2,y" if labelled else "x0,x1,x2", *lines]).encode()


@pytest.fixture(scope="module")
def bounded(tmp_path_factory):
    settings = SETTINGS | {"CLASSIFYD_MAX_ANSWER_VALUES": str(ANSWER_LIMIT)}
    with Server(tmp_path_factory.mktemp("bounded") / "data", env=settings) as server:
        ok(train(server, "small", cv=False))
        ok(train(server, "many", "lda", csv_of(5 * CLASSES, labelled=True), cv=False))
        ok(train(server, "near", "knn", table(3000), cv=False, params={"k": 1000}))
        for name in ("small", "many", "near"):
            ok(predict(server, name))
        yield server


@contextmanager
def growth_at_most(server, limit):
    """Fail if the web worker's private memory grows by more than `limit` at any time inside the block."""
    [worker] = processes(server, "web worker")

    def private_bytes():
        memory = worker.memory_info()
        return memory.rss - getattr(memory, "shared", 0)

    sizes, done = [private_bytes()], threading.Event()

    def watch():
        while not done.wait(0.01):
            sizes.append(private_bytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    assert max(sizes) - sizes[0] < limit, f"it grew by {(max(sizes) - sizes[0]) // MB} MB"


def tensor(count, **more):
    return {
        "inputs": [{"name": "x", "datatype": "FP64", "shape": [count, 3], "data": rows_of(count)}],
        **more,
    }


WIDE_CALLS = {
    "json": lambda: ("/v1/models/many/predict", {"json": {"rows": rows_of(20_000)}}),
    "csv": lambda: ("/v1/models/many/predict", {"data": csv_of(10_000), "headers": {"Accept": "text/csv"}}),
    "top": lambda: ("/v1/models/many/predict?top=3", {"data": csv_of(50_000)}),
    "evaluate": lambda: ("/v1/models/many/evaluate", {"data": csv_of(200_000, labelled=True)}),
    "importance": lambda: (
        "/v1/models/many/evaluate?include=importance",
        {"data": csv_of(20_000, labelled=True)},
    ),
    "transform": lambda: ("/v1/models/many/transform", {"data": csv_of(1_000_000)}),
    "mlflow": lambda: ("/v1/models/many/invocations", {"json": {"inputs": rows_of(100_000)}}),
    "v2": lambda: ("/v2/models/many/infer", {"json": tensor(100_000, outputs=[{"name": "predict"}])}),
    "votes": lambda: ("/v1/models/near/predict", {"data": csv_of(40_000)}),
    "neighbors": lambda: ("/v1/models/near/predict?include=neighbors", {"data": csv_of(4000)}),
    "explanations": lambda: ("/v1/models/small/predict?include=explanations", {"data": csv_of(400_000)}),
}


@pytest.mark.parametrize("call", WIDE_CALLS)
def test_a_wide_or_long_answer_takes_bounded_memory(bounded, call):
    path, request = WIDE_CALLS[call]()
    with growth_at_most(bounded, MOST_GROWTH), bounded.post(path, stream=True, **request) as response:
        assert response.status_code == 200, response.text[:500]
        assert sum(map(len, response.iter_content(MB))) == int(response.headers["Content-Length"])


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        ("/v1/models/many/predict", lambda: {"data": csv_of(40_000)}),
        ("/v1/models/near/predict?include=neighbors", lambda: {"data": csv_of(20_000)}),
        ("/v2/models/many/infer", lambda: {"json": tensor(20_000)}),
    ],
)
def test_an_answer_past_the_limit_is_refused_with_the_rows_that_would_fit(bounded, path, request_):
    with growth_at_most(bounded, MOST_GROWTH):
        response = bounded.post(path, **request_())
    assert response.status_code == 413 and "Send at most" in response.text


@pytest.mark.parametrize(
    ("path", "start", "end"),
    [
        ("/v1/models/small/predict", b'{"rows": [[1, 2, 3]], "other": [', b"[]]}"),
        ("/v1/models/small/predict", b'{"rows": [', b"[]]}"),
        ("/v1/models/small/evaluate", b'{"rows": [[1, 2, 3]], "labels": [', b"[]]}"),
        ("/v1/models/small/invocations", b'{"inputs": [', b"[]]}"),
        ("/v1/models/small/invocations", b'{"dataframe_split": {"data": [', b"[]]}}"),
        (
            "/v2/models/small/infer",
            b'{"inputs": [{"name": "x", "datatype": "FP64", "shape": [1, 3], "data": [',
            b"[]]}]}",
        ),
    ],
)
def test_a_tiny_gzip_of_millions_of_lists_is_refused_before_they_are_built(bounded, path, start, end):
    body = start + b"[]," * 25_000_000 + end
    with growth_at_most(bounded, MOST_GROWTH + len(body)):
        response = bounded.post(path, data=gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})
    assert response.status_code in (413, 422)


def test_many_large_calls_take_turns(bounded):
    body = csv_of(5000)
    with growth_at_most(bounded, MOST_GROWTH):
        statuses = at_once(
            20, lambda _: bounded.post("/v1/models/many/predict?top=50", data=body).status_code
        )
    assert statuses == [200] * 20


def test_calls_that_are_small_but_dear_take_turns(bounded):
    ok(train(bounded, "woods", "forest", table(3000, noise=3), cv=False))
    body = json.dumps({"rows": rows_of(4000), "include": ["explanations"]}).encode()
    head = f"POST /v1/models/woods/predict HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {bounded.key}\r\n"
    with ExitStack() as stack:
        callers = [
            stack.enter_context(socket.create_connection(("127.0.0.1", bounded.port))) for _ in range(60)
        ]
        for caller in callers:
            caller.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        first, *_ = select.select(callers, [], [], 120)[0]
        assert first.recv(12) == b"HTTP/1.1 429"
        ok(bounded.get("/readyz"))
        ok(bounded.post("/v1/models/woods/predict", json={"rows": rows_of(1), "top": 1}))
    wait_until(lambda: bounded.post("/v1/models/many/predict?top=50", data=csv_of(5000)).ok)


def packed(kind, notes):
    """A file of a few kilobytes, with the model's columns and these beside them."""
    rows = pa.table({name: pa.repeat(1.0, len(notes)) for name in ("x0", "x1", "x2")} | {"notes": notes})
    file = pa.BufferOutputStream()
    if kind == "parquet":
        pyarrow.parquet.write_table(rows, file, compression="zstd", dictionary_pagesize_limit=1 << 24)
    else:
        with pa.ipc.new_stream(
            file, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
        ) as writer:
            writer.write(rows)
    return file.getvalue().to_pybytes()


def repeated(cell, rows, kind=None):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), pa.array([cell], kind))


LONG = "a" * 25_000
PACKED_FILES = {
    "parquet": lambda: packed("parquet", repeated(LONG, 8000)),
    "arrow": lambda: packed("arrow", repeated(LONG, 8000)),
    "gzip": lambda: gzip.compress(b"x0,x1,x2,notes\n" + f"1,1,1,{LONG}\n".encode() * 2400),
}


@pytest.mark.parametrize("kind", PACKED_FILES)
def test_tiny_files_that_unpack_to_long_texts_take_turns_in_bounded_memory(bounded, kind):
    file = PACKED_FILES[kind]()
    assert len(file) < 120_000
    with growth_at_most(bounded, MOST_GROWTH):
        answers = at_once(12, lambda _: bounded.post("/v1/models/small/predict", data=file))
    assert [answer.status_code for answer in answers] == [200] * 12


def as_extension(cells):
    return pa.ExtensionArray.from_storage(pa.opaque(cells.type, "note", "test"), cells)


@pytest.mark.parametrize(
    "file",
    [
        lambda: packed("parquet", repeated(LONG, 80_000)),
        lambda: packed("parquet", repeated(LONG.encode(), 40_000, pa.binary(len(LONG)))),
        lambda: packed("arrow", repeated(LONG.encode(), 80_000, pa.binary(len(LONG)))),
        lambda: packed("arrow", as_extension(repeated(LONG, 80_000))),
    ],
    ids=["texts", "fixed width in parquet", "fixed width in arrow", "extension"],
)
def test_a_tiny_file_that_unpacks_past_the_limit_is_refused_unopened(bounded, file):
    content = file()
    with growth_at_most(bounded, MOST_GROWTH // 3):
        assert bounded.post("/v1/models/small/predict", data=content).status_code == 413


def test_long_labels_count_towards_an_answers_size(bounded):
    labels = table().replace(b"yes", b"y" * 50_000).replace(b"no", b"n" * 50_000)
    ok(train(bounded, "wordy", data=labels, cv=False))
    with growth_at_most(bounded, MOST_GROWTH):
        assert bounded.post("/v1/models/wordy/predict", data=csv_of(100_000)).status_code == 413
        for path, field in (("predict", "rows"), ("invocations", "inputs")):
            with bounded.post(f"/v1/models/wordy/{path}", json={field: rows_of(6000)}, stream=True) as answer:
                assert answer.status_code == 200


def metric(server, start):
    lines = server.get("/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(start))


def test_work_stops_when_its_caller_leaves_and_none_of_it_is_counted(bounded):
    body = json.dumps({"rows": rows_of(9000), "include": ["neighbors"]}).encode()
    head = f"POST /v1/models/near/predict HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {bounded.key}\r\n"
    calls = 'classifyd_requests_total{method="POST",route="/v1/models/{ref}/predict"'
    rows_before, calls_before = metric(bounded, "classifyd_predicted_rows_total"), metric(bounded, calls)
    [worker] = processes(bounded, "web worker")
    idle = worker.cpu_times().user
    with socket.create_connection(("127.0.0.1", bounded.port)) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        wait_until(lambda: worker.cpu_times().user > idle + 0.3, every=0.01)
    wait_until(lambda: metric(bounded, calls) > calls_before)
    assert metric(bounded, "classifyd_predicted_rows_total") == rows_before


def test_a_file_refused_at_its_last_row_counts_no_prediction(bounded):
    before = metric(bounded, "classifyd_predicted_rows_total")
    assert bounded.post("/v1/models/small/predict", data=csv_of(200_000) + b"\n1,2,word").status_code == 422
    assert metric(bounded, "classifyd_predicted_rows_total") == before
    ok(predict(bounded, "small"))
    assert metric(bounded, "classifyd_predicted_rows_total") == before + 2
