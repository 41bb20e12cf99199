"""Answered calls to put in a log, and a plain way to read them back."""

import secrets
from io import BytesIO

import numpy as np
import pyarrow.parquet as pq

from models.data.frame import Feature, Frame
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import Source
from service.store.prediction_log.journal_format import JournalReader, encoded
from service.store.prediction_log.records import Answered, Layout

FEATURES = (Feature("plan", "category"), Feature("x.y", "number"), Feature("note", "text"))


def answered(ids, model="churn:1", request_id="request"):
    """Row i has the number i, but for a gap in row 1. The model abstains from row 2."""
    rows = np.arange(len(ids))
    numbers = np.where(rows == 1, np.nan, rows)[:, None]
    codes = np.column_stack([rows % 3 - 1, rows]).astype(np.int32)
    frame = Frame(FEATURES, numbers, codes, (["gold", "é"], [f"of {id}" for id in ids]))
    probabilities = np.column_stack([1 / (rows + 1), 1 - 1 / (rows + 1)])
    predictions = np.where(rows == 2, -1, rows % 2).astype(np.int32)
    layout = Layout(model, FEATURES, (False, True))
    return Answered(layout, frame, predictions, probabilities, 0.5, ["live"], [request_id], list(ids))


def start_log(store, name="churn", id="customer"):
    return store.log.change(name, {"id": id}, "tester")


def add_rows(store, rows):
    """Puts rows into the log, as a journal or a job does."""
    revision, _ = store.log.running()
    segments.add(store, Source("churn", f"churn.{secrets.token_hex(8)}", revision), lambda _: rows)


def add_call(store, ids, time, model="churn:1", id_column="customer"):
    """Logs a call as if it had been answered at that time."""
    journal = encoded(answered(ids, model), id_column, time, with_layout=True)
    add_rows(store, list(JournalReader(BytesIO(journal), 0, None)))


def logged(store, name="churn"):
    """Every prediction, as any reader of Parquet finds it."""
    stored = [segment for segment in store.log.segments(name) if segment.kind == "predictions"]
    paths = [store.blobs.local_path(segment.blob, segment.sha256) for segment in stored]
    return [row for path in paths for row in pq.read_table(path).to_pylist()]


def logged_ids(store):
    return sorted(row["id"] for row in logged(store))
