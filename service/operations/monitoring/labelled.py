"""The logged rows that have outcomes, as a table to train on."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple, NotRequired

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from models.data.frame import Label, label_text
from service.errors import ApiError
from service.jobs import JobContext
from service.operations.learning.datasets import store_dataset
from service.operations.monitoring.matching import outcomes_once_each
from service.operations.monitoring.outcomes import UNNAMED_TARGET, version_in_use
from service.operations.monitoring.window import Window, log_of, with_window
from service.operations.shapes.common import TimeSpan
from service.operations.sources import TableSource
from service.store.durable_files import disk_faults
from service.store.prediction_log import segments
from service.store.prediction_log.records import TIME, Layout
from service.store.prediction_log.sealing import catch_up_everywhere
from service.store.prediction_log.segment_format import plain_cells
from service.store.prediction_log.segments import integers
from service.store.registry.datasets import Dataset
from service.tables import Limits, Reading
from service.tables.cells.lists import LISTS, json_texts
from service.tables.cells.spelling import fold

# The first and last second of the years 1 to 9999. An offset can put a logged date just outside them.
_READABLE_SECONDS = (-62_135_596_800.0, 253_402_300_799.0)
# A column of any other type, or whose type differs between versions, is written as text.
_ARROW_TYPES = {"number": pa.float64(), "date": TIME, "vector": LISTS}


class LogDatasetJob(TimeSpan):
    log: str
    name: NotRequired[str]


class Labelled(NamedTuple):
    """Some rows with outcomes. The times are microseconds."""

    model: str  # the version that answered them
    rows: pa.RecordBatch
    logged_at: np.ndarray
    outcome_arrived_at: np.ndarray


def dataset_from_log(context: JobContext, request: LogDatasetJob) -> Dataset:
    """Store the logged rows that have outcomes as a dataset."""
    store = context.store
    settings = log_of(store, request["log"], needs_id=True)
    catch_up_everywhere(store, settings.name)
    model = version_in_use(store, settings)
    path = store.settings.uploads_dir / context.job_id  # deleted when the job ends, as an upload is

    def write(window: Window) -> None:
        schema = labelled_schema(window, model.schema.target or UNNAMED_TARGET)
        labelled = within_limits(labelled_batches(window, schema, model.id), Limits.of(context.settings))
        if (first := next(labelled, None)) is None:
            raise ApiError.at(422, "No logged prediction of that time has an outcome.", field="log")
        batches = (batch.rows for batch in chain([first], labelled))
        with disk_faults():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with path.open("wb") as file:
                write_labelled(batches, schema, model.fitted.classes or (), file)

    with_window(store, settings, request.get("since"), request.get("until"), write)
    return store_dataset(context, TableSource(Reading(), file=path), request.get("name", settings.name))


def labelled_schema(window: Window, target: str) -> pa.Schema:
    """Choose the columns: the IDs, any version's features and extras, and last the target."""
    kinds: dict[str, set[str]] = {}
    extras: list[str] = []
    for segment in {segment.model: segment for segment in window.segments}.values():
        layout = segments.layout_of(window.store, segment)
        extras += layout.extras
        for name, kind in layout.features:
            kinds.setdefault(name, set()).add(kind)
    id_columns = [segment.id_column for segment in reversed(window.segments) if segment.id_column]
    # An ID or an extra that is also a feature, in whatever letter case, takes that feature's name.
    spellings = {fold(name): name for name in (*extras, *id_columns, *kinds)}
    for name in extras:
        kinds.setdefault(spellings[fold(name)], set()).add("text")
    types = {spellings[fold(name)]: pa.string() for name in id_columns}
    for name, found in kinds.items():
        types[name] = _ARROW_TYPES.get(found.pop(), pa.string()) if len(found) == 1 else pa.string()
    types.pop(target, None)
    return pa.schema(types | {target: pa.string()})


def labelled_batches(window: Window, schema: pa.Schema, preferred: str | None) -> Iterator[Labelled]:
    """Yield one row for each outcome. Where several versions answered, it is the preferred one's."""
    outcomes, arrivals = outcomes_once_each(window, preferred)
    for segment in window.segments:
        start = window.starts[segment]
        if not outcomes.codes[start : start + segment.rows].any():
            continue
        for rows, position in window.scan(["time", "id", "row", "extras"], [segment]):
            times = integers(rows, "time")
            has_outcome = outcomes.codes[position : position + len(rows)] > 0
            if len(wanted := np.flatnonzero(has_outcome & window.covers(times))):
                columns = _columns(rows.take(wanted), str(segment.id_column), schema)
                batch = pa.record_batch([*columns, outcomes.at(position + wanted)], schema)
                yield Labelled(str(segment.model), batch, times[wanted], arrivals[position + wanted])


def _columns(rows: pa.RecordBatch, id_column: str, schema: pa.Schema) -> Iterator[pa.Array]:
    """Yield the schema's columns but the target. One that the rows' version lacks is empty."""
    layout = Layout.of(rows.schema)
    others = (
        dict(zip(map(fold, layout.extras), rows["extras"].flatten(), strict=True)) if layout.extras else {}
    )
    others[fold(id_column)] = rows["id"]
    features = {}
    for (name, kind), values in zip(layout.features, rows["row"].flatten(), strict=True):
        features[name] = plain_cells(_readable(values) if kind == "date" else values, kind)
    for field in list(schema)[:-1]:
        stand_in = others.get(fold(field.name)) if field.type == pa.string() else None
        cells = features.get(field.name, stand_in)
        if cells is None:
            yield pa.nulls(len(rows), field.type)
        else:
            yield json_texts(cells) if cells.type == LISTS != field.type else cells.cast(field.type)


def _readable(seconds: pa.Array) -> pa.Array:
    first, last = _READABLE_SECONDS
    return pc.min_element_wise(pc.max_element_wise(seconds, first, skip_nulls=False), last, skip_nulls=False)


def within_limits(batches: Iterable[Labelled], limits: Limits) -> Iterator[Labelled]:
    """Refuse a table as soon as it has grown too large to be read."""
    rows = size = 0
    for batch in batches:
        rows += len(batch.rows)
        size += batch.rows.nbytes
        limits.check_shape(rows, batch.rows.num_columns)
        limits.check_unpacked(size)
        yield batch


def write_labelled(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, classes: tuple[Label, ...], file: IO[bytes]
) -> None:
    """Write Parquet, or JSON lines if the classes are of a type that only JSON tables can give a model."""
    if _survive_as_text(classes):
        with pq.ParquetWriter(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return
    target = schema.names[-1]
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
