"""Aliases: movable names for versions, such as `production`."""

from typing import Any

from service.api.context import caller, current_service
from service.api.payload import Payload
from service.api.routing import Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.registry import Alias, AliasMove
from service.api.schemas.registry import AliasRequest, RollbackRequest

resource = Resource("aliases", __name__)

_ALIAS = "/v1/models/{name}/aliases/{alias}"


@resource.operation("GET /v1/models/{name}/aliases", scope="predict", answers={200: page_of(Alias)})
def list_aliases(name: str) -> dict[str, Any]:
    """List a model's aliases."""
    return {"items": current_service().store.aliases.list(name), "next": None}


@resource.operation(f"PUT {_ALIAS}", scope="admin", body=AliasRequest, answers={200: Alias})
def set_alias(name: str, alias: str, payload: Payload) -> dict[str, Any]:
    """Point an alias at a version.

    Refuses one that needs a new column, or has another target, classes or `positive`, unless `force` is set.
    """
    return current_service().store.aliases.set(name, alias, key_name=caller().name, **payload.options)


@resource.operation(f"GET {_ALIAS}", scope="predict", answers={200: Alias})
def get_alias(name: str, alias: str) -> dict[str, Any]:
    """An alias's version and history."""
    return current_service().store.aliases.get(name, alias)


@resource.operation(f"GET {_ALIAS}/history", scope="predict", answers={200: page_of(AliasMove)})
def get_alias_history(name: str, alias: str) -> dict[str, Any]:
    """An alias's moves, newest first, even after it has been removed."""
    return {"items": current_service().store.aliases.history(name, alias), "next": None}


@resource.operation(f"DELETE {_ALIAS}", scope="admin", answers={204: None})
def delete_alias(name: str, alias: str) -> Any:
    """Remove an alias."""
    current_service().store.aliases.delete(name, alias, caller().name)
    return "", 204


@resource.operation(f"POST {_ALIAS}/rollback", scope="admin", body=RollbackRequest, answers={200: Alias})
def roll_back_alias(name: str, alias: str, payload: Payload) -> dict[str, Any]:
    """Move an alias one step back through its history."""
    return current_service().store.aliases.rollback(name, alias, payload.options["expect"], caller().name)
