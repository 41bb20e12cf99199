"""Stored tables: upload once, use by `dataset`."""

from typing import Annotated

from service.actor import Actor
from service.errors import ApiError
from service.operations.access import check_model, command
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.monitoring.window import log_of
from service.operations.service import Service
from service.operations.shapes import Assumed, Length
from service.operations.shapes.common import Name, NewTable, PageQuery, TimeSpan
from service.store.database.pages import Page
from service.store.registry.datasets import Dataset, DatasetSummary


class DatasetRequest(NewTable, TimeSpan, total=False):
    name: Annotated[str, Length(1, 200), "What to call it in lists, such as its file's name."]
    rename: Annotated[bool, Assumed(True), "Whether a table that is stored already takes the new `name`."]
    log: Annotated[Name, "In place of a table: this model's logged rows with outcomes."]


@command("train")
def add_dataset(
    service: Service, actor: Actor, request: DatasetRequest, envelope: Envelope
) -> Queued[Dataset]:
    """Store a table, and profile its columns.

    Its `id` is a hash of its bytes and reading options, so storing it again can only rename it. With `log`
    in place of a table, it holds that model's logged rows that have outcomes.
    """
    span = TimeSpan.__annotations__.keys()
    if "log" not in request:
        if given := span & request.keys():
            raise ApiError.at(422, "`since` and `until` apply only with `log`.", field=min(given))
        return submit(
            service, actor, "dataset", request, envelope, table_of(service, actor, request, envelope)
        )
    if envelope.file or request.keys() - {"log", "name", *span}:
        raise ApiError.at(422, "Send `log` in place of a table and its reading options.", field="log")
    check_model(actor, request["log"])
    log_of(service.store, request["log"], needs_id=True)
    return submit(service, actor, "log-dataset", request, envelope)


@command("train")
def list_datasets(service: Service, actor: Actor, request: PageQuery) -> Page[DatasetSummary]:
    """List stored tables."""
    return service.store.datasets.list(request["limit"], request.get("after"), actor.prefix)


@command("train")
def get_dataset(service: Service, actor: Actor, dataset_id: str) -> Dataset:
    """A stored table's profile."""
    return service.store.datasets.get(dataset_id, actor.prefix)


@command("admin")
def delete_dataset(service: Service, actor: Actor, dataset_id: str) -> None:
    """Delete a stored table. Models trained on it stay."""
    service.store.datasets.delete(dataset_id, actor)
