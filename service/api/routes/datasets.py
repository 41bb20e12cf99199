"""Stored tables: upload once, use by `dataset`."""

from typing import Any

from service.api.context import current_service
from service.api.payload import Payload
from service.api.replies import Reply
from service.api.routes.jobs import run_job
from service.api.routing import Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.registry import Dataset, DatasetSummary
from service.api.schemas.monitoring import DatasetRequest
from service.api.schemas.registry import PageQuery
from service.errors import ApiError
from service.operations.monitoring.window import log_of

resource = Resource("datasets", __name__)


@resource.operation(
    "POST /v1/datasets", scope="train", body=DatasetRequest, answers={201: Dataset}, is_job=True
)
def add_dataset(payload: Payload) -> Reply:
    """Store a table, and profile its columns.

    Its `id` is a hash of its bytes and reading options, so storing it again can only rename it. With `log`
    in place of a table, it holds that model's logged rows that have outcomes.
    """
    options, span = payload.options, {"since", "until"}
    if "log" not in options:
        if given := span & options.keys():
            raise ApiError.at(422, "`since` and `until` apply only with `log`.", field=min(given))
        return run_job("dataset", payload)
    if payload.file or options.keys() - {"log", "name", *span}:
        raise ApiError.at(422, "Send `log` in place of a table and its reading options.", field="log")
    log_of(current_service().store, options["log"], needs_id=True)
    return run_job("log-dataset", payload)


@resource.operation(
    "GET /v1/datasets", scope="train", query=PageQuery, answers={200: page_of(DatasetSummary)}
)
def list_datasets(query: dict[str, Any]) -> dict[str, Any]:
    """List stored tables."""
    return current_service().store.datasets.list(query["limit"], query.get("after"))


@resource.operation("GET /v1/datasets/{dataset_id}", scope="train", answers={200: Dataset})
def get_dataset(dataset_id: str) -> dict[str, Any]:
    """A stored table's profile."""
    return current_service().store.datasets.get(dataset_id)


@resource.operation("DELETE /v1/datasets/{dataset_id}", scope="admin", answers={204: None})
def delete_dataset(dataset_id: str) -> Any:
    """Delete a stored table. Models trained on it stay."""
    current_service().store.datasets.delete(dataset_id)
    return "", 204
