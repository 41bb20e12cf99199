"""A model whose log reaches weeks back."""

import secrets
from contextlib import closing
from datetime import UTC, datetime, timedelta
from io import BytesIO

import numpy as np

from models.data.frame import Feature, Frame
from service.settings import Settings
from service.store import Store
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import Source
from service.store.prediction_log.journal_format import JournalReader, encoded
from service.store.prediction_log.records import Answered, Layout
from tests.console.tables import csv_of, customers, train

_FEATURES = (Feature("age", "number"), Feature("plan", "category"))
_PLANS = ["basic", "plus"]


def day_of(days_ago):
    return datetime.now(UTC).replace(hour=0, minute=0, second=1) - timedelta(days=days_ago)


def released(server, name, versions=1):
    """Trains versions on the same customers, and points production at the first."""
    for _ in range(versions):
        train(server, "logistic", name, csv_of(customers(0)), "left", features=["age", "plan"])
    server.put(f"/v1/models/{name}/aliases/production", json={"version": 1})


def log_past_calls(server, name, calls):
    """Turns the log on, with calls in it. Each is (days ago, version, alias, rows of customers)."""
    answers = [
        server.post(f"/v1/models/{name}:{version}/predict", json={"rows": rows}).json()
        for _, version, _, rows in calls
    ]
    server.put(f"/v1/models/{name}/log", json={"id": "customer"})
    with closing(Store(Settings(data_dir=server.data_dir))) as store:
        for (days_ago, _, alias, rows), answer in zip(calls, answers, strict=True):
            time = int(day_of(days_ago).timestamp() * 1e6)
            journal = encoded(_answered(rows, answer, alias), "customer", time, with_layout=True)
            logged = list(JournalReader(BytesIO(journal), 0, None))
            source = Source(name, f"{name}.{secrets.token_hex(8)}", store.log.running()[0])
            segments.add(store, source, lambda _, logged=logged: logged)


def _answered(rows, answer, alias):
    ages = np.array([[row["age"]] for row in rows])
    plans = np.array([[_PLANS.index(row["plan"])] for row in rows], np.int32)
    frame = Frame(_FEATURES, ages, plans, (_PLANS,))
    layout = Layout(answer["model"], _FEATURES, tuple(answer["classes"]))
    predictions = np.array([answer["classes"].index(label) for label in answer["predictions"]], np.int32)
    ids = [row["customer"] for row in rows]
    return Answered(
        layout, frame, predictions, np.array(answer["probabilities"]), 0.5, [alias], ["past"], ids
    )
