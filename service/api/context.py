"""What a view can ask about the request in hand."""

from typing import TYPE_CHECKING

from flask import current_app, g, request

from service.operations.service import Service
from service.store import Key

if TYPE_CHECKING:
    from service.api.asgi.front import Exchange


def current_service() -> Service:
    service: Service = current_app.extensions["classifyd"]
    return service


def current_exchange() -> "Exchange":
    exchange: Exchange = request.environ["asgi.scope"]["exchange"]
    return exchange


def caller() -> Key:
    """The key that the request came with, on any route that asks for one."""
    key: Key = g.caller
    return key
