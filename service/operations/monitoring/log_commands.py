"""The commands of the prediction log: its settings, its rows, and their outcomes."""

from zoneinfo import available_timezones

from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command, require_no_prefix
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.monitoring import erasure, predictions
from service.operations.monitoring.erasure import ErasureQuery, ErasureReport
from service.operations.monitoring.log_settings import Log, LogRequest, change_log, describe_log, earlier_logs
from service.operations.monitoring.outcomes import OutcomesReceipt, OutcomesRequest
from service.operations.monitoring.predictions import PredictionsPage, PredictionsQuery
from service.operations.monitoring.window import log_of
from service.operations.service import Service
from service.operations.workload import bounded_work


@command("admin")
def set_log(service: Service, actor: Actor, name: str, request: LogRequest) -> Log:
    """Log every prediction by any version of a model, through any protocol, or change how.

    Only the fields that are given change, and null puts one back to its default.
    """
    return change_log(service.store, name, request, actor.name)


@command("train")
def get_log(service: Service, actor: Actor, name: str) -> Log:
    """A log's settings, or 404 if it is off."""
    settings = service.store.log.settings(name)
    if settings and (settings.is_on or settings.is_retired):
        return describe_log(service.store, settings)
    message = f"The prediction log of {name} is off."
    if earlier := earlier_logs(service.store, name):
        message += f" The logs of deleted models of that name are {', '.join(earlier)}."
    raise ApiError.at(404, message, advice="An admin can turn it on with PUT.")


@command("admin")
def delete_log(service: Service, actor: Actor, name: str) -> None:
    """Stop logging. What is logged can be read until it expires."""
    service.store.log.stop(name, actor.name)


@command("train")
def list_predictions(
    service: Service, actor: Actor, name: str, request: PredictionsQuery, envelope: Envelope
) -> PredictionsPage:
    """Find logged predictions, the newest call first."""
    is_large = request.get("limit", 0) > predictions.DEFAULT_PAGE
    with bounded_work(service, envelope, is_large=is_large):
        return predictions.list_predictions(service.store, service.cache.get, name, request)


@command("admin")
def erase_predictions(
    service: Service, actor: Actor, name: str, request: ErasureQuery, envelope: Envelope
) -> ErasureReport:
    """Erase one ID's predictions and outcomes, and say where else it still is."""
    if request.get("forget_machines"):  # after which no team's erasure would name them
        require_no_prefix(actor, "`forget_machines`")
    with bounded_work(service, envelope, is_large=True):
        return erasure.erase(service, actor, name, request)


@command("train")
def add_outcomes(
    service: Service, actor: Actor, name: str, request: OutcomesRequest, envelope: Envelope
) -> Queued[OutcomesReceipt]:
    """Record what happened: a table with the log's `id` column, the target, and optionally `time`.

    An outcome belongs to its ID's last prediction by each version before its time. A later one replaces it.
    """
    if log_of(service.store, name, needs_id=True).is_retired:
        raise ApiError.at(409, f"The model of the log {name} was deleted, so it takes no more outcomes.")
    if "timezone" in request and request["timezone"] not in available_timezones():
        raise ApiError.at(422, "`timezone` must name a zone, such as Europe/Paris.", field="timezone")
    source = table_of(service, actor, request, envelope)
    return submit(service, actor, "outcomes", {**request, "name": name}, envelope, source)
