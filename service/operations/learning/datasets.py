"""Stores a table as a dataset, with a profile of its columns."""

from pathlib import Path
from typing import cast

from models.selection import evident_scheme
from service.jobs import JobContext
from service.operations.jobs import digest_of
from service.operations.registry.datasets import DatasetRequest
from service.operations.sources import TableSource
from service.store.registry.datasets import Dataset, NewDataset
from service.tables import Limits
from service.tables.training.left_out import readable_columns


class DatasetJob(DatasetRequest, total=False):
    replaces: str  # the dataset of the same file that was read in another way


def store_dataset(context: JobContext, source: TableSource, name: str | None, rename: bool = True) -> Dataset:
    table = source.as_dataset(Limits.of(context.settings))
    scheme = evident_scheme(readable_columns(table, table.columns))
    sha256 = source.sha256()
    assert isinstance(source.file, Path)
    record = cast(NewDataset, {"name": name, "sha256": sha256, **table.profile(), "scheme": scheme})
    # Each team has a copy of its own, or an upload would tell who else has the same bytes.
    team = [context.actor.prefix] if context.actor.prefix else []
    id = digest_of(sha256, source.reading.given(), *team)[:32]
    resolved = table.reading.given()  # which will always read it alike
    return context.store.datasets.add(id, source.file, resolved, record, context.actor, rename)


def add_dataset(context: JobContext, options: DatasetJob) -> Dataset:
    source = TableSource.of(options, context.upload, context.store)
    dataset = store_dataset(context, source, options.get("name"), options.get("rename", True))
    if (earlier := options.get("replaces")) and earlier != dataset["id"]:
        context.store.datasets.delete_if_unused(earlier, context.actor)
    return dataset
