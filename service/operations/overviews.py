"""What a page needs to know before it offers an action, and no route of the API tells."""

from collections.abc import Sequence
from typing import NamedTuple

from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.monitoring.health.distributions import Bin, drifted_distributions
from service.operations.monitoring.health.periods import Period
from service.operations.monitoring.log_settings import Log, describe_log
from service.operations.registry.versions import get_model
from service.operations.service import Service
from service.operations.shapes import check
from service.operations.shapes.common import TimeSpan
from service.store.registry.aliases import Alias, check_stands_in
from service.store.registry.datasets import Reading
from service.store.registry.names import check_name


class Logging(NamedTuple):
    is_on: bool
    id_column: str | None


@command("train", creates=True)
def next_version_number(service: Service, actor: Actor, name: str) -> int:
    """Return the number that the name's next version would get."""
    return service.store.models.next_version(name)


@command("train")
def get_reading(service: Service, actor: Actor, dataset_id: str) -> Reading:
    """Return the options by which a stored table is read: those that were given, and those worked out."""
    return service.store.datasets.reading(dataset_id, actor.prefix)


@command("predict")
def describe_aliases(service: Service, actor: Actor, name: str, limit: int) -> Sequence[Alias]:
    """Return a model's aliases with their histories: first the live ones, and then the removed."""
    return service.store.aliases.ever_set(name, limit)


@command("admin")
def find_breaks(service: Service, actor: Actor, name: str, alias: str, version: int) -> list[str]:
    """Return what would break for an alias's callers if it pointed at this version, a sentence for each."""
    check_name(alias, "alias")
    new = get_model(service, actor, f"{name}:{version}")
    if not any(each["alias"] == alias for each in service.store.aliases.list(name)):
        return []
    try:
        check_stands_in(new, get_model(service, actor, f"{name}@{alias}"))
    except ApiError as refusal:
        return [fault["message"] for fault in refusal.errors]
    return []


@command("predict")
def get_logging(service: Service, actor: Actor, name: str) -> Logging:
    """Tell whether a prediction would be logged, and by which column."""
    settings = service.journal.settings(name)
    return Logging(settings is not None, settings.id if settings else None)


@command("train")
def describe_drift(service: Service, actor: Actor, name: str, period: Period) -> dict[str, list[Bin]]:
    """Return the distribution of each column that drifted in a period of health, beside that of training."""
    span = check(TimeSpan, {"since": period["start"], "until": period["end"]})
    return drifted_distributions(service.store, service.cache.get, name, period, span["since"], span["until"])


@command("train")
def find_log(service: Service, actor: Actor, name: str) -> Log | None:
    """Return a log's settings even if it is off, or None if the model has never had one."""
    settings = service.store.log.settings(name)
    return describe_log(service.store, settings) if settings else None
