"""A web worker keeps the memory of one large call, and not of one for each of its threads."""

import platform

import numpy as np
import pyarrow as pa
import pytest

from tests.http.calls import predict, train
from tests.operations.helpers import at_once, ok, processes
from tests.operations.log.test_ids import parquet
from tests.server import Server

pytestmark = [pytest.mark.slow, pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")]


def test_health_on_one_thread_after_another_reuses_its_memory(tmp_path):
    numbers = np.random.default_rng(0).normal(size=(12, 150_000))
    table = pa.table({f"x{at}": column for at, column in enumerate(numbers)})
    with Server(tmp_path / "data") as server:
        labelled = [row | {"y": row["x0"] > row["x1"]} for row in table[:200].to_pylist()]
        train(server, "logistic", labelled, name="busy", target="y", cv=False)
        ok(server.put("/v1/models/busy/log", json={}))
        at_once(12, lambda at: predict(server, "/v1/models/busy", parquet(table[at * 100 :][:100])))
        for start in range(0, len(table), 5000):
            predict(server, "/v1/models/busy", parquet(table[start : start + 5000]))
        [worker] = processes(server, "web worker")
        held = []
        for _ in range(10):
            ok(server.get("/v1/models/busy/health"))
            held.append(worker.memory_full_info().uss)
    assert held[-1] < 1.5 * held[1]
