"""Stores a table as a dataset, with a profile of its columns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from service.jobs import JobContext
from service.operations.jobs import digest_of
from service.operations.sources import TableSource
from service.store.registry.datasets import Dataset, NewDataset
from service.tables import Limits


def store_dataset(context: JobContext, source: TableSource, name: str | None, rename: bool = True) -> Dataset:
    resolved, profile = source.as_dataset(Limits.of(context.settings))
    sha256 = source.sha256()
    assert isinstance(source.file, Path)
    record = cast(NewDataset, {"name": name, "sha256": sha256, **profile})
    # Each team has a copy of its own, or an upload would tell who else has the same bytes.
    team = [context.actor.prefix] if context.actor.prefix else []
    id = digest_of(sha256, source.reading.given(), *team)[:32]
    return context.store.datasets.add(id, source.file, resolved, record, context.actor, rename)


def add_dataset(context: JobContext, options: Mapping[str, Any]) -> Dataset:
    source = TableSource.of(options, context.upload, context.store)
    return store_dataset(context, source, options.get("name"), options.get("rename", True))
