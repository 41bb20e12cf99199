"""Looking up versions and tables that may never have existed, or may have been deleted."""

from service.api.context import current_service
from service.errors import unless_missing
from service.store.database.pages import Record
from service.store.registry.names import is_name


def newest_version(name: str) -> Record | None:
    return unless_missing(current_service().store.models.record, name) if is_name(name) else None


def is_product_deleted(job: Record) -> bool:
    """Tell whether a job stored a version or a table that has been deleted since."""
    if job["status"] != "succeeded":
        return False
    store = current_service().store
    if job["kind"] in ("train", "train-best"):
        return unless_missing(store.models.record, job["result"]["id"]) is None
    if job["kind"] in ("dataset", "log-dataset"):
        return unless_missing(store.datasets.get, job["result"]["id"]) is None
    return False
