"""The record of who changed what."""

from typing import Annotated, NotRequired

from service.actor import Actor
from service.operations.access import command
from service.operations.service import Service
from service.operations.shapes import Length
from service.operations.shapes.common import Microseconds, Name, PageQuery
from service.store.database.pages import Page
from service.store.events import Action, Event


class EventsQuery(PageQuery):
    model: NotRequired[Annotated[Name, "Only the events of the model with this name."]]
    actor: NotRequired[Annotated[str, Length(1, 100), "Only the changes made by the key with this name."]]
    action: NotRequired[Action]
    since: NotRequired[
        Annotated[Microseconds, "Only from this time on, such as `2026-03-01`. UTC by default."]
    ]


@command("train")
def list_events(service: Service, actor: Actor, request: EventsQuery) -> Page[Event]:
    """List changes and who made them, newest first."""
    return service.store.events.list(actor.prefix, **request)
