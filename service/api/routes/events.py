"""Events: the record of who changed what."""

from service.api.routing import Resource
from service.operations import events

resource = Resource("events", __name__)

resource.expose("GET /v1/events", events.list_events)
