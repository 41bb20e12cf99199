"""A log's settings, and changing them without deleting rows by accident."""

from collections import Counter
from typing import Annotated, TypedDict

from service.errors import ApiError
from service.operations.monitoring.predictions import ColumnName
from service.operations.shapes import Range
from service.store import Store
from service.store.database.schema import timestamp
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import LogSettings, OnFailure
from service.store.prediction_log.sealing import catch_up_everywhere
from service.store.prediction_log.segments import integers


class LogRequest(TypedDict, total=False):
    """Only the fields that are given change. null puts one back to its default."""

    id: Annotated[ColumnName | None, "The column that identifies a row. It need not be a feature."]
    keep_days: Annotated[Annotated[int, Range(1, 36_500)] | None, "How long rows are kept. At first: 90."]
    on_failure: Annotated[
        OnFailure | None,
        "If the log cannot be written: answer 503 (at first), or answer all the same and count the loss.",
    ]
    force: Annotated[bool, "Accept a `keep_days` that deletes logged rows."]


class DamagedFile(TypedDict):
    file: Annotated[str, "Its key in the storage."]
    rows: Annotated[int | None, "How many rows it held; null for a part of a journal."]
    since: str
    until: str


class Log(TypedDict):
    name: str
    id: str | None
    keep_days: int
    on_failure: OnFailure
    is_on: Annotated[bool, "False for the log of a deleted model."]
    damaged: Annotated[list[DamagedFile], "The files that were set aside."]
    earlier_logs: Annotated[list[str], "The logs of deleted models of this name, which take a name's place."]


def change_log(store: Store, name: str, request: LogRequest, actor: str) -> Log:
    defaults = LogSettings(name)._asdict()
    fields = {field: request.get(field) or defaults[field] for field in defaults.keys() & request.keys()}
    old = store.log.settings(name)
    if old and "keep_days" in request and not request.get("force"):
        _refuse_to_delete(store, old, old._replace(keep_days=request["keep_days"] or defaults["keep_days"]))
    settings = store.log.change(name, fields, actor)
    # A machine that answers the roll call has seen the change, and so leaves no later answer unlogged.
    store.machines.call()
    return describe_log(store, settings)


def describe_log(store: Store, settings: LogSettings) -> Log:
    damaged = [
        DamagedFile(
            file=segment.blob,
            rows=segment.rows or None,
            since=timestamp(segment.first_time / 1e6),
            until=timestamp(segment.last_time / 1e6),
        )
        for segment in store.log.segments(settings.name, damaged=True)
    ]
    return Log(
        name=settings.name,
        id=settings.id,
        keep_days=settings.keep_days,
        on_failure=settings.on_failure,
        is_on=settings.is_on,
        damaged=damaged,
        earlier_logs=[name for name in earlier_logs(store, settings.name) if name != settings.name],
    )


def earlier_logs(store: Store, name: str) -> list[str]:
    """Name the logs of deleted models of this name that still hold rows."""
    retired = (settings.name for settings in store.log.family(name) if settings.is_retired)
    return [name for name in retired if store.log.segments(name)]


def _refuse_to_delete(store: Store, old: LogSettings, new: LogSettings) -> None:
    if new.keep_days >= old.keep_days:
        return
    catch_up_everywhere(store, old.name)
    counts = segments.retrying(lambda: _count_rows(store, old.name, old.oldest_kept, new.oldest_kept))
    if counts.total():
        predictions = counts["predictions"]
        outcomes = counts["outcomes"]
        raise ApiError.at(
            409,
            f"Keeping {new.keep_days:,} days in place of {old.keep_days:,} would delete {counts.total():,} "
            f"logged rows: {predictions:,} predictions and {outcomes:,} outcomes.",
            field="keep_days",
            advice="To delete them, set `force` to true.",
            code="needs_force",
            facts={"rows": counts.total(), "predictions": predictions, "outcomes": outcomes},
        )


def _count_rows(store: Store, name: str, since: int, until: int) -> Counter[str]:
    """Count a log's predictions and outcomes between two times."""
    counts = Counter[str]()
    for segment in store.log.segments(name):
        if since <= segment.first_time and segment.last_time < until:
            counts[segment.kind] += segment.rows
        elif since <= segment.last_time and segment.first_time < until:
            for rows in segments.read(store, segment, ["time"]):
                times = integers(rows, "time")
                counts[segment.kind] += int(((since <= times) & (times < until)).sum())
    return counts
