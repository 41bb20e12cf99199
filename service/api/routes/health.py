"""Liveness, readiness and metrics."""

from typing import Any

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from service import metrics
from service.api.context import current_service
from service.api.routing import TEXT, Resource
from service.api.schemas.answers.common import Health
from service.errors import ApiError

resource = Resource("health", __name__)


@resource.operation("GET /healthz", scope=None, answers={200: Health})
def get_health() -> dict[str, Any]:
    """Is the process alive?"""
    return {"status": "ok"}


@resource.operation("GET /readyz", scope=None, answers={200: Health})
def get_readiness() -> dict[str, Any]:
    """Can it serve every route?"""
    current_service().check_ready()
    return {"status": "ready"}


@resource.operation("GET /metrics", scope="predict", answers={200: {"text/plain": TEXT}})
def get_metrics() -> Response:
    """Prometheus metrics, summed over this machine's web workers."""
    service = current_service()
    try:
        exposition = metrics.exposition(service.jobs.statistics(), service.store.log.gauges())
    except ApiError:  # the database is down, which is when this machine's own figures matter most
        exposition = metrics.exposition(None)
    return Response(exposition, content_type=CONTENT_TYPE_PLAIN_0_0_4)
