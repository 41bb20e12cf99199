"""What comes with a request beside its options, and the table that the two give together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from service.actor import Actor
from service.operations.access import require_scope
from service.operations.service import Service
from service.operations.sources import TableSource


@dataclass(frozen=True)
class Envelope:
    file: Path | bytes | None = None  # a small upload is held in memory; a job takes a path's file away
    size: int = 0  # of the whole request, in bytes
    idempotency_key: str | None = None
    caller_left: Callable[[], bool] = lambda: False


def table_of(service: Service, actor: Actor, request: Mapping[str, Any], envelope: Envelope) -> TableSource:
    """Return the request's table: its rows, its file, or a stored dataset that the actor may read."""
    if "dataset" in request:
        require_scope(actor, "train", "Reading a stored dataset")
    return TableSource.of(request, envelope.file, service.store, actor.prefix)
