"""Erasing an ID from the log, on every machine, and saying where else it still is."""

import mmap
import time
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, NotRequired, TypedDict

from models.numerics.runtime.deadline import check_deadline
from service.actor import Actor
from service.errors import unless_missing
from service.jobs.client import JobSummary
from service.jobs.records import is_about
from service.jobs.redaction import redact
from service.operations.jobs import list_jobs
from service.operations.monitoring.ids import id_of, key_of
from service.operations.monitoring.predictions import Id, IdColumn
from service.operations.monitoring.window import id_column_of, log_of
from service.operations.registry.datasets import list_datasets
from service.operations.service import Service
from service.store import Store
from service.store.database.pages import every_item
from service.store.prediction_log import segments, upkeep
from service.store.prediction_log.catalogue import Erasure, Segment, folded
from service.store.prediction_log.retirement import has_versions, model_name
from service.store.prediction_log.sealing import catch_up
from service.tables import Reading, file_batches
from service.tables.cells.spelling import fold, level_of, quoted

_JOB_SECONDS = 10  # to wait for the brief kinds of job
_BRIEF_JOBS = ("outcomes", "log-dataset", "dataset")
_PAGE = 1000
_ADVICE = {
    "datasets": "These datasets hold it, until they are deleted",
    "versions": "These versions took it as a feature, and hold it until they are deleted",
    "jobs": "These jobs have not ended, and their tables may hold it until they do",
    "machines": "These machines did not answer, and drop it when they are back, unless their disks are gone",
    "damaged": "These damaged files may hold it, and `force` deletes them",
    "other_columns": "The log also has it as an ID of these columns, which `id_column` can name",
}


class ErasureQuery(TypedDict):
    id: Annotated[Id, "The ID whose predictions and outcomes to erase."]
    id_column: NotRequired[IdColumn]
    force: NotRequired[Annotated[bool, "Also delete the log's damaged files, which cannot be searched."]]
    forget_machines: NotRequired[
        Annotated[bool, "Declare that the disks of absent machines are gone. Needs a key without a prefix."]
    ]


class Remains(TypedDict):
    """Where an erased ID still is, or may be."""

    datasets: Annotated[list[str], "Stored tables that have it in the ID's column."]
    versions: Annotated[list[str], "Versions of this name that took the ID's column as a feature."]
    jobs: Annotated[list[str], "Unfinished jobs of this name, and uploads of datasets."]
    machines: Annotated[list[str], "The hosts that are down, or cut off."]
    damaged: Annotated[list[str], "The log's files that were set aside."]
    other_columns: Annotated[list[str], "Earlier ID columns of the log in which the same ID occurs."]


class ErasureReport(Remains):
    complete: Annotated[bool, "Whether the ID is gone from everywhere."]
    predictions: Annotated[int, "How many were erased."]
    outcomes: int
    message: str


def erase(service: Service, actor: Actor, name: str, request: ErasureQuery) -> ErasureReport:
    """Remove an ID from every log that the name has had, and from every copy of their files."""
    store = service.store
    family = store.log.family(name) or [log_of(store, name)]
    addressed = next((settings for settings in family if settings.name == name), family[0])
    id_column = request.get("id_column") or id_column_of(store, addressed) or ""
    id = id_of(request["id"]) or request["id"]
    name = model_name(name)
    catch_up(store, name)
    # From here on, no journal or job that is older can bring the ID into a segment.
    erasure = store.log.note_erasure(name, id_column, key_of(id), actor.name)
    jobs = _unfinished_jobs(service, actor, name)
    catch_up(store, name)
    rewriter = _Rewriter(store, name, erasure)
    segments.retrying(rewriter.run)
    damaged = segments.retrying(lambda: _damaged_files(store, name, erasure, request.get("force", False)))
    machines = _remove_copies(store, name)
    if request.get("forget_machines"):
        store.machines.forget_absent()
        machines = []
    redact(store, name, actor.prefix, id, quoted(id))
    store.empty_write_ahead_log()
    remains = Remains(
        datasets=list(_datasets_holding(service, actor, name, id_column, id)),
        versions=list(_versions_holding(store, name, id_column, id)),
        jobs=jobs,
        machines=machines,
        damaged=damaged,
        other_columns=sorted(rewriter.other_columns),
    )
    report = _report(rewriter.erased["predictions"], rewriter.erased["outcomes"], remains)
    steps = store.refreshes.steps(name)
    if steps and (history := steps[0].dataset) in remains["datasets"]:
        # It may be the only copy of the rows that have left the log.
        report["message"] += (
            f" Refresh again before you delete {history}, which is the history that the next refresh copies"
            " without that ID."
        )
    return report


class _Rewriter:
    """Rewrites each segment that holds the ID. Run again, it goes on where it was interrupted."""

    def __init__(self, store: Store, name: str, erasure: Erasure) -> None:
        self.erased = Counter[str]()
        self.other_columns: set[str] = set()
        self._store = store
        self._name = name
        self._erasure = erasure
        self._done: set[Segment] = set()

    def run(self) -> None:
        for settings in self._store.log.family(self._name):
            upkeep.take_back_mended(self._store, settings.name)
            for segment in self._store.log.segments(settings.name):
                if segment.id_column and segment not in self._done:
                    self._visit(segment)
                    self._done.add(segment)

    def _visit(self, segment: Segment) -> None:
        if not (rows := upkeep.count_rows_of(self._store, segment, self._erasure.key)):
            return
        if folded(segment.id_column) == self._erasure.id_column:
            upkeep.rewrite(self._store, [segment], [self._erasure])
            self.erased[segment.kind] += rows
        else:
            self.other_columns.add(str(segment.id_column))


def _damaged_files(store: Store, name: str, erasure: Erasure, force: bool) -> list[str]:
    """Name the damaged files that may hold the ID, or with `force` delete them."""
    kept = []
    for settings in store.log.family(name):
        damaged = store.log.segments(settings.name, damaged=True)
        suspects = [
            each
            for each in damaged
            if each.kind == "fragments" or folded(each.id_column) == erasure.id_column
        ]
        if force:
            upkeep.delete(store, suspects)
        else:
            kept += [segment.blob for segment in suspects]
    return kept


def _remove_copies(store: Store, name: str) -> list[str]:
    """Delete the files that no row names, and all machines' copies. Return the hosts that do not answer."""
    store.files.purge(name)  # first, so that no machine can fetch one again
    absent = store.machines.call()
    store.machines.clear()
    store.files.purge(name)  # for what was being written meanwhile
    return absent


def _unfinished_jobs(service: Service, actor: Actor, name: str) -> list[str]:
    """Return the name's jobs and the uploads of datasets that have not ended, after a wait for brief ones."""

    def of_name() -> Iterator[JobSummary]:
        for status in ("queued", "running"):
            for job in list_jobs(service, actor, {"limit": _PAGE, "status": status})["items"]:
                if job["kind"] == "dataset" or is_about(name, job["kind"], job["request"]):
                    yield job

    deadline = time.monotonic() + _JOB_SECONDS
    unfinished = {}
    for job in list(of_name()):
        patience = max(deadline - time.monotonic(), 0) if job["kind"] in _BRIEF_JOBS else 0
        unfinished[job["id"]] = service.jobs.wait(job["id"], patience)["finished_at"] is None
    return [job_id for job_id, is_unfinished in unfinished.items() if is_unfinished]


def _datasets_holding(service: Service, actor: Actor, name: str, id_column: str, id: str) -> Iterator[str]:
    """Search the actor's datasets, and those that refreshes made from this log, whoever's key ran them."""

    def holds(dataset_id: str) -> bool:
        record = service.store.datasets.get(dataset_id)
        if fold(id_column) not in (fold(column["name"]) for column in record["columns"]):
            return False
        path, reading, _ = service.store.datasets.open(dataset_id)
        for table in file_batches(path, Reading(**reading), service.limits):
            check_deadline()
            if any(id in map(level_of, column.coded.texts) for column in table.matches(id_column)):
                return True
        return False

    summaries = every_item(
        lambda after: list_datasets(service, actor, {"limit": _PAGE, "after": after or ""})
    )
    searched = [summary["id"] for summary in summaries]
    searched += service.store.refreshes.all_datasets(name)
    return (dataset_id for dataset_id in dict.fromkeys(searched) if unless_missing(holds, dataset_id))


def _versions_holding(store: Store, name: str, id_column: str, id: str) -> Iterator[str]:
    def holds(version_id: str) -> bool:
        version = store.models.locate(version_id)
        kinds = [each["type"] for each in version.record["features"] if fold(each["name"]) == fold(id_column)]
        if kinds != ["category"]:  # whose levels are stored as they are spelt; other types may hold it too
            return bool(kinds)
        path = store.blobs.local_path(version.blob, version.sha256)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(id.encode()) >= 0

    with store.reading() as connection:
        if not has_versions(connection, name):
            return iter(())
    summaries = every_item(lambda after: store.models.list_versions(name, _PAGE, after))
    return (summary["id"] for summary in summaries if unless_missing(holds, summary["id"]))


def _report(predictions: int, outcomes: int, remains: Remains) -> ErasureReport:
    sentences = [f"{predictions:,} prediction(s) and {outcomes:,} outcome(s) of that ID were erased."]
    for place, found in remains.items():
        if isinstance(found, list) and found:
            sentences.append(f"{_ADVICE[place]}: {', '.join(found)}.")
    return ErasureReport(
        complete=len(sentences) == 1,
        predictions=predictions,
        outcomes=outcomes,
        message=" ".join(sentences),
        **remains,
    )
