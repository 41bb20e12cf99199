"""Outcomes: what really happened, sent later by ID."""

from functools import partial
from typing import Annotated, TypedDict

import numpy as np
import pyarrow as pa

from models.data.frame import label_text
from models.errors import AnswerWarning, WarningJson, as_json
from service.errors import ApiError, unless_missing
from service.jobs import JobContext
from service.operations.monitoring.ids import ids_of
from service.operations.monitoring.matching import are_matched
from service.operations.monitoring.outcome_times import observed_times, usual_time_column
from service.operations.monitoring.window import END_OF_TIME, Window, log_of, with_window
from service.operations.serving.served_model import ServedModel
from service.operations.shapes.common import AnyTable
from service.operations.sources import TableSource
from service.store import Store, events
from service.store.database.job_schema import submission_of
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import LogSettings, Source, folded
from service.store.prediction_log.journal_format import Rows
from service.store.prediction_log.records import TIME, keys_of
from service.store.prediction_log.retirement import model_name
from service.store.prediction_log.sealing import catch_up_everywhere
from service.store.prediction_log.segments import integers
from service.store.registry.names import DEFAULT_ALIAS
from service.tables import Limits, Table
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import listed, quoted
from service.tables.cells.values import values_of
from service.tables.column import Column
from service.tables.training.labels import match_classes

UNNAMED_TARGET = "label"
_LONGEST_NEW_LABEL = 200  # characters
_EXAMPLES = 3
_RESPELT_AT_MOST = 1000  # unknown IDs that are tried in other spellings


class OutcomesRequest(AnyTable, total=False):
    target: Annotated[str, "The column of outcomes. Default: the model's target."]
    id_column: Annotated[str, "The column of IDs, for rows logged before the log's `id` was changed."]
    time: Annotated[str | None, "The column that says when each was known; null for now. Default: `time`."]
    timezone: Annotated[str, "The zone of times that give no offset, such as `Europe/Paris`. Default: UTC."]


class OutcomesJob(OutcomesRequest):
    name: str


class OutcomesReceipt(TypedDict):
    rows: int
    matched: Annotated[int, "How many belong to a logged prediction."]
    unmatched: Annotated[int, "The others, which are kept too. The warnings say why they did not match."]
    warnings: list[WarningJson]


def add_outcomes(context: JobContext, request: OutcomesJob) -> OutcomesReceipt:
    """Store a table of outcomes, and say how many of them belong to a logged prediction.

    They count from the job's submission, however long it has waited, so any erasure since then applies.
    """
    store = context.store
    name = request["name"]
    with store.reading() as connection:
        submission = submission_of(connection, context.job_id)
    source = Source(name, f"{name}.{context.job_id}", submission.revision)
    settings = log_of(store, store.log.owner(source).name, needs_id=True)
    catch_up_everywhere(store, name)
    table = TableSource.of(request, context.upload, store).table(Limits.of(context.settings))
    id_column = request.get("id_column") or str(settings.id)
    sent, warnings = _read(table, request, id_column, version_in_use(store, settings), submission.created_at)
    kept = segments.without(Rows(id_column, sent), store.log.erasures(name, source.revision))
    if erased := len(sent) - len(kept.batch):
        message = f"{erased:,} row(s) were passed over, as their IDs were erased after the table was sent."
        warnings.append(AnswerWarning("erased_ids", message))
    matched, reasons = with_window(store, settings, None, None, partial(_check_matches, kept))
    details: dict[str, events.Detail] = {"rows": len(kept.batch), "matched": matched, "job": context.job_id}
    segments.add(
        store,
        source,
        lambda _: [kept],
        lambda connection: events.record(connection, context.actor.name, "outcomes.added", name, details),
    )
    return OutcomesReceipt(
        rows=len(kept.batch),
        matched=matched,
        unmatched=len(kept.batch) - matched,
        warnings=as_json(table.warnings + warnings + reasons),
    )


def version_in_use(store: Store, settings: LogSettings) -> ServedModel:
    """Load the version in `production`, or else the one that answered last, or else the newest."""
    logged = [
        (segment.last_time, segment.model) for segment in store.log.segments(settings.name) if segment.model
    ]
    name = model_name(settings.name)
    refs = [f"{name}@{DEFAULT_ALIAS}", *([max(logged)[1]] if logged else [])]
    models = (unless_missing(partial(ServedModel.load, store), ref) for ref in refs)
    return next(filter(None, models), None) or ServedModel.load(store, name)


def _read(
    table: Table, request: OutcomesRequest, id_name: str, model: ServedModel, sent_at: float
) -> tuple[pa.RecordBatch, list[AnswerWarning]]:
    """Return the table's rows that have an outcome, as the log keeps them."""
    received = round(sent_at * 1e6)
    id_column = table.column(id_name, "id_column" if "id_column" in request else "id").checked()
    target = table.column(request.get("target") or model.schema.target or UNNAMED_TARGET, "target")
    ids = ids_of(id_column)
    if None in ids:
        raise id_column.error(ids.index(None), "an outcome needs its ID.")
    texts, warnings = _outcome_texts(table, target, model)
    if "time" in request:
        time_column = None if request["time"] is None else table.column(request["time"], "time")
    else:
        time_column = usual_time_column(table, model, [id_column, target])
    observed, remarks = observed_times(table, time_column, request.get("timezone", "UTC"), received)
    columns = {
        "time": pa.array(np.full(len(ids), received), TIME),
        "id": pa.array(ids, pa.string()),
        "key": keys_of(ids),
        "observed": pa.array(observed, TIME),
        "outcome": texts,
    }
    outcomes = pa.record_batch(columns).filter(texts.is_valid())
    if not len(outcomes):
        raise ApiError.at(422, "The target has no values.", field="target")
    if blank := len(ids) - len(outcomes):
        message = f"{blank:,} row(s) with no outcome were passed over."
        warnings.append(AnswerWarning("missing_target", message))
    return outcomes, warnings + remarks


def _outcome_texts(table: Table, column: Column, model: ServedModel) -> tuple[pa.Array, list[AnswerWarning]]:
    """Spell the outcomes as the model spells its classes, or as plain numbers."""
    schema = model.schema
    classes = model.fitted.classes
    if classes is None:
        conventions = Conventions(table.reading, table.delimiter, lambda: [(column, "number")])
        values = values_of(column, "number", conventions, schema.style(str(schema.target)), schema.missing)
        return pa.array(values, from_pandas=True).cast(pa.string()), []
    labels, indices = match_classes(column, classes, schema.missing)
    texts = [label_text(label) for label in labels]
    warnings = []
    if unknown := texts[len(classes) :]:
        message = (
            f"{listed(unknown)} is not among the classes of {model.id}, {listed(texts[: len(classes)])}."
        )
        # Among many classes it may be a new one. Otherwise it is surely a slip.
        if len(classes) == 2 or max(map(len, unknown)) > _LONGEST_NEW_LABEL:
            raise column.error(int(np.argmax(indices >= len(classes))), message)
        warnings.append(AnswerWarning("unknown_labels", f"{message} Such outcomes count as errors."))
    return pa.DictionaryArray.from_arrays(pa.array(indices, mask=indices < 0), texts), warnings


def _check_matches(rows: Rows, window: Window) -> tuple[int, list[AnswerWarning]]:
    """Count the outcomes that belong to a prediction, and say why the others do not."""
    id_column = str(rows.id_column)
    is_matched = are_matched(window, id_column, integers(rows.batch, "key"), integers(rows.batch, "observed"))
    unmatched = rows.batch.filter(~is_matched)
    reasons = []
    if len(unmatched):
        is_logged = _are_logged(window, id_column, integers(unmatched, "key"))
        if is_logged.any():
            reasons.append(_too_early(unmatched.filter(is_logged)))
        if not is_logged.all():
            reasons.append(_unknown(unmatched.filter(~is_logged), window, id_column))
    return int(is_matched.sum()), reasons


def _are_logged(window: Window, id_column: str, keys: np.ndarray) -> np.ndarray:
    return are_matched(window, id_column, keys, np.full(len(keys), END_OF_TIME))


def _too_early(outcomes: pa.RecordBatch) -> AnswerWarning:
    first = outcomes[:_EXAMPLES]
    pairs = zip(first["id"].to_pylist(), integers(first, "observed").tolist(), strict=True)
    examples = ", ".join(
        f"{quoted(id)} at {np.datetime64(time, 'us').astype('M8[s]')}Z" for id, time in pairs
    )
    message = (
        f"{len(outcomes):,} outcome(s) are timed before their ID's first logged prediction, such as "
        f"{examples}. Set `timezone` if the times are local, or set `time` to null if they do not say when "
        "an outcome was known."
    )
    return AnswerWarning("outcome_before_prediction", message)


def _unknown(outcomes: pa.RecordBatch, window: Window, id_column: str) -> AnswerWarning:
    ids = outcomes["id"][:_RESPELT_AT_MOST].to_pylist()
    message = (
        f"{len(outcomes):,} outcome(s) have an ID that is not in the log, such as {listed(ids[:_EXAMPLES])}."
    )
    others = [
        (id, other) for id in ids for other in (id.lower(), id.upper(), id.title(), id.lstrip("0")) if other
    ]
    is_logged = _are_logged(window, id_column, keys_of(other for _, other in others))
    if is_logged.any():
        sent, logged = others[int(is_logged.argmax())]
        hint = f"Letter case and leading zeros count: {quoted(sent)} is logged as {quoted(logged)}."
    elif examples := _latest_ids(window, id_column):
        hint = f"The log has IDs such as {listed(examples)}."
    else:
        hint = f"The latest predictions were logged without {quoted(id_column)}, or there are none."
    return AnswerWarning("unknown_ids", f"{message} {hint}")


def _latest_ids(window: Window, id_column: str) -> list[str]:
    own = [segment for segment in window.segments if folded(segment.id_column) == folded(id_column)]
    for rows, _ in window.scan(["id"], own[-1:]):
        if ids := rows["id"].drop_null()[:_EXAMPLES].to_pylist():
            return ids
    return []
