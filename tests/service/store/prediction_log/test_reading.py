"""Reading a large log takes bounded memory, and gives what reading a small one would."""

import numpy as np
import pyarrow as pa
import pytest

from service.operations.monitoring import matching
from service.operations.monitoring.health import gauges, survey
from service.operations.monitoring.window import Window
from service.store.prediction_log import segments, upkeep
from service.store.prediction_log.catalogue import DAY, now
from service.store.prediction_log.journal_format import Rows
from service.store.prediction_log.records import TIME, frame_of_logged, keys_of
from tests.service.store.helpers import publish
from tests.service.store.prediction_log.calls import add_call, add_rows, logged_ids, start_log


@pytest.fixture
def log(local_store):
    publish(local_store)
    return start_log(local_store)


def add_outcomes(store, ids, time, texts):
    times = pa.array([time] * len(ids), TIME)
    table = pa.record_batch(
        {"time": times, "id": ids, "key": keys_of(ids), "observed": times, "outcome": texts}
    )
    add_rows(store, [Rows("customer", table)])


@pytest.mark.parametrize("most_at_once", [10_000, 100])
def test_outcomes_are_matched_alike_in_memory_and_through_files(local_store, log, monkeypatch, most_at_once):
    for name, value in (("_MOST_AT_ONCE", most_at_once), ("_ROWS_IN_A_FILE", 50), ("_ROWS_AT_ONCE", 10)):
        monkeypatch.setattr(matching, name, value)
    ids, start = [f"c{number}" for number in range(600)], now() - DAY
    add_call(local_store, ids, start)
    add_outcomes(local_store, ids[:400], start + 1, [f"first of {id}" for id in ids[:400]])
    add_call(local_store, ids[300:], start + 2)  # after the window, so their later outcomes are not its own
    add_outcomes(local_store, [*ids[200:], "stranger"], start + 3, ["second"] * 401)

    window = Window(local_store, log, start, start + 2)
    expected = [f"first of c{at}" if at < 200 or at >= 300 else "second" for at in range(400)] + [None] * 200
    assert matching.outcomes_of(window).at(np.arange(600)).to_pylist() == expected
    of_two = matching.outcomes_of(window, keys_of(["c7", "c250"])).at(np.arange(600)).drop_null()
    assert of_two.to_pylist() == ["first of c7", "second"]


def test_a_sample_holds_only_its_own_texts(local_store, log, monkeypatch):
    monkeypatch.setattr(survey, "_SAMPLE_BYTES", 50_000)
    start = now() - DAY
    add_call(local_store, [f"customer {number}" for number in range(50_000)], start)
    found = survey.Survey(Window(local_store, log, None, None), np.array([start, start + DAY]), "production")
    rows = found.sample({"churn:1": survey.Wanted([0], [], classes=2)})[0].rows
    assert 25_000 < rows.nbytes < 100_000
    frame = frame_of_logged(rows.slice(5, 10))
    assert frame.levels[1] == [f"of customer {number:.0f}" for number in frame.numbers[:, 0]]


def test_a_log_too_large_for_health_has_gauges_from_its_latest_rows(local_store, log, monkeypatch):
    monkeypatch.setattr(survey, "MOST_ROWS", 25)
    monkeypatch.setattr(gauges, "_GAUGED_ROWS", 20)
    publish(local_store)
    local_store.models.delete("churn:1")  # a stand-in that cannot be loaded
    for days in (3, 2, 1):
        ids = [f"{days}-{number}" for number in range(10)]
        add_call(local_store, ids, now() - days * DAY)
        add_outcomes(local_store, ids, now(), ["true"] * 10)
    assert gauges.watch(local_store, log)["outcomes"] == 20


def test_a_full_segment_takes_no_more_rows_and_is_not_merged_again(local_store, log, monkeypatch):
    monkeypatch.setattr(segments, "GROUP_ROWS", 100)
    monkeypatch.setattr(segments, "FULL_BYTES", 30_000)
    ids = [f"c{number:04}" for number in range(2000)]
    for number, part in enumerate([ids[:1000], *(ids[at : at + 50] for at in range(1000, 2000, 50))]):
        add_call(local_store, part, (now() // DAY - 2) * DAY + number)
    upkeep.tidy(local_store, log)
    merged = local_store.log.segments("churn")
    assert sum(segment.size < 30_000 for segment in merged) <= 1 and max(each.rows for each in merged) <= 400
    upkeep.tidy(local_store, log)
    assert local_store.log.segments("churn") == merged and logged_ids(local_store) == ids
