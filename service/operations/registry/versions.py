"""Stored versions: listing them, and reading, describing or deleting one."""

from typing import Annotated, NotRequired, TypedDict

from models.algorithms import ALGORITHMS
from service.actor import Actor
from service.operations.access import command
from service.operations.registry.withholding import record_for, summary_for
from service.operations.service import Service
from service.operations.shapes import Default, OneOf
from service.operations.shapes.common import Name, Notes, PageQuery
from service.store.database.pages import Page, whole_page
from service.store.prediction_log.sealing import catch_up
from service.store.registry.names import parse_ref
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
    wider, narrower = sorted([actor.prefix, request.get("prefix", "")], key=len)
    if not narrower.startswith(wider):
        return whole_page([])
    page = service.store.models.list_models(
        request["limit"], request.get("after"), request.get("classifier"), narrower
    )
    return _page_for(actor, page)


@command("predict")
def list_versions(service: Service, actor: Actor, name: str, request: VersionsQuery) -> Page[VersionSummary]:
    """List a model's versions."""
    page = service.store.models.list_versions(name, **request)
    return _page_for(actor, page)


@command("predict")
def get_model(service: Service, actor: Actor, ref: str) -> Version:
    """A version's record."""
    return record_for(actor, service.store.models.record(ref))


@command("train")
def update_model(service: Service, actor: Actor, ref: str, request: Notes) -> Version:
    """Change a version's description or tags.

    A field that is left out stays as it is. `tags` replaces all the tags.
    """
    return service.store.models.annotate(ref, request, actor)


@command("admin")
def delete_model(service: Service, actor: Actor, ref: str, request: ForceQuery) -> None:
    """Delete a version and its files.

    Takes a version's ID only, and refuses while an alias points at it. Without `force`, it also refuses if a
    rollback would go to the version, or logged predictions name it.
    """
    if not request["force"]:
        catch_up(service.store, parse_ref(ref).name)  # its very last answers may be its only ones
    service.store.models.delete(ref, request["force"], actor)


def _page_for(actor: Actor, page: Page[VersionSummary]) -> Page[VersionSummary]:
    return {**page, "items": [summary_for(actor, item) for item in page["items"]]}
