"""Stored versions: listing them, and reading or deleting one."""

from typing import Annotated, NotRequired, TypedDict, cast

from models.algorithms import ALGORITHMS
from service.actor import Actor
from service.operations.access import command
from service.operations.monitoring.releases import delete_version
from service.operations.service import Service
from service.operations.shapes import Default, OneOf
from service.operations.shapes.common import Name, PageQuery
from service.store.database.pages import Page
from service.store.registry.records import Version, VersionSummary


class VersionsQuery(PageQuery):
    classifier: NotRequired[Annotated[str, OneOf(ALGORITHMS), "Only this classifier's."]]


class ModelsQuery(VersionsQuery):
    prefix: NotRequired[Annotated[Name, "Only names that start so."]]


class ForceQuery(TypedDict):
    force: Annotated[bool, Default(False), "Delete it even if a rollback or the prediction log needs it."]


@command("predict")
def list_models(service: Service, actor: Actor, request: ModelsQuery) -> Page[VersionSummary]:
    """List models by name, each as its newest version."""
    return service.store.models.list_models(**request)


@command("predict")
def list_versions(service: Service, actor: Actor, name: str, request: VersionsQuery) -> Page[VersionSummary]:
    """List a model's versions."""
    return service.store.models.list_versions(name, **request)


@command("predict")
def get_model(service: Service, actor: Actor, ref: str) -> Version:
    """A version's record."""
    return cast(Version, service.store.models.record(ref))


@command("admin")
def delete_model(service: Service, actor: Actor, ref: str, request: ForceQuery) -> None:
    """Delete a version and its files.

    Takes a version's ID only, and refuses while an alias points at it. Without `force`, it also refuses if a
    rollback would go to the version, or logged predictions name it.
    """
    delete_version(service.store, ref, request["force"])
