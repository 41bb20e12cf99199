"""Finding logged predictions, replaying their reasons, and erasing them."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import label_text
from service.errors import unless_missing
from service.operations.monitoring.ids import key_of
from service.operations.monitoring.matching import outcomes_of
from service.operations.monitoring.window import Loader, Window, log_of, with_window
from service.store import Store
from service.store.database.pages import Record, check_cursor
from service.store.database.schema import timestamp
from service.store.prediction_log import segments
from service.store.prediction_log.journal import catch_up
from service.store.prediction_log.records import Layout, answers_of_logged, frame_of_logged
from service.store.prediction_log.segments import integers
from service.tables import CsvWriter, iso_date

_MOST_VALUES = 500_000  # in one page, which is cut short if its rows are wide
_TIME, _SERIAL, _KEY, _POSITION = range(4)
_CSV_HEAD = ("time", "model", "alias", "request_id", "id", "prediction", "threshold", "outcome")


def list_predictions(store: Store, load: Loader, name: str, query: Mapping[str, Any]) -> Record:
    """Return a page of predictions: the newest call first, and a call's rows in the order they were sent."""
    if (settings := store.log.settings(name)) is None:
        return {"items": [], "next": None}

    def page(window: Window) -> Record:
        limit = query["limit"]
        if window.segments:
            with segments.opened(store, window.segments[-1]) as file:
                layout = Layout.of(file.schema_arrow)
            width = (len(layout.features) + len(layout.labels)) * (4 if query.get("include") else 1)
            limit = min(limit, max(_MOST_VALUES // width, 1))
        found = _search(window, query, limit + 1)
        shown = found[:, :limit]
        items = _items(window, load if query.get("include") else None, shown)
        following = f"{shown[_TIME, -1]}.{shown[_SERIAL, -1]}" if found.shape[1] > limit else None
        return {"items": [items[position] for position in shown[_POSITION].tolist()], "next": following}

    return with_window(store, settings, query.get("since"), query.get("until"), page)


def _search(window: Window, query: Mapping[str, Any], count: int) -> np.ndarray:
    """Return (4, rows): the time, serial, key and position of the first `count` rows that the query wants."""
    after = query.get("after") and check_cursor(query["after"], r"-?[0-9]{1,18}\.-?[0-9]{1,19}")
    after_time, after_serial = map(int, after.split(".")) if after else (window.until, 0)
    key = key_of(query["id"]) if "id" in query else None
    columns = ["time", "serial", "key", *({"request_id"} & query.keys())]
    best = np.empty((4, 0), np.int64)
    for segment in sorted(window.segments, key=lambda segment: -segment.last_time):
        if best.shape[1] == count and segment.last_time < best[_TIME, -1]:
            break
        for rows, position in window.scan(columns, [segment] if segment.first_time <= after_time else []):
            times, serials, keys = (integers(rows, column) for column in columns[:3])
            wanted = window.covers(times)
            wanted &= (times < after_time) | ((times == after_time) & (serials > after_serial))
            if key is not None:
                wanted &= keys == key
            if "request_id" in query:
                wanted &= np.asarray(pc.equal(rows["request_id"], query["request_id"]))
            if len(at := np.flatnonzero(wanted)):
                best = np.hstack([best, [times[at], serials[at], keys[at], position + at]])
                best = best[:, np.lexsort((best[_SERIAL], -best[_TIME]))[:count]]
    return best


def _items(window: Window, load: Loader | None, found: np.ndarray) -> dict[int, Record]:
    """Return the rows at these positions as items, with their explanations if versions can be loaded."""
    items: dict[int, Record] = {}
    positions = np.sort(found[_POSITION])
    outcomes = outcomes_of(window, found[_KEY]) if len(positions) else None
    for segment in window.segments:
        start = window.starts[segment]
        own = positions[(positions >= start) & (positions < start + segment.rows)]
        if outcomes and len(own):
            batches = list(segments.read_rows(window.store, segment, own - start))
            [rows] = pa.Table.from_batches(batches).combine_chunks().to_batches()
            items.update(zip(own.tolist(), _described(rows, outcomes.at(own), load), strict=True))
    return items


def _described(rows: pa.RecordBatch, outcomes: pa.Array, load: Loader | None) -> Iterator[Record]:
    layout, (predictions, probabilities) = Layout.of(rows.schema), answers_of_logged(rows)
    labels = {label_text(label): label for label in layout.classes or ()}
    dates = [feature.name for feature in layout.features if feature.type == "date"]
    columns = {
        "time": [timestamp(time / 1e6) for time in integers(rows, "time").tolist()],
        **rows.select(["model", "alias", "request_id", "id", "row"]).to_pydict(),
        "prediction": (
            np.array([*labels.values(), None], object)[predictions] if labels else predictions
        ).tolist(),
        "classes": [layout.classes] * len(rows),
        "probabilities": [None] * len(rows) if probabilities is None else probabilities.tolist(),
        "threshold": rows["threshold"].to_pylist(),
        "outcome": [labels.get(text, text) if labels else _number(text) for text in outcomes.to_pylist()],
    }
    if load:
        model = unless_missing(load, layout.model)
        replayed = model and model.fitted.predict(frame_of_logged(rows), None, ["explanations"])
        columns["explanations"] = replayed.extras["explanations"] if replayed else [None] * len(rows)
    for row in columns["row"]:
        row.update({name: _date(row[name]) for name in dates if row[name] is not None})
    return (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))


def _date(seconds: float) -> str:
    text = iso_date(seconds)
    return f"{text}Z" if "T" in text else text


def _number(text: str | None) -> float | str | None:
    """Read a regression's outcome. It is a word only if the name has had versions of both tasks."""
    try:
        return text and float(text)
    except ValueError:
        return text


def write_csv(items: list[Record], file: IO[bytes]) -> None:
    """Write a page as CSV. A feature named as one of the log's own columns gets the prefix `row_`."""
    lines = []
    for item in items:
        line = {key: item[key] for key in _CSV_HEAD}
        shares = zip(item["classes"] or (), item["probabilities"] or (), strict=False)
        line |= {f"probability_{label}": share for label, share in shares}
        if "explanations" in item:
            line["explanation"] = orjson.dumps(item["explanations"]).decode()
        lines.append(
            line | {f"row_{name}" if name in line else name: cell for name, cell in item["row"].items()}
        )
    names = dict.fromkeys([*_CSV_HEAD, *(name for line in lines for name in line)])
    CsvWriter(file).write({name: [line.get(name) for line in lines] for name in names})


def erase(store: Store, name: str, id: str) -> None:
    """Remove an ID's predictions and outcomes from every file of the log."""
    log_of(store, name)
    key = key_of(id)
    store.log.note_erasure(name, key)
    catch_up(store, name)
    segments.erase(store, name, key)
