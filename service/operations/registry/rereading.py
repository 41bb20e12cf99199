"""Reading a stored table's file in another way, without uploading it again."""

import shutil
from dataclasses import replace
from typing import cast

from service.actor import Actor
from service.operations.access import command
from service.operations.envelope import Envelope
from service.operations.jobs import Queued
from service.operations.registry.datasets import DatasetRequest, add_dataset
from service.operations.service import Service
from service.operations.sources import READING_OPTIONS
from service.store.registry.datasets import Dataset
from service.store.spools import new_spool_path


@command("train")
def reread_dataset(
    service: Service, actor: Actor, dataset_id: str, request: DatasetRequest, envelope: Envelope
) -> Queued[Dataset]:
    """Store a table's file again, with the request's reading options over those that it was read by.

    The new table takes the old one's place, if the actor stored that or may delete it, and nothing needs it.
    Another sheet of a workbook is a table of its own.
    """
    path, before, dataset = service.store.datasets.open(dataset_id, actor.prefix)
    options = {name: before[name] for name in READING_OPTIONS if name in before} | dict(request)
    may_replace = dataset["created_by"] == actor.name or actor.allows("admin")
    sheet = dataset["layout"].get("sheet")
    if may_replace and request.get("sheet", sheet) == sheet:
        options["replaces"] = dataset_id
    copy = new_spool_path(service.settings)  # the job takes its file away
    try:
        shutil.copyfile(path, copy)
        return add_dataset(service, actor, cast(DatasetRequest, options), replace(envelope, file=copy))
    finally:
        copy.unlink(missing_ok=True)
