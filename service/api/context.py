"""What a view can ask about the request in hand."""

from flask import current_app, g, request

from service.api.asgi.front import Exchange
from service.operations.service import Service
from service.store import Key


def current_service() -> Service:
    service: Service = current_app.extensions["classifyd"]
    return service


def current_exchange() -> Exchange:
    exchange: Exchange = request.environ["asgi.scope"]["exchange"]
    return exchange


def caller() -> Key:
    """Return the key that the request came with, on any route that asks for one."""
    key: Key = g.caller
    return key


def wants_csv() -> bool:
    return request.accept_mimetypes.best_match(["application/json", "text/csv"]) == "text/csv"
