"""What 0.3.0 logged reads the same before and after its files are rewritten."""

import sqlite3
from contextlib import closing

from service.operations.monitoring.predictions import list_predictions
from service.settings import Settings
from service.store.prediction_log import upkeep
from service.store.prediction_log.segment_format import FORMAT
from tests.service.store.test_whole_service import unpack


def items(store, name="churn"):
    return list_predictions(store, None, name, {})["items"]


def test_old_files_are_rewritten_without_a_change_to_any_row(tmp_path, open_store):
    expected = unpack("0.3.0", tmp_path)["log"]
    store = open_store(Settings(data_dir=tmp_path))
    before = items(store)
    assert [item["id"] for item in before[:4]] == [f"last/{at}" for at in range(4)]  # from its journal
    assert all(stored.items() <= item.items() for stored, item in zip(expected, before[4:], strict=True))
    assert {segment.format for segment in store.log.segments("churn")} == {1, FORMAT}
    upkeep.tidy(store, store.log.settings("churn"))
    assert {segment.format for segment in store.log.segments("churn")} == {FORMAT}
    assert items(store) == before and {item["id_column"] for item in before} == {"customer"}
    assert [(erasure.id_column, erasure.revision) for erasure in store.log.erasures("churn")] == [
        ("customer", 1)
    ]


def test_the_log_of_a_model_that_was_deleted_before_the_upgrade_is_retired(tmp_path, open_store):
    last_version = unpack("0.3.0", tmp_path)["versions"]
    with closing(sqlite3.connect(tmp_path / "classifyd.db")) as database, database:
        database.executescript("DELETE FROM aliases; DELETE FROM versions")
    store = open_store(Settings(data_dir=tmp_path))
    settings = store.log.settings("churn")
    assert (settings.name, settings.is_on, len(items(store))) == (f"churn~{last_version}", False, 15)
