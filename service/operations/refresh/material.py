"""Gathers what a refresh has to work with, and knows which of it the version in use has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from models.errors import AnswerWarning
from models.monitoring.holdout import held_out_size, newest_rows
from service.errors import ApiError, unless_missing
from service.jobs import JobContext
from service.operations.monitoring.ids import ids_of
from service.operations.monitoring.labelled import Labelled, labelled_batches, labelled_schema, within_limits
from service.operations.monitoring.window import Window, log_of, with_window
from service.operations.refresh.rows import Reader, Rows, complete, merged, table_of_arrow
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.store.prediction_log.catalogue import Erasure
from service.store.prediction_log.records import keys_of
from service.store.prediction_log.sealing import catch_up_everywhere
from service.store.registry.refreshes import Step
from service.store.registry.schedules import RefreshOptions
from service.tables import Limits


class Lineage(NamedTuple):
    """Where a refresh stands among the earlier ones of its name."""

    origin: int  # the version, not itself a refresh's, whose recipe the line follows
    base: str | None  # the dataset that the line began with
    previous: Step | None  # the latest of the same origin and base, whether or not it was promoted
    champions: Step | None  # the one that stored the version in use
    other: Step | None  # the name's latest, if that is of another line

    @classmethod
    def of(
        cls, context: JobContext, steps: list[Step], champion: ServedModel, options: RefreshOptions
    ) -> "Lineage":
        own = next((step for step in steps if step.version == champion.record["version"]), None)
        origin = own.origin if own else champion.record["version"]
        related = [step for step in steps if step.origin == origin]
        base = options.get("dataset", related[0].base if related else champion.record["dataset"])
        if own and base == own.dataset:  # the default, spelt out
            base = own.base
        previous = next((step for step in related if step.base == base), None)
        if previous and "dataset" in options and not _is_stored(context, previous.dataset):
            previous = None  # the caller has said where to begin again
        return cls(origin, base, previous, own, steps[0] if steps and not previous else None)

    @property
    def history(self) -> str | None:
        """The dataset of older rows. An earlier refresh's holds rows that the log may have let expire."""
        return self.previous.dataset if self.previous else self.base

    @property
    def seen_until(self) -> int:
        """The version in use has learned from the outcomes that arrived by this time."""
        return self.champions.outcomes_until if self.champions else 0

    @property
    def used_until(self) -> int:
        """Some refresh of this line has learned from the outcomes that arrived by this time."""
        return max(self.seen_until, self.previous.outcomes_until if self.previous else 0)


@dataclass(frozen=True)
class Material:
    reader: Reader
    rows: Rows  # oldest first
    is_new: np.ndarray  # no earlier refresh has learned from the row
    is_unseen: np.ndarray  # the version in use has not
    warnings: list[AnswerWarning]

    @property
    def new_outcomes(self) -> int:
        return int(np.count_nonzero(self.is_new))

    def held_out(self) -> np.ndarray:
        """Mark the rows that are to judge the refresh."""
        ties = self.reader.ties
        times = self.rows.numbers(ties.clock) if ties.clock else None
        entities = self.rows.keys
        if ties.entities:
            entities = keys_of(ids_of(table_of_arrow(self.rows.cells.select(ties.entities)).columns[0]))
        wanted = held_out_size(self.new_outcomes, int(self.is_unseen.sum()), self._rare_share())
        return newest_rows(self.is_unseen, wanted, times, entities)

    def _rare_share(self) -> float:
        """Return the share of the unseen rows that lack the commonest target: nearly all, for a quantity."""
        counts = self.rows.cells[self.reader.target].filter(self.is_unseen).value_counts().field("counts")
        return float(1 - counts.to_numpy().max() / self.is_unseen.sum())


def gather(
    context: JobContext, champion: ServedModel, lineage: Lineage, erasures: list[Erasure]
) -> Material | None:
    """Return None if no logged row has an outcome."""
    store = context.store
    limits = Limits.of(context.settings)
    settings = log_of(store, champion.name, needs_id=True)
    reader = Reader(champion, str(settings.id))

    def read_log(window: Window) -> tuple[list[Labelled], list[AnswerWarning]]:
        batches = labelled_batches(window, labelled_schema(window, reader.target), champion.id)
        return list(within_limits(batches, limits)), window.warnings

    catch_up_everywhere(store, settings.name)
    batches, warnings = with_window(store, settings, None, None, read_log)
    if not batches:
        return None
    rows, remarks = reader.logged(batches)
    warnings += remarks
    history = rows.take(np.zeros(len(rows.keys), bool))
    if lineage.history:
        table = _history_source(context, lineage.history).table(limits, champion.schema)
        history, remarks = reader.history(table, erasures)
        warnings += remarks
    rows, is_added = merged(history, rows)
    rows, is_complete, remarks = complete(rows, reader)
    # The sorts are stable, so the history and each call keep their own order.
    order = np.argsort(rows.logged_at, kind="stable")
    order = order[is_complete[order]]
    if clock := reader.ties.clock:
        order = order[np.argsort(rows.numbers(clock)[order], kind="stable")]
    rows = rows.take(order)
    is_new = is_added[order] & (rows.outcome_arrived_at > lineage.used_until)
    is_unseen = rows.outcome_arrived_at > lineage.seen_until
    return Material(reader, rows, is_new, is_unseen, warnings + remarks + _left_behind(champion, lineage))


def _is_stored(context: JobContext, dataset: str) -> bool:
    find = partial(context.store.datasets.get, prefix=context.actor.prefix)
    return unless_missing(find, dataset) is not None


def _history_source(context: JobContext, dataset: str) -> TableSource:
    if not _is_stored(context, dataset):
        message = f"The history to add to, the dataset {dataset}, is not among your datasets."
        advice = "Name another as `dataset`, or send null to learn from the log alone."
        raise ApiError.at(409, f"{message} {advice}", field="dataset", code="history_missing")
    return TableSource.of({"dataset": dataset}, None, context.store)


def _left_behind(champion: ServedModel, lineage: Lineage) -> list[AnswerWarning]:
    """Say which older rows are not learned from."""
    warnings = []
    if lineage.base is None:
        message = (
            f"The rows that {champion.name}:{lineage.origin} was trained on were left out, as no dataset was "
            "named for them. Store them, and send its ID as `dataset`."
        )
        warnings.append(AnswerWarning("no_history", message))
    if lineage.other:
        message = (
            f"This refresh does not go on from the last one. Of the rows in that one's dataset, "
            f"{lineage.other.dataset}, those that have left the log were left out."
        )
        warnings.append(AnswerWarning("history_left_out", message))
    return warnings
