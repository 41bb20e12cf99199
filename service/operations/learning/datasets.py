"""Stores a table as a dataset, with a profile of its columns."""

from pathlib import Path
from typing import Any

from service.jobs import JobContext
from service.operations.jobs import digest_of
from service.operations.sources import TableSource
from service.tables import Limits


def store_dataset(context: JobContext, source: TableSource, name: str | None) -> dict[str, Any]:
    resolved, profile = source.as_dataset(Limits.of(context.settings))
    sha256 = source.sha256()
    assert isinstance(source.file, Path)
    record = {"name": name, "sha256": sha256, **profile}
    id = digest_of(sha256, source.reading.given())[:32]
    return context.store.datasets.add(id, source.file, dict(resolved), record)
