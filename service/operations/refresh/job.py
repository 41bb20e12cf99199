"""A refresh, in a compute process.

A trial model learns from all but the newest rows, and challenges the version in use on those. The same recipe
then learns from every row. One transaction stores that version, notes the step and moves the alias, so a job
that is killed has done all of this or none.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypedDict, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Connection

from models.data.frame import label_text
from models.errors import WarningJson, as_json
from service.errors import ApiError
from service.jobs import JobContext
from service.jobs.refresh import RefreshJob
from service.operations.learning.commands import retraining_job
from service.operations.learning.datasets import store_dataset
from service.operations.learning.inputs import Inputs
from service.operations.learning.options import TrainingRequest
from service.operations.learning.publishing import Unpublished, publish
from service.operations.learning.training import train_version
from service.operations.monitoring.challenge import Challenge, Contest
from service.operations.refresh.material import Lineage, Material, gather
from service.operations.refresh.rows import Rows, dataset_cells, table_of_arrow
from service.operations.serving.served_model import ServedModel
from service.operations.sources import READING_OPTIONS, TableSource
from service.operations.ties import TieColumns
from service.store.durable_files import disk_faults
from service.store.prediction_log.catalogue import Erasure, erasures_of
from service.store.registry.aliases import move_from, stand_in_differences
from service.store.registry.records import StoredVersion
from service.store.registry.refreshes import Step, add_step, steps_of
from service.tables import Reading

_MOST_ATTEMPTS = 3
_TRIALS_SHARE = 0.45  # of the time left
_COMPARED = {"better": "better than", "worse": "worse than", "undecided": "not clearly better than"}


class Refresh(TypedDict):
    model: Annotated[str | None, "The ID of the version that was stored, if one was."]
    champion: Annotated[str, "The version that was in use."]
    new_outcomes: int
    dataset: Annotated[str | None, "All the rows that the new version learned from."]
    challenge: Annotated[
        Challenge | None,
        "By a trial model, on the newest rows; null if they cannot judge.",
    ]
    promoted: bool
    reason: str
    warnings: list[WarningJson]


class _Overtaken(Exception):
    """Another refresh has stored its version, or an ID has been erased, since the rows were gathered."""


def run_refresh(context: JobContext, request: RefreshJob) -> Refresh:
    if answer := context.store.refreshes.answer_of(context.job_id):
        return cast(Refresh, answer)
    if request["champion"] is None:
        message = f"{request['name']} has no alias {request['alias']!r}, so no version is in use."
        raise ApiError.at(409, message, field="alias", code="no_alias")
    champion = ServedModel.load(context.store, request["champion"])
    # Each dataset holds the whole history again, so none is kept for a version that has gone.
    for dataset in context.store.refreshes.spent_datasets(champion.name):
        context.store.datasets.delete_if_unused(dataset, context.actor)
    for _ in range(_MOST_ATTEMPTS):
        try:
            return _Attempt(context, request, champion).run()
        except _Overtaken:
            continue
    message = "IDs kept being erased, or other refreshes kept finishing, while this one ran. Try again."
    raise ApiError.at(409, message, code="overtaken")


class _Attempt:
    def __init__(self, context: JobContext, request: RefreshJob, champion: ServedModel) -> None:
        self._context = context
        self._request = request
        self._champion = champion
        self._store = context.store
        self._steps = self._store.refreshes.steps(champion.name)
        self._erasures: list[Erasure] = self._store.log.erasures(champion.name)
        self._lineage = Lineage.of(context, self._steps, champion, request)
        self._file: Path = self._store.settings.uploads_dir / context.job_id  # deleted when the job ends

    def run(self) -> Refresh:
        material = gather(self._context, self._champion, self._lineage, self._erasures)
        new_outcomes = material.new_outcomes if material else 0
        answer: Refresh = {
            "model": None,
            "champion": self._champion.id,
            "new_outcomes": new_outcomes,
            "dataset": None,
            "challenge": None,
            "promoted": False,
            "reason": (
                f"Nothing was trained: there are {new_outcomes:,} new outcome(s), and `min_outcomes` is "
                f"{self._request['min_outcomes']:,}."
            ),
            "warnings": [],
        }
        if material is None or new_outcomes < self._request["min_outcomes"]:
            return answer
        answer["warnings"] = as_json(material.warnings)
        challenge = self._challenge(material)
        self._check_not_overtaken()
        context = replace(self._context, progress=self._progress(stage=1))
        version = self._train(material.rows, material.reader.target, context)
        self._check_not_overtaken()
        self._publish(version, material, challenge, answer)
        return answer

    def _challenge(self, material: Material) -> Challenge | None:
        """Judge a trial model on the newest rows. Return None if they all repeat training rows."""
        is_held = material.held_out()
        deadline = time.monotonic() + _TRIALS_SHARE * self._context.seconds_left()
        context = replace(self._context, deadline=deadline, progress=self._progress(stage=0))
        record, artifact = self._train(material.rows.take(~is_held), material.reader.target, context)
        identity = {"id": "the trial model", "name": self._champion.name}
        trial = ServedModel(cast(StoredVersion, {**record, **identity}), artifact)
        table = table_of_arrow(material.rows.take(is_held).cells)
        tie_columns = TieColumns.in_use(self._store, [self._champion], None)
        none_known = np.zeros(len(table), bool)
        models = [trial, self._champion]
        try:
            contest = Contest.of(models, table, tie_columns, material.reader.target, none_known)
        except ApiError as error:
            if error.code != "no_unseen_rows":
                raise
            # Failing would store no dataset, and the rows would be lost once the log let them expire.
            return None
        return contest.decide()

    def _train(self, rows: Rows, target: str, context: JobContext) -> Unpublished:
        """Train by the champion's recipe a model that reads cells and spells labels as it does."""
        self._write(rows.cells)  # without the log's times, which the folds might take for entities
        kind, options = retraining_job(self._store, self._champion.id, {})
        # The recipe's options for reading a file do not apply to this one, but stay in the new recipe.
        labelled = {
            name: value for name, value in options.items() if name not in (*READING_OPTIONS, "target")
        }
        labelled["labels"] = self._labels(rows.cells[target].to_pylist())
        inputs = Inputs.read(replace(context, upload=self._file), kind, cast(TrainingRequest, labelled))
        schema = replace(self._champion.schema, missing_option=tuple(options.get("missing", ())))
        return train_version(context, replace(inputs, request=options, schema=schema))

    def _write(self, cells: pa.Table) -> None:
        with disk_faults():
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            pq.write_table(cells, self._file)

    def _labels(self, cells: list[str | float]) -> list[object]:
        """Return the target's values with their types, which no file's cells have."""
        labels = {label_text(label): label for label in self._champion.fitted.classes or ()}
        return [labels.get(str(cell), cell) for cell in cells]

    def _progress(self, stage: int) -> Callable[[int, int], None]:
        return lambda done, total: self._context.progress(stage * total + done, 2 * total)

    def _check_not_overtaken(self) -> None:
        with self._store.reading() as connection:
            self._check_unchanged(connection)

    def _check_unchanged(self, connection: Connection) -> None:
        name = self._champion.name
        if steps_of(connection, name) != self._steps or erasures_of(connection, name, 0) != self._erasures:
            raise _Overtaken

    def _publish(
        self, version: Unpublished, material: Material, challenge: Challenge | None, answer: Refresh
    ) -> None:
        """Store the dataset and the version, and complete the answer."""
        context = self._context
        name = self._champion.name
        self._write(dataset_cells(material.rows))
        table = store_dataset(context, TableSource(Reading(), file=self._file), f"{name}, refreshed")
        dataset = table["id"]
        outcomes_until = int(material.rows.outcome_arrived_at.max())

        def finish(connection: Connection, stored: StoredVersion) -> None:
            self._check_unchanged(connection)
            answer["model"] = stored["id"]
            answer["dataset"] = dataset
            if challenge:
                judged: Challenge = {**challenge, "model": stored["id"]}
                judged["promoted"], consequence = self._release(connection, stored, judged)
                answer["challenge"] = judged
                answer["promoted"] = judged["promoted"]
                answer["reason"] = f"{_finding(judged)}, {consequence}."
            else:
                answer["reason"] = (
                    f"{stored['id']} could not be judged, as each of the newest rows has the same features "
                    f"as a training row, so {self._request['alias']} was not moved."
                )
            step = Step(stored["version"], self._lineage.origin, self._lineage.base, dataset, outcomes_until)
            add_step(connection, name, step, context.job_id, answer)

        version.record["dataset"] = dataset
        version.record["data_sha256"] = table["sha256"]
        version.record["warnings"] += answer["warnings"]
        try:
            publish(context, version, finish)
        except _Overtaken:
            # It may hold an ID that was just erased, or be the very one that the other refresh has stored.
            self._store.datasets.delete_if_unused(dataset, context.actor)
            raise

    def _release(
        self, connection: Connection, stored: StoredVersion, challenge: Challenge
    ) -> tuple[bool, str]:
        """Move the alias if all is in favour. Return whether it moved, and a clause that says so."""
        request = self._request
        alias = request["alias"]
        if challenge["verdict"] != "better":
            return False, f"so {alias} was not moved"
        if not request["promote"]:
            return False, f"but {alias} was not moved, since `promote` is false"
        if differences := stand_in_differences(stored, self._champion.record):
            return False, f"but {alias} was not moved, since {' and '.join(differences)}"
        has_moved = move_from(
            connection,
            request["name"],
            alias,
            step=request["alias_step"],
            version=stored["version"],
            key_name=self._context.actor.name,
            comment=_finding(challenge),
        )
        if not has_moved:
            return False, f"but someone moved {alias} meanwhile, so it was left where it is"
        return True, f"so {alias} now points to it"


def _finding(challenge: Challenge) -> str:
    scores = [challenge["challenger_score"], challenge["champion_score"]]
    figures = " against ".join("undefined" if score is None else f"{score:.4g}" for score in scores)
    return (
        f"{challenge['model']} is {_COMPARED[challenge['verdict']]} {challenge['champion']} on the newest "
        f"{challenge['rows']:,} rows ({challenge['metric']} {figures})"
    )
