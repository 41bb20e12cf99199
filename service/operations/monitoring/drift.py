"""A table against a version's training profile, a batch at a time."""

from models.monitoring.drift import Drift
from models.monitoring.events import sample_rows
from models.monitoring.profile import frame_of_answers
from models.numerics.runtime.deadline import check_deadline
from models.selection.scoring.model_scorecard import predict_by_blocks
from models.selection.scoring.report import as_json
from service.errors import ApiError
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.store.database.pages import Record
from service.tables import Limits
from service.tables.table import no_rows

_MOST_ANSWERED, _FEWEST_ANSWERED, _MULTIPLY_ADDS = 5_000, 200, 1e9  # of each batch


def drift(model: ServedModel, source: TableSource, limits: Limits) -> Record:
    if model.profile is None:
        message = (
            f"{model.id} was trained by an earlier release, and has no training profile to compare with. "
            f"It needs retraining: POST its table to /v1/models/{model.id}/retrain."
        )
        raise ApiError.at(409, message)
    found, warnings, answered_share = Drift(model.profile), [], None
    affordable = min(_MOST_ANSWERED, max(_FEWEST_ANSWERED, _MULTIPLY_ADDS // (model.cost_per_row + 1)))
    for table, frame in source.batches(model.schema, limits):
        check_deadline()
        found.add(frame)
        warnings += table.warnings
        answered_share = answered_share or affordable / max(len(frame), 1)
        sample = frame.take(sample_rows(len(frame), round(answered_share * len(frame))))
        for _, answer in predict_by_blocks(model.fitted, sample, None):
            found.add_answers(frame_of_answers(model.fitted, answer.predictions, answer.probabilities))
    if not found.rows:
        raise no_rows()
    columns, predictions = found.columns(), found.predictions()
    return {
        "model": model.id,
        "rows": found.rows,
        "drifted": columns[0].drifted or predictions.drifted,
        "columns": [change._asdict() for change in columns],
        "predictions": predictions._asdict(),
        "warnings": as_json(warnings),
    }
