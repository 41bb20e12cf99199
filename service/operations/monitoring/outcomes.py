"""Outcomes: what really happened, sent later by ID. And the dataset of the logged rows that have one."""

import time
from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from models.data.frame import Label, label_text
from models.errors import AnswerWarning
from models.selection.scoring.report import as_json
from service.errors import ApiError, unless_missing
from service.jobs import JobContext
from service.operations.learning.datasets import store_dataset
from service.operations.monitoring.ids import ids_of
from service.operations.monitoring.matching import count_matched, outcomes_of
from service.operations.monitoring.window import Window, log_of, with_window
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.store import Store
from service.store.database.pages import Record
from service.store.durable_files import disk_faults
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import now
from service.store.prediction_log.journal import ask_to_seal, catch_up
from service.store.prediction_log.records import TIME, Layout, keys_of
from service.store.prediction_log.segments import integers
from service.tables import Limits, Reading, Table
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import listed
from service.tables.cells.values import values_of
from service.tables.column import Column
from service.tables.schema import Style
from service.tables.training.labels import match_classes

_OTHER_MACHINES_SECONDS = 1.5  # for them to notice a change of the registry, and to seal their journals
_UNNAMED_TARGET = "label"


def add_outcomes(context: JobContext, request: Mapping[str, Any]) -> Record:
    """Store a table of outcomes, and say how many of them belong to a logged prediction."""
    store, received = context.store, now()
    settings = log_of(store, request["name"], needs_id=True)
    if not store.is_sqlite:
        ask_to_seal(store)
        time.sleep(_OTHER_MACHINES_SECONDS)
    model = _version_in_use(store, settings.name)
    table = TableSource.of(request, context.upload, store).table(Limits.of(context.settings))
    target = request.get("target") or model.schema.target or _UNNAMED_TARGET
    id_column = table.column(str(settings.id), "id")
    ids = ids_of(id_column)
    if None in ids:
        raise id_column.error(ids.index(None), "an outcome needs its ID.")
    texts, warnings = _outcome_texts(table, table.column(target, "target"), model)
    outcomes = pa.table(
        {
            "time": pa.array(np.full(len(ids), received), TIME),
            "id": pa.array(ids, pa.string()),
            "key": keys_of(ids),
            "observed": pa.array(_times(table, model, received), TIME),
            "outcome": texts,
        }
    ).drop_null()
    if not len(outcomes):
        raise ApiError.at(422, "The target has no values.", field="target")
    if blank := len(ids) - len(outcomes):
        warnings.append(
            AnswerWarning("missing_target", f"{blank:,} row(s) with no outcome were passed over.")
        )
    matched = with_window(store, settings, None, None, lambda window: count_matched(window, outcomes))
    source = f"{settings.name}.{context.job_id}"
    segments.add(store, settings.name, "outcomes", source, received, lambda: [outcomes])
    counts = {"rows": len(outcomes), "matched": matched, "unmatched": len(outcomes) - matched}
    return {**counts, "warnings": as_json(table.warnings + warnings)}


def _version_in_use(store: Store, name: str) -> ServedModel:
    """Load the version that answered last, or else the newest. Its classes say how outcomes are spelt."""
    catch_up(store, name)
    logged = [(segment.last_time, segment.model) for segment in store.log.segments(name) if segment.model]
    latest = unless_missing(lambda id: ServedModel.load(store, id), max(logged)[1]) if logged else None
    return latest or ServedModel.load(store, name)


def _outcome_texts(table: Table, column: Column, model: ServedModel) -> tuple[pa.Array, list[AnswerWarning]]:
    schema, classes = model.schema, model.fitted.classes
    if classes is None:
        values = _values(table, column, "number", schema.style(str(schema.target)), schema.missing)
        return pa.array(values, from_pandas=True).cast(pa.string()), []
    labels, indices = match_classes(column, classes, schema.missing)
    texts, warnings = [label_text(label) for label in labels], []
    if unknown := texts[len(classes) :]:
        message = (
            f"{listed(unknown)} is not among the classes of {model.id}, {listed(texts[: len(classes)])}."
        )
        if len(classes) == 2:  # then it is surely a slip, where among many it may be a new class
            raise column.error(int(np.argmax(indices >= 2)), message)
        warnings.append(AnswerWarning("unknown_labels", f"{message} Such outcomes count as errors."))
    return pa.array(texts).take(pa.array(indices, mask=indices < 0)), warnings


def _times(table: Table, model: ServedModel, default: int) -> np.ndarray:
    """Read the column `time`, unless it is a feature that came along with the model's others."""
    found = table.matches("time")
    if len(found) != 1 or (found[0].name in model.schema.names and len(table.columns) > 3):
        return np.full(len(table), default)
    seconds = _values(table, found[0], "date", Style(), frozenset())
    return np.where(np.isnan(seconds), default, np.round(seconds * 1e6)).astype(np.int64)


def _values(table: Table, column: Column, kind: str, style: Style, missing: frozenset[str]) -> np.ndarray:
    conventions = Conventions(table.reading, table.delimiter, lambda: [(column, kind)])
    return values_of(column, kind, conventions, style, missing)


def dataset_from_log(context: JobContext, request: Mapping[str, Any]) -> Record:
    """Store the logged rows that have outcomes as a dataset."""
    store = context.store
    settings = log_of(store, request["log"], needs_id=True)
    model = _version_in_use(store, settings.name)
    path = store.settings.uploads_dir / context.job_id  # deleted when the job ends, as an upload is

    def write(window: Window) -> None:
        with disk_faults():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with path.open("wb") as file:
                _write_labelled(window, model, file)

    with_window(store, settings, request.get("since"), request.get("until"), write)
    return store_dataset(context, TableSource(Reading(), file=path), request.get("name", settings.name))


def _write_labelled(window: Window, model: ServedModel, file: IO[bytes]) -> None:
    """Write Parquet, or JSON lines if the classes are of a type that only JSON tables can give a model."""
    target, classes = model.schema.target or _UNNAMED_TARGET, model.fitted.classes or ()
    schema = _labelled_schema(window, target)
    batches = _labelled_batches(window, schema)
    if _survive_as_text(classes):
        with pq.ParquetWriter(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return
    labels = {label_text(label): label for label in classes}
    for batch in batches:
        for row in batch.to_pylist():
            row[target] = labels.get(row[target], row[target])
            file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


def _survive_as_text(classes: tuple[Label, ...]) -> bool:
    kinds = set(map(type, classes))
    return kinds <= {int} or (
        kinds == {str} and not all(str(label).lstrip("-").isdigit() for label in classes)
    )


def _labelled_schema(window: Window, target: str) -> pa.Schema:
    """Choose the columns: the ID, every feature of any version in the window, and last the target."""
    types = {str(window.settings.id): pa.string()}
    kinds: dict[str, set[str]] = {}
    for segment in {segment.model: segment for segment in window.segments}.values():
        with segments.opened(window.store, segment) as file:
            for name, kind in Layout.of(file.schema_arrow).features:
                kinds.setdefault(name, set()).add(kind)
    for name, found in kinds.items():
        types[name] = pa.float64() if found == {"number"} else TIME if found == {"date"} else pa.string()
    types.pop(target, None)
    return pa.schema(types | {target: pa.string()})


def _labelled_batches(window: Window, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    outcomes, is_empty = outcomes_of(window), True
    for rows, position in window.scan(["time", "id", "row"]):
        has_outcome = outcomes.codes[position : position + len(rows)] > 0
        if not len(wanted := np.flatnonzero(has_outcome & window.covers(integers(rows, "time")))):
            continue
        rows, is_empty = rows.take(wanted), False
        cells = {window.settings.id: rows["id"]}
        for (name, kind), values in zip(Layout.of(rows.schema).features, rows["row"].flatten(), strict=True):
            if kind == "date":
                seconds = values.to_numpy(zero_copy_only=False)
                values = (
                    pa.array(np.round(seconds * 1e6), from_pandas=True).cast(pa.int64(), False).cast(TIME)
                )
            cells[name] = values
        cells[schema.names[-1]] = outcomes.at(position + wanted)
        yield pa.record_batch(
            [cells.get(field.name, pa.nulls(len(rows))).cast(field.type) for field in schema], schema
        )
    if is_empty:
        raise ApiError.at(422, "No logged prediction of that time has an outcome.", field="log")
