"""A table against a version's training profile, a batch at a time."""

import time
from datetime import datetime
from typing import Annotated, TypedDict

from models.errors import AnswerWarning, WarningJson, as_json
from models.monitoring.drift import Change, Drift
from models.monitoring.events import sample_rows
from models.monitoring.profile import frame_of_answers
from models.numerics.runtime.deadline import check_deadline
from models.selection.scoring.model_scorecard import predict_by_blocks
from service import turns
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.envelope import Envelope, table_of
from service.operations.service import Service
from service.operations.serving.served_model import ServedModel
from service.operations.shapes.common import AnyTable
from service.operations.sources import TableSource
from service.operations.ties import Groups, TieColumns
from service.operations.workload import bounded_work
from service.store.registry.records import trained_at
from service.tables import Limits
from service.tables.table import no_rows

_MOST_ANSWERED, _FEWEST_ANSWERED, _MULTIPLY_ADDS = 5_000, 200, 1e9  # of each batch


class DriftRequest(AnyTable, total=False):
    groups: Groups


class DriftReport(TypedDict):
    model: str
    rows: int
    drifted: bool
    columns: Annotated[list[Change], "The worst first."]
    predictions: Change
    warnings: list[WarningJson]


@command("train")
def check_drift(
    service: Service, actor: Actor, ref: str, request: DriftRequest, envelope: Envelope
) -> DriftReport:
    """Compare a table, and the answers for it, with a version's training rows."""
    model = service.cache.get(ref)
    source = table_of(service, actor, request, envelope)
    tie_columns = TieColumns.in_use(service.store, [model], request.get("groups"))
    with bounded_work(service, envelope, source=source):
        return _report(model, source, tie_columns, service.limits)


def drift_from(model: ServedModel) -> Drift:
    """Start a comparison with a version's training rows."""
    if model.profile is None:
        message = (
            f"{model.id} was trained by an earlier release, and has no training profile to compare with."
        )
        advice = f"It needs retraining: POST its table to /v1/models/{model.id}/retrain."
        raise ApiError.at(409, message, advice=advice, code="no_profile")
    age = time.time() - datetime.fromisoformat(trained_at(model.record)).timestamp()
    return Drift(model.profile, TieColumns.of([model]).clock, age)


def _report(model: ServedModel, source: TableSource, tie_columns: TieColumns, limits: Limits) -> DriftReport:
    found = drift_from(model)
    warnings: list[AnswerWarning] = []
    answered_share = 0.0
    affordable = min(_MOST_ANSWERED, max(_FEWEST_ANSWERED, _MULTIPLY_ADDS // (model.cost_per_row + 1)))
    for table, frame in source.batches(model.schema, limits):
        check_deadline()
        ties = tie_columns.read(table, frame)
        found.add(frame, ties)
        warnings += table.warnings
        answered_share = answered_share or affordable / max(len(frame), 1)
        answered = sample_rows(len(frame), round(answered_share * len(frame)))
        turns.expect_work(round(min(answered_share, 1) * len(frame)) * model.cost_per_row)
        for block, answer in predict_by_blocks(model.fitted, frame.take(answered), None):
            answers = frame_of_answers(model.fitted, answer.predictions, answer.probabilities)
            found.add_answers(answers, ties.take(answered).take(block))
    if not found.rows:
        raise no_rows()
    columns = found.columns()
    predictions = found.predictions()
    return {
        "model": model.id,
        "rows": found.rows,
        "drifted": columns[0]["drifted"] or predictions["drifted"],
        "columns": columns,
        "predictions": predictions,
        "warnings": as_json(warnings),
    }
