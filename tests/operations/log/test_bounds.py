"""Long texts make no step of the log large: a web worker does them all under a cap on its memory."""

import csv
import io
from contextlib import contextmanager

import numpy as np
import psutil
import pyarrow as pa
import pytest

from models.data.frame import Feature, Frame
from service.settings import MB
from service.store.prediction_log.catalogue import now
from service.store.prediction_log.journal_format import encoded
from service.store.prediction_log.records import Answered, Layout
from tests.http.calls import predict, train
from tests.operations.helpers import at_once, ok, processes
from tests.operations.log.helpers import erase, items, leave_journal, query, send_outcomes
from tests.operations.log.test_ids import parquet
from tests.server import Server

pytestmark = pytest.mark.slow

SCALE = 1  # raise it to see that the caps need not rise with it


@pytest.fixture
def noting(settings, tmp_path):
    """A service with the model `notes`, whose one feature is a category, after one short call."""
    with Server(tmp_path / "data", env=settings) as server:
        rows = [{"note": "abc"[at % 3], "y": "no" if at % 3 else "yes"} for at in range(60)]
        train(server, "logistic", rows, name="notes", target="y", cv=False)
        ok(server.put("/v1/models/notes/log", json={"id": "who"}))
        predict(server, "/v1/models/notes", parquet(pa.table({"who": ["first"], "note": ["a"]})))
        send_outcomes(server, "notes", "first"), ok(server.get("/v1/models/notes/health"))
        yield server


@contextmanager
def capped(server, megabytes):
    """The kernel refuses the web worker more than this much beyond what it has now."""
    [process] = processes(server, "web worker")
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + megabytes * MB, psutil.RLIM_INFINITY))
    yield
    assert processes(server, "web worker") == [process] and "MemoryError" not in server.log_path.read_text()


def journal_of(ids, texts, codes):
    features, rows = (Feature("note", "category"),), len(ids)
    frame = Frame(features, np.empty((rows, 0)), np.array(codes, np.int32)[:, None], (texts,))
    answers = np.zeros(rows), np.full((rows, 2), 0.5)
    batch = Answered(Layout("notes:1", features, ("no", "yes")), frame, *answers, 0.5, [None], ["call"], ids)
    return encoded(batch, "who", now(), with_layout=True)


def assert_usable(server, rows, id):
    """Searches, health, a CSV page and an erasure all work."""
    while server.get("/v1/models/notes/predictions?limit=1").status_code == 503:  # it is still sealing
        pass
    assert sum(period["rows"] for period in ok(server.get("/v1/models/notes/health"))["periods"]) == rows
    page = server.get("/v1/models/notes/predictions", headers={"Accept": "text/csv"})
    following = server.get(page.links["next"]["url"], headers={"Accept": "text/csv"})
    lines = [line for each in (page, following) for line in csv.DictReader(io.StringIO(each.text))]
    assert 10 * MB < len(page.content) < 20 * MB and len({line["id"] for line in lines}) == len(lines) > 1000
    [item] = items(server, "notes", id=id, include="explanations")
    assert len(item["row"]["note"]) >= 20_000
    assert erase(server, "notes", id).status_code == 204 and items(server, "notes", id=id) == []


def test_tiny_calls_that_repeat_one_long_category_jam_nothing(noting, tmp_path):
    def call(number):
        note = pa.DictionaryArray.from_arrays(np.zeros(8000, np.int32), ["x" * 25_000])
        content = parquet(pa.table({"who": np.arange(8000) + 8000 * number, "note": note}))
        return len(predict(noting, "/v1/models/notes", content)["predictions"])

    with capped(noting, 600):
        for turn in range(2 * SCALE):
            assert at_once(6, lambda number, turn=turn: call(6 * turn + number)) == [8000] * 6
        assert_usable(noting, 96_000 * SCALE + 1, "8001")
    assert query(noting, "SELECT sum(size) FROM log_segments")[0][0] > 25_000 * 95_999 * SCALE
    noting.run("backup", tmp_path / "backup")


def test_long_texts_after_a_short_one_are_read_in_bounded_memory(noting):
    with capped(noting, 600):
        for journal in range(6 * SCALE):
            ids = [[f"{journal}-{call}-{row}" for row in range(100)] for call in range(50)]
            calls = (journal_of(each, [id.ljust(20_000, ".") for id in each], range(100)) for each in ids)
            leave_journal(noting, "notes", b"".join(calls))
        assert_usable(noting, 30_000 * SCALE + 1, "0-7-7")
