"""Liveness, readiness and metrics."""

from typing import TypedDict

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from service.api.context import caller, current_service
from service.api.routing import TEXT, Resource
from service.operations import status

resource = Resource("health", __name__)


class Health(TypedDict):
    status: str


@resource.operation("GET /healthz", None, answers={200: Health})
def get_health() -> Health:
    """Is the process alive?"""
    return {"status": "ok"}


@resource.operation("GET /readyz", None, answers={200: Health})
def get_readiness() -> Health:
    """Can it serve every route?"""
    current_service().check_ready()
    return {"status": "ready"}


@resource.operation("GET /readyz/predict", None, answers={200: Health})
def get_readiness_to_predict() -> Health:
    """Can it predict? It can while the database is down, with the models that it has loaded."""
    current_service().check_can_predict()
    return {"status": "ready"}


@resource.operation("GET /metrics", status.get_metrics, answers={200: {"text/plain": TEXT}})
def get_metrics() -> Response:
    return Response(status.get_metrics(current_service(), caller()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
