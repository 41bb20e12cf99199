"""The commands of the prediction log: its settings, its rows, and their outcomes."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

from models.data.frame import Label
from models.selection.scoring.report import WarningJson
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.monitoring import predictions
from service.operations.monitoring.window import log_of
from service.operations.service import Service
from service.operations.shapes import Default, Length, Pattern, Range
from service.operations.shapes.common import AnyTable, Cursor, TimeSpan
from service.operations.workload import bounded_work
from service.store.database.pages import Page
from service.store.prediction_log.catalogue import LogSettings

DEFAULT_PAGE = 100
LARGEST_PAGE = 10_000

Identifier = Annotated[str, Pattern(r"\s*[^\x00\s][^\x00]*", "Must not be blank.")]
OnFailure = Literal["refuse", "answer"]


class LogRequest(TypedDict):
    id: Annotated[
        Identifier | None, Default(None), "The column that identifies a row. It need not be a feature."
    ]
    keep_days: Annotated[int, Range(1, 36_500), Default(90), "How long rows are kept."]
    on_failure: Annotated[
        OnFailure,
        Default("refuse"),
        "If the log cannot be written: answer 503, or answer all the same and count the loss.",
    ]


class Log(TypedDict):
    name: str
    id: str | None
    keep_days: int
    on_failure: OnFailure


class PredictionsQuery(TimeSpan, total=False):
    limit: Annotated[
        int,
        Range(1, LARGEST_PAGE),
        f"The most items in a page. Default: {DEFAULT_PAGE}, or {LARGEST_PAGE:,} as CSV.",
    ]
    after: Cursor
    id: Annotated[Identifier, "Only rows with this ID."]
    request_id: Annotated[str, Length(min=1), "Only the call with this `X-Request-Id`."]
    include: Annotated[list[Literal["explanations"]], "`explanations`: each answer's reasons."]


class LoggedPrediction(TypedDict):
    time: str
    model: str
    alias: str | None
    request_id: str
    id: str | None
    row: Annotated[dict[str, Any], "The features, as the model read them."]
    prediction: Label | None
    classes: Annotated[list[Label] | None, "Sorted; null for regression."]
    probabilities: list[float] | None
    threshold: float | None
    outcome: Label | None
    explanations: NotRequired[
        Annotated[dict[str, Any] | None, "This row's; null if its version was deleted."]
    ]


class ErasureQuery(TypedDict):
    id: Annotated[Identifier, "The ID whose predictions and outcomes to erase."]


class OutcomesRequest(AnyTable, total=False):
    target: Annotated[str, "The column of outcomes. Default: the model's target."]


class OutcomesReceipt(TypedDict):
    rows: int
    matched: Annotated[int, "How many belong to a logged prediction."]
    unmatched: int
    warnings: list[WarningJson]


@command("admin")
def set_log(service: Service, actor: Actor, name: str, request: LogRequest) -> Log:
    """Log every prediction by any version of a model, through any protocol."""
    return _described(service.store.log.start(name, **request))


@command("train")
def get_log(service: Service, actor: Actor, name: str) -> Log:
    """A log's settings, or 404 if it is off."""
    settings = service.store.log.settings(name)
    if not (settings and settings.is_on):
        raise ApiError.at(
            404, f"The prediction log of {name} is off.", advice="An admin can turn it on with PUT."
        )
    return _described(settings)


@command("admin")
def delete_log(service: Service, actor: Actor, name: str) -> None:
    """Stop logging. What is logged can be read until it expires."""
    service.store.log.stop(name)


def _described(settings: LogSettings) -> Log:
    return cast(Log, {key: value for key, value in settings._asdict().items() if key != "is_on"})


@command("train")
def list_predictions(
    service: Service, actor: Actor, name: str, request: PredictionsQuery, envelope: Envelope
) -> Page[LoggedPrediction]:
    """Find logged predictions, the newest call first."""
    with bounded_work(service, envelope):
        page = predictions.list_predictions(
            service.store, service.cache.get, name, {"limit": DEFAULT_PAGE, **request}
        )
    return cast(Page[LoggedPrediction], page)


@command("admin")
def erase_predictions(service: Service, actor: Actor, name: str, request: ErasureQuery) -> None:
    """Erase one ID's predictions and outcomes from the log's files."""
    predictions.erase(service.store, name, request["id"])


@command("train")
def add_outcomes(
    service: Service, actor: Actor, name: str, request: OutcomesRequest, envelope: Envelope
) -> Queued[OutcomesReceipt]:
    """Record what happened: a table with the log's `id` column, the target, and optionally `time`.

    An outcome belongs to its ID's last prediction before its time, and a later one replaces it.
    """
    log_of(service.store, name, needs_id=True)
    source = table_of(service, actor, request, envelope)
    return submit(service, actor, "outcomes", {**request, "name": name}, envelope, source)
