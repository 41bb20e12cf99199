"""Aliases: movable names for versions, such as `production`."""

from typing import Annotated, NotRequired, Required, TypedDict

from service.actor import Actor
from service.operations.access import command
from service.operations.service import Service
from service.operations.shapes import Range
from service.operations.shapes.common import Remark
from service.store.database.pages import Page, whole_page
from service.store.registry.aliases import Alias, AliasMove, AliasSummary

VersionNumber = Annotated[int, Range(1, 999_999_999)]


class Commented(TypedDict, total=False):
    comment: Annotated[Remark, "Why; kept in the alias's history."]


class AliasRequest(Commented, total=False):
    version: Required[Annotated[VersionNumber, "The version to point at."]]
    expect: Annotated[
        VersionNumber | None,
        "Answer 409 unless the alias points at this version now; null: unless it is new.",
    ]
    force: Annotated[bool, "Move it even to a version that cannot stand in for the current one."]


class RollbackRequest(Commented):
    expect: Annotated[VersionNumber, "The version it points at now."]


class RemovalQuery(Commented):
    expect: NotRequired[Annotated[VersionNumber, "Answer 409 unless the alias points at this version now."]]


@command("predict")
def list_aliases(service: Service, actor: Actor, name: str) -> Page[AliasSummary]:
    """List a model's aliases."""
    return whole_page(service.store.aliases.list(name))


@command("admin")
def set_alias(service: Service, actor: Actor, name: str, alias: str, request: AliasRequest) -> Alias:
    """Point an alias at a version.

    Unless `force` is set, it refuses one that needs a new column, has another target, classes or `positive`,
    or lacks the current one's threshold, goal or costs.
    """
    return service.store.aliases.set(name, alias, key_name=actor.name, **request)


@command("predict")
def get_alias(service: Service, actor: Actor, name: str, alias: str) -> Alias:
    """An alias's version and history."""
    return service.store.aliases.get(name, alias)


@command("predict")
def get_alias_history(service: Service, actor: Actor, name: str, alias: str) -> Page[AliasMove]:
    """An alias's moves, newest first, even after it has been removed."""
    return whole_page(service.store.aliases.history(name, alias))


@command("admin")
def delete_alias(service: Service, actor: Actor, name: str, alias: str, request: RemovalQuery) -> None:
    """Remove an alias."""
    service.store.aliases.delete(name, alias, key_name=actor.name, **request)


@command("admin")
def roll_back_alias(service: Service, actor: Actor, name: str, alias: str, request: RollbackRequest) -> Alias:
    """Move an alias one step back through its history.

    That version has been in use before, so it is not checked as that of a move is.
    """
    return service.store.aliases.rollback(name, alias, key_name=actor.name, **request)
