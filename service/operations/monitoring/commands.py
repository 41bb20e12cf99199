"""The commands that judge a released model: its health, drift, and challenges."""

from typing import Annotated, Literal, NotRequired, Required, TypedDict, cast

from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.report import MetricValues, WarningJson
from service.actor import Actor
from service.operations.access import check_model, command, require_scope
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.monitoring import challenge, drift, health
from service.operations.service import Service
from service.operations.shapes import Default, OneOf, Pattern
from service.operations.shapes.common import REF_HELP, AnyTable, LabelledTable, TimeSpan
from service.operations.workload import bounded_work
from service.store.registry.names import REF


class HealthQuery(TimeSpan):
    every: Annotated[Literal["hour", "day", "week"], Default("day"), "The length of a period, in UTC."]


class Period(TypedDict):
    start: str
    end: str
    rows: int
    models: Annotated[dict[str, int], "The rows that each version answered."]
    outcomes: int
    drifted: Annotated[list[str], "The columns that drifted."]
    expected: Annotated[MetricValues | None, "What the probabilities imply."]
    metrics: Annotated[MetricValues | None, "What the outcomes show."]
    intervals: Annotated[dict[str, list[float] | None] | None, "The 95% interval of each of `metrics`."]


class ModelHealth(TypedDict):
    name: str
    every: str
    periods: Annotated[list[Period], "Those with rows, oldest first."]


class Change(TypedDict):
    name: str
    drifted: bool
    size: Annotated[float, "Cohen's h: 0.2 is small, 0.5 medium and 0.8 large."]
    message: str


class DriftReport(TypedDict):
    model: str
    rows: int
    drifted: bool
    columns: Annotated[list[Change], "The worst first."]
    predictions: Change
    warnings: list[WarningJson]


class ChallengeRequest(LabelledTable, total=False):
    champion: Required[Annotated[str, Pattern(REF, "Must be a version's ID, an alias or a name."), REF_HELP]]
    metric: Annotated[str, OneOf(BY_NAME), "What to compare. Default: as for tuning."]
    by: Annotated[str, "A column; the two are also compared within each of its levels."]
    promote: Annotated[bool, "Move the champion's alias if the verdict is `better`. Needs an admin key."]
    force: Annotated[bool, "Promote even a version that needs a new column."]


class Verdict(TypedDict):
    verdict: Literal["better", "worse", "undecided"]
    difference: Annotated[float | None, "The challenger's less the champion's."]
    interval: list[float] | None
    challenger_score: float | None
    champion_score: float | None
    rows: int


class SegmentVerdict(Verdict):
    level: str | None


class Challenge(Verdict):
    model: str
    champion: str
    metric: str
    left_out: Annotated[int, "Rows that either version was trained on."]
    segments: NotRequired[list[SegmentVerdict]]
    promoted: bool
    warnings: list[WarningJson]


@command("train")
def get_model_health(
    service: Service, actor: Actor, name: str, request: HealthQuery, envelope: Envelope
) -> ModelHealth:
    """Rows, drift, and expected and realised metrics for each period of the log."""
    with bounded_work(service, envelope, is_large=True):
        return cast(ModelHealth, health.health(service.store, service.cache.get, name, request))


@command("train")
def check_drift(
    service: Service, actor: Actor, ref: str, request: AnyTable, envelope: Envelope
) -> DriftReport:
    """Compare a table, and the answers for it, with a version's training rows."""
    model = service.cache.get(ref)
    source = table_of(service, actor, request, envelope)
    with bounded_work(service, envelope, source=source):
        return cast(DriftReport, drift.drift(model, source, service.limits))


@command("train")
def challenge_champion(
    service: Service, actor: Actor, ref: str, request: ChallengeRequest, envelope: Envelope
) -> Queued[Challenge]:
    """Compare this version with a champion on labelled rows that neither was trained on."""
    if request.get("promote"):
        require_scope(actor, "admin", "Promoting a version")
    check_model(actor, request["champion"])
    versions = challenge.resolve(service.store, ref, request, actor.name)
    source = table_of(service, actor, request, envelope)
    return submit(service, actor, "challenge", {**request, **versions}, envelope, source)
