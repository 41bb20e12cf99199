"""Requests about a released model: its log, outcomes, drift, health, retraining and challenges."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import Length, Range

from models.algorithms import ALGORITHMS
from models.selection.scoring.metrics import BY_NAME
from service.api.schemas.learning import TrainBestRequest, Training
from service.api.schemas.registry import PageQuery
from service.api.schemas.tables import NAME_RULE, REF_HELP, AnyTable, LabelledTable, NewDataset
from service.operations.shapes.fields import Boolean, Choice, Either, Integer, Map, Matching, Schema, doc
from service.store.registry.names import NAME, REF

DEFAULT_PAGE, LARGEST_PAGE = 100, 10_000


class Time(fields.String):
    """An ISO 8601 date or time, in UTC unless it says otherwise. It is loaded as microseconds since 1970."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        try:  # in a query, an offset's plus sign arrives as a space unless it was escaped
            time = datetime.fromisoformat(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", value))
        except (TypeError, ValueError):
            raise ValidationError(
                "Must be a date or time, as in 2026-03-01 or 2026-03-01T14:00:00Z."
            ) from None
        elapsed = (time if time.tzinfo else time.replace(tzinfo=UTC)) - datetime.fromtimestamp(0, UTC)
        return elapsed // timedelta(microseconds=1)


def _identifier(description: str, **options: Any) -> Matching:
    return Matching(r"\s*[^\x00\s][^\x00]*", "Must not be blank.", metadata=doc(description), **options)


class TimeSpan(Schema):
    since = Time(metadata=doc("Only predictions from this time on, such as `2026-03-01`. UTC by default."))
    until = Time(metadata=doc("Only predictions before this time."))


class LogRequest(Schema):
    id = _identifier("The column that identifies a row. It need not be a feature.", load_default=None)
    keep_days = Integer(validate=Range(1, 36_500), load_default=90, metadata=doc("How long rows are kept."))
    on_failure = Choice(
        "refuse",
        "answer",
        load_default="refuse",
        metadata=doc("If the log cannot be written: answer 503, or answer all the same and count the loss."),
    )


class PredictionsQuery(TimeSpan, PageQuery):
    limit = Integer(
        validate=Range(1, LARGEST_PAGE),
        metadata=doc(f"The most items in a page. Default: {DEFAULT_PAGE}, or {LARGEST_PAGE:,} as CSV."),
    )
    id = _identifier("Only rows with this ID.")
    request_id = fields.String(
        validate=Length(min=1), metadata=doc("Only the call with this `X-Request-Id`.")
    )
    include = fields.List(Choice("explanations"), metadata=doc("`explanations`: each answer's reasons."))


class ErasureQuery(Schema):
    id = _identifier("The ID whose predictions and outcomes to erase.", required=True)


class HealthQuery(TimeSpan):
    every = Choice("hour", "day", "week", load_default="day", metadata=doc("The length of a period, in UTC."))


class OutcomesRequest(AnyTable):
    target = fields.String(metadata=doc("The column of outcomes. Default: the model's target."))


class DriftRequest(AnyTable):
    pass


class DatasetRequest(NewDataset, TimeSpan):
    log = Matching(
        NAME, NAME_RULE, metadata=doc("In place of a table: this model's logged rows with outcomes.")
    )


class ChallengeRequest(LabelledTable):
    champion = Matching(
        REF, "Must be a version's ID, an alias or a name.", required=True, metadata=doc(REF_HELP)
    )
    metric = Choice(*BY_NAME, metadata=doc("What to compare. Default: as for tuning."))
    by = fields.String(metadata=doc("A column; the two are also compared within each of its levels."))
    promote = Boolean(
        metadata=doc("Move the champion's alias if the verdict is `better`. Needs an admin key.")
    )
    force = Boolean(metadata=doc("Promote even a version that needs a new column."))


class RetrainRequest(Training):
    """Any option may be left out, and null drops the recipe's. The classifier's schema checks the rest."""

    classifier = Choice(*ALGORITHMS, metadata=doc("Default: the version's."))
    params = Map(metadata=doc("The classifier's parameters, in place of the recipe's."))
    grid = Either("auto", Map(), metadata=doc("Values to try, for each parameter."))

    classifiers, time_budget, blend = (
        TrainBestRequest._declared_fields[name] for name in ("classifiers", "time_budget", "blend")
    )

    def on_bind_field(self, name: str, field: fields.Field[Any]) -> None:
        field.allow_none = name not in {*LabelledTable._declared_fields, "classifier", "name"}

    @validates_schema
    def _has_one_target(self, options: dict[str, Any], **_: Any) -> None:
        """Accept a request with no target, since the recipe has one."""
