"""Finding logged predictions, and replaying their reasons."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO, Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import Label, label_text
from models.data.vectors import vector_of_level
from models.errors import WarningJson, as_json
from models.numerics.runtime.deadline import check_deadline
from service.errors import unless_missing
from service.operations.monitoring.ids import key_of
from service.operations.monitoring.matching import outcomes_of
from service.operations.monitoring.window import Loader, Window, id_column_of, with_window
from service.operations.serving.reasons import Explanation
from service.operations.shapes import Length, Pattern, Range
from service.operations.shapes.common import Cursor, TimeSpan
from service.settings import MB
from service.store import Store
from service.store.database.pages import check_cursor
from service.store.database.schema import timestamp
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import Segment, folded
from service.store.prediction_log.records import Layout, answers_of_logged, frame_of_logged, row_bytes
from service.store.prediction_log.segments import integers
from service.tables import CsvWriter, iso_date

DEFAULT_PAGE = 100
LARGEST_PAGE = 10_000
_PAGE_BYTES = 16 * MB  # a page is cut short where its rows pass this
_VALUE_BYTES = 24  # that a value takes as a Python object, beyond what it takes in the log
_EXPLAINED_FACTOR = 4
_TIME, _SERIAL, _KEY, _POSITION = range(4)
_CSV_HEAD = ("time", "model", "alias", "request_id", "id", "prediction", "threshold", "outcome")

Id = Annotated[str, Pattern(r"[\s\S]*\S[\s\S]*", "Must not be blank.")]
ColumnName = Annotated[str, Pattern(r"\s*[^\x00\s][^\x00]*", "Must not be blank.")]
IdColumn = Annotated[ColumnName, "The column that `id` is from, if not the log's present one."]


class PredictionsQuery(TimeSpan, total=False):
    limit: Annotated[
        int,
        Range(1, LARGEST_PAGE),
        f"The most items in a page. Default: {DEFAULT_PAGE}, or {LARGEST_PAGE:,} as CSV.",
    ]
    after: Cursor
    id: Annotated[Id, "Only rows with this ID."]
    id_column: IdColumn
    request_id: Annotated[str, Length(min=1), "Only the call with this `X-Request-Id`."]
    include: Annotated[list[Literal["explanations"]], "`explanations`: each answer's reasons."]


class LoggedPrediction(TypedDict):
    time: str
    model: str
    alias: str | None
    request_id: str
    id: str | None
    id_column: Annotated[str | None, "The log's `id` at that time."]
    row: Annotated[dict[str, float | str | list[float] | None], "The features, as the model read them."]
    extras: Annotated[dict[str, str | None], "The columns that the recipe names for folds and weights."]
    prediction: Label | None
    classes: Annotated[list[Label] | None, "Sorted; null for regression."]
    probabilities: list[float] | None
    threshold: float | None
    outcome: Label | None
    explanations: NotRequired[Annotated[Explanation | None, "This row's; null if its version was deleted."]]


class PredictionsPage(TypedDict):
    items: list[LoggedPrediction]
    next: Annotated[str | None, "Send as `after` for the next page."]
    warnings: list[WarningJson]


def list_predictions(store: Store, load: Loader, name: str, query: PredictionsQuery) -> PredictionsPage:
    """Return a page of predictions: the newest call first, and a call's rows in the order they were sent."""
    if (settings := store.log.settings(name)) is None:
        return PredictionsPage(items=[], next=None, warnings=[])

    def page(window: Window) -> PredictionsPage:
        limit = query.get("limit", DEFAULT_PAGE)
        found = _search(window, query, limit + 1)
        items = _items(window, load if query.get("include") else None, found[:, :limit])
        following = None
        if found.shape[1] > len(items):
            last = found[:, len(items) - 1]
            following = f"{last[_TIME]}.{last[_SERIAL]}"
        return PredictionsPage(items=items, next=following, warnings=as_json(window.warnings))

    return with_window(store, settings, query.get("since"), query.get("until"), page)


def _search(window: Window, query: PredictionsQuery, count: int) -> np.ndarray:
    """Return (4, rows): the time, serial, key and position of the first `count` rows that the query wants."""
    after = query.get("after") and check_cursor(query["after"], r"-?[0-9]{1,18}\.-?[0-9]{1,19}")
    after_time, after_serial = map(int, after.split(".")) if after else (window.until, 0)
    key = key_of(query["id"]) if "id" in query else None
    searched = [segment for segment in window.segments if segment.first_time <= after_time]
    if "id" in query or "id_column" in query:
        id_column = folded(query.get("id_column") or id_column_of(window.store, window.settings))
        searched = [segment for segment in searched if folded(segment.id_column) == id_column]
    columns = ["time", "serial", "key", *({"request_id"} & query.keys())]
    best = np.empty((4, 0), np.int64)
    for segment in sorted(searched, key=lambda segment: -segment.last_time):
        if best.shape[1] == count and segment.last_time < best[_TIME, -1]:
            break
        for rows, position in window.scan(columns, [segment]):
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


def _items(window: Window, load: Loader | None, found: np.ndarray) -> list[LoggedPrediction]:
    """Return the first of the rows found, as many as fit a page. With `load`, add their explanations.

    Rows are read in the order of their files, and a row's size is known only then. So the page's end moves
    forward as they come, and whatever lies beyond it is dropped.
    """
    end = found.shape[1]
    if not end:
        return []
    outcomes = outcomes_of(window, found[_KEY])
    sizes = np.zeros(end, np.int64)
    items: dict[int, LoggedPrediction] = {}
    for segment, places in _places_by_segment(window, found[_POSITION]):
        places = places[places < end]
        if not len(places):
            continue
        offsets = found[_POSITION, places] - window.starts[segment]
        for rows in segments.read_rows(window.store, segment, offsets):
            check_deadline()
            own, places = np.split(places, [len(rows)])
            sizes[own] = _page_bytes(rows) * (_EXPLAINED_FACTOR if load else 1)
            end = min(end, max(int(np.searchsorted(np.cumsum(sizes), _PAGE_BYTES, "right")), 1))
            items = {place: item for place, item in items.items() if place < end}
            if (fits := own < end).any():
                texts = outcomes.at(found[_POSITION, own[fits]])
                described = _described(rows.filter(fits), segment.id_column, texts, load)
                items.update(zip(own[fits].tolist(), described, strict=True))
    return [items[place] for place in range(end)]


def _places_by_segment(window: Window, positions: np.ndarray) -> list[tuple[Segment, np.ndarray]]:
    """Return the segments as the page meets them, each with its rows' places in the page, in file order."""
    starts = np.array([window.starts[segment] for segment in window.segments])
    owners = np.searchsorted(starts, positions, "right") - 1
    order = np.argsort(positions)
    return [
        (window.segments[owner], order[owners[order] == owner]) for owner in dict.fromkeys(owners.tolist())
    ]


def _page_bytes(rows: pa.RecordBatch) -> np.ndarray:
    layout = Layout.of(rows.schema)
    labels = layout.labels
    names = sum(len(feature.name) for feature in layout.features) + labels.nbytes  # which each item repeats
    return row_bytes(rows) + names + _VALUE_BYTES * (len(layout.features) + len(labels))


def _described(
    rows: pa.RecordBatch, id_column: str | None, outcomes: pa.Array, load: Loader | None
) -> Iterator[LoggedPrediction]:
    layout = Layout.of(rows.schema)
    classes = layout.classes and list(layout.classes)
    labels = {label_text(label): label for label in layout.classes or ()}
    shown_by = {name: _SHOWN_BY[kind] for name, kind in layout.features if kind in _SHOWN_BY}
    indices, probabilities = answers_of_logged(rows)
    predictions = (np.array([*labels.values(), None], object)[indices] if labels else indices).tolist()
    times = integers(rows, "time").tolist()
    texts = outcomes.to_pylist()
    model = load and unless_missing(load, layout.model)
    replayed = model and model.fitted.predict(frame_of_logged(rows), None, ["explanations"])
    plain = [name for name in rows.schema.names if name not in ("time", "prediction", "probabilities")]
    for at, stored in enumerate(rows.select(plain).to_pylist()):
        cells = stored["row"]
        item = LoggedPrediction(
            time=timestamp(times[at] / 1e6),
            model=layout.model,
            alias=stored["alias"],
            request_id=stored["request_id"],
            id=stored["id"],
            id_column=id_column,
            row=cells
            | {name: show(cells[name]) for name, show in shown_by.items() if cells[name] is not None},
            extras=stored.get("extras", {}),
            prediction=predictions[at],
            classes=classes or None,
            probabilities=None if probabilities is None else probabilities[at].tolist(),
            threshold=stored["threshold"],
            outcome=labels.get(texts[at], texts[at]) if labels else _number(texts[at]),
        )
        if load:
            item["explanations"] = replayed.extras["explanations"][at] if replayed else None
        yield item


def _date(seconds: float) -> str:
    text = iso_date(seconds)
    return f"{text}Z" if "T" in text else text


def _vector(level: str) -> list[float]:
    return vector_of_level(level).tolist()


_SHOWN_BY: dict[str, Callable[[Any], str | list[float]]] = {"date": _date, "vector": _vector}


def _number(text: str | None) -> float | str | None:
    """Read a regression's outcome. It is a word only if the name has had versions of both tasks."""
    try:
        return text and float(text)
    except ValueError:
        return text


def write_csv(items: Sequence[LoggedPrediction], file: IO[bytes]) -> None:
    """Write a page as CSV, with the log's own columns first."""
    answers = list(map(_answer_cells, items))
    rows = [item["row"] | item["extras"] for item in items]
    own = dict.fromkeys([*_CSV_HEAD, *(name for answer in answers for name in answer)])
    columns = {name: [answer.get(name) for answer in answers] for name in own}
    features = dict.fromkeys(name for row in rows for name in row)
    for name in features:
        heading = name
        # One that is named like the log's own gets the prefix `row_`, as often as it takes to be unique.
        while heading in columns or (heading != name and heading in features):
            heading = f"row_{heading}"
        columns[heading] = [row.get(name) for row in rows]
    CsvWriter(file).write(columns)


def _answer_cells(item: LoggedPrediction) -> dict[str, object]:
    cells = {name: value for name, value in item.items() if name in _CSV_HEAD}
    shares = zip(item["classes"] or (), item["probabilities"] or (), strict=False)
    cells |= {f"probability_{label}": share for label, share in shares}
    if "explanations" in item:
        cells["explanation"] = orjson.dumps(item["explanations"]).decode()
    return cells
