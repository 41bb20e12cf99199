"""What a view can ask about the request in hand."""

from flask import current_app, g, request

from service.actor import Actor
from service.api.asgi.front import Exchange
from service.operations.service import Service


def current_service() -> Service:
    service: Service = current_app.extensions["classifyd"]
    return service


def current_exchange() -> Exchange:
    exchange: Exchange = request.environ["asgi.scope"]["exchange"]
    return exchange


def caller() -> Actor:
    """Return the key that the request came with, on any route that asks for one."""
    actor: Actor = g.caller
    return actor


def preferred_media_type(*besides_json: str) -> str:
    """Return the one of these that the caller accepts most gladly, or else JSON's."""
    return request.accept_mimetypes.best_match(["application/json", *besides_json], "application/json")


def wants_csv() -> bool:
    return preferred_media_type("text/csv") == "text/csv"
