"""Aliases: movable names for versions, such as `production`."""

from service.api.routing import Resource
from service.operations.registry import aliases

resource = Resource("aliases", __name__)

_ALIAS = "/v1/models/{name}/aliases/{alias}"

resource.expose("GET /v1/models/{name}/aliases", aliases.list_aliases)
resource.expose(f"PUT {_ALIAS}", aliases.set_alias)
resource.expose(f"GET {_ALIAS}", aliases.get_alias)
resource.expose(f"GET {_ALIAS}/history", aliases.get_alias_history)
resource.expose(f"DELETE {_ALIAS}", aliases.delete_alias)
resource.expose(f"POST {_ALIAS}/rollback", aliases.roll_back_alias)
