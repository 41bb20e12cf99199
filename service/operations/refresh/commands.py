"""The commands that refresh a model, now or on a schedule."""

from typing import Annotated, NotRequired, TypedDict

from service.actor import Actor
from service.jobs.refresh import queue_refresh
from service.operations.access import command, require_scope
from service.operations.envelope import Envelope
from service.operations.jobs import Queued
from service.operations.refresh.job import Refresh
from service.operations.registry.datasets import get_dataset
from service.operations.service import Service
from service.operations.shapes import Default, Length, Range
from service.operations.shapes.common import Name
from service.store.registry.names import DEFAULT_ALIAS
from service.store.registry.schedules import RefreshOptions, Schedule


class RefreshRequest(TypedDict):
    alias: Annotated[Name, Default(DEFAULT_ALIAS), "Names the version in use, whose recipe is followed."]
    dataset: NotRequired[
        Annotated[str | None, "The older rows; null for none. Default: the version's stored table, if any."]
    ]
    min_outcomes: Annotated[int, Range(1), Default(100), "With fewer new outcomes, nothing is trained."]
    promote: Annotated[
        bool, Default(False), "Move the alias if the new version is better. Needs an admin key."
    ]


class ScheduleRequest(RefreshRequest):
    cron: Annotated[
        str, Length(1, 200), "When to run, in UTC: `0 3 1 * *` is 03:00 on each month's first day."
    ]


@command("train")
def refresh_model(
    service: Service, actor: Actor, name: str, request: RefreshRequest, envelope: Envelope
) -> Queued[Refresh]:
    """Retrain the version in use on its history and its logged outcomes, and challenge it on the newest."""
    if request["promote"]:
        require_scope(actor, "admin", "Promoting a version")
    options = _checked(service, actor, name, request)
    return Queued(queue_refresh(service.jobs, service.store, actor, name, options, envelope.idempotency_key))


@command("admin")
def set_refresh_schedule(service: Service, actor: Actor, name: str, request: ScheduleRequest) -> Schedule:
    """Refresh a model regularly, as the key that makes this call."""
    options = _checked(service, actor, name, request)
    service.store.aliases.get(name, options["alias"])  # a slip would otherwise show only at the first run
    return service.store.schedules.set(name, request["cron"], options, actor)


@command("train")
def get_refresh_schedule(service: Service, actor: Actor, name: str) -> Schedule:
    """A model's schedule, or 404 if it has none."""
    return service.store.schedules.get(name)


@command("admin")
def delete_refresh_schedule(service: Service, actor: Actor, name: str) -> None:
    """Stop refreshing a model by itself. A run that has begun goes on."""
    service.store.schedules.delete(name, actor)


def _checked(service: Service, actor: Actor, name: str, request: RefreshRequest) -> RefreshOptions:
    """Refuse a model or a dataset that the actor cannot see. The job reports whatever else is amiss."""
    service.store.models.record(name)
    options: RefreshOptions = {
        "alias": request["alias"],
        "min_outcomes": request["min_outcomes"],
        "promote": request["promote"],
    }
    if "dataset" in request:
        options["dataset"] = request["dataset"]
    if (dataset := options.get("dataset")) is not None:
        get_dataset(service, actor, dataset)
    return options
