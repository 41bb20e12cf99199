"""Only the damaged part of a log is set aside, and it is reported."""

import io

import pyarrow.parquet as pq
import pytest

from tests.http.calls import codes, fault
from tests.operations.helpers import ok
from tests.operations.log.helpers import (
    ask,
    erase,
    items,
    leave_journal,
    logged,
    predict_for,
    query,
    record,
    send_outcomes,
    start_logging,
    storage,
    stored_files,
)
from tests.operations.test_metrics import by_label, scrape
from tests.server import Server, wait_until

FAILING_SYNC = """
import errno, os
real = os.fsync
def fsync(file):
    if os.path.exists({flag!r}):
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    real(file)
os.fsync = fsync
"""


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :]


def with_bad_times_and_keys(content):
    group = pq.read_metadata(io.BytesIO(content)).row_group(0)
    for column in map(group.column, range(group.num_columns)):
        if column.path_in_schema in ("time", "key"):
            content = flipped(content, column.data_page_offset + column.total_compressed_size - 1)
    return content


def damaged_files(api, name):
    return ok(api.get(f"/v1/models/{name}/log"))["damaged"]


def test_a_changed_byte_in_a_journal_costs_one_record(api):
    name = start_logging(api)
    records = [record(name, f"row {at}", with_layout=not at) for at in range(100)]
    records[1] = flipped(records[1], 40)
    leave_journal(api, name, b"".join(records))
    assert logged(api, name).keys() == {f"row {at}" for at in range(100) if at != 1}
    [file] = damaged_files(api, name)
    assert stored_files(api, "fragments", name) == {file["file"]: records[1]}
    assert codes(ok(api.get(f"/v1/models/{name}/predictions"))) == {"damaged_log"}
    assert by_label(scrape(api), "classifyd_damaged_log_files", "model")[name] == 1
    assert query(api, f"SELECT count(*) FROM events WHERE model = '{name}' AND action = 'log.damaged'") == [
        (1,)
    ]
    assert f"bytes of the journal {name}" in api.log_path.read_text()

    assert ok(erase(api, name, "row 1"), 200)["damaged"] == [file["file"]]
    assert erase(api, name, "row 1", force="true").status_code == 204
    assert damaged_files(api, name) == [] and stored_files(api, "fragments", name) == {}


@pytest.mark.parametrize(
    "first_call", ["search", "health", "erasure", pytest.param("backup", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("harm", ["page", "cut", "gone"])
def test_a_bad_segment_stops_nothing_and_can_be_put_back(api, first_call, harm, tmp_path):
    name = start_logging(api)
    predict_for(api, name, "a", "b"), items(api, name)
    [(key, content)] = stored_files(api, "predictions", name).items()
    predict_for(api, name, "b", "c"), send_outcomes(api, name, "c")
    if harm == "gone":
        storage(api).delete(key)
    else:
        storage(api).put(key, content[:-20] if harm == "cut" else with_bad_times_and_keys(content))
    (api.data_dir / "blob-cache" / key).unlink(missing_ok=True)

    calls = {
        "search": lambda: items(api, name),
        "health": lambda: ok(api.get(f"/v1/models/{name}/health")),
        "erasure": lambda: ok(erase(api, name, "b"), 200),
        "backup": lambda: api.run("backup", tmp_path / "backup"),
    }
    calls[first_call]()
    assert [(file["file"], file["rows"]) for file in damaged_files(api, name)] == [(key, 2)]
    assert calls["erasure"]()["damaged"] == [key]
    assert [(item["id"], item["outcome"]) for item in calls["search"]()] == [("c", "yes")]
    assert sum(period["rows"] for period in calls["health"]()["periods"]) == 1

    storage(api).put(key, content)
    assert erase(api, name, "someone else").status_code == 204  # or maintenance, within the hour
    assert logged(api, name).keys() == {"a", "c"} and damaged_files(api, name) == []


@pytest.mark.slow
def test_after_a_failed_sync_answers_are_refused_or_counted_until_the_disk_recovers(settings, tmp_path):
    flag = tmp_path / "failing"
    (tmp_path / "sitecustomize.py").write_text(FAILING_SYNC.format(flag=str(flag)))
    with Server(tmp_path / "data", env=settings | {"PYTHONPATH": str(tmp_path)}) as server:
        strict, lenient = start_logging(server), start_logging(server, on_failure="answer")
        answered = ask(server, strict)
        flag.touch()
        wait_until(lambda: answered.extend(more := ask(server, strict)) or not more)
        refusal = server.post(f"/v1/models/{strict}/predict", json={"rows": [[0, 0, 0]]})
        assert "Input/output error" in fault(refusal, 503)["detail"]
        assert len(ask(server, lenient, 3)) == 3
        assert by_label(scrape(server), "classifyd_unlogged_rows_total", "model") == {lenient: 3}
        assert "cannot be synced" in server.log_path.read_text()
        flag.unlink()
        answered += ask(server, strict)
        assert sorted(logged(server, strict).elements()) == sorted(answered)
