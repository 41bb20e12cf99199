"""What the service says about itself: its release, and its figures for Prometheus."""

from importlib.metadata import version
from typing import TypedDict

from service import metrics
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.service import Service


class ServerMetadata(TypedDict):
    name: str
    version: str
    extensions: list[str]


@command("predict")
def describe_server(service: Service, actor: Actor) -> ServerMetadata:
    """The server's name, version and protocol extensions."""
    return {"name": "classifyd", "version": version("classifyd"), "extensions": ["binary_tensor_data"]}


@command("predict")
def get_metrics(service: Service, actor: Actor) -> bytes:
    """Prometheus metrics, summed over this machine's web workers.

    A key with a prefix gets only the series of its own models.
    """
    try:
        return metrics.exposition(service.jobs.statistics(), service.store.log.gauges(), actor.prefix)
    except ApiError:  # the database is down, which is when this machine's own figures matter most
        return metrics.exposition(None, prefix=actor.prefix)
