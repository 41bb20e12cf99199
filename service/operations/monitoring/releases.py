"""Retraining a version by its recipe, and deleting one."""

from service.store import Store
from service.store.prediction_log.journal import catch_up
from service.store.registry.names import parse_ref


def delete_version(store: Store, id: str, force: bool = False) -> None:
    if not force:
        catch_up(store, parse_ref(id).name)  # its very last answers may be its only ones
    store.models.delete(id, force)
