"""How a page reaches the service: it calls a command, as the key that is signed in."""

from typing import ParamSpec, TypeVar

from service.api.context import caller, current_service
from service.errors import unless_missing
from service.jobs.client import Job
from service.operations.access import Command
from service.operations.registry.datasets import get_dataset, list_datasets
from service.operations.registry.versions import get_model
from service.store.registry.datasets import DatasetSummary
from service.store.registry.names import is_name
from service.store.registry.records import Version

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def call(
    command: Command[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    return command(current_service(), caller(), *arguments, **named)


def find(command: Command[..., Result], key: str) -> Result | None:
    """Look up something that may never have existed, or may have been deleted."""
    return unless_missing(lambda key: call(command, key), key)


def newest_version(name: str) -> Version | None:
    return find(get_model, name) if is_name(name) else None


def newest_tables(count: int = 100) -> list[DatasetSummary]:
    return call(list_datasets, {"limit": count})["items"]


def table_names() -> dict[str, str | None]:
    """Return the names of the newest tables, by their IDs. A wide table's own record is too large to read."""
    return {dataset["id"]: dataset["name"] for dataset in newest_tables(1000)}


def is_product_deleted(job: Job) -> bool:
    """Tell whether a job stored a version or a table that has been deleted since."""
    if job["status"] != "succeeded":
        return False
    if job["kind"] in ("train", "train-best"):
        return find(get_model, job["result"]["id"]) is None
    if job["kind"] in ("dataset", "log-dataset"):
        return find(get_dataset, job["result"]["id"]) is None
    return False
