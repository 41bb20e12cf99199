"""Which of a table's rows belong together, by the columns that a version's folds followed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem
from models.data.row_hashes import checksums
from models.monitoring.ties import NO_ENTITY, Ties
from models.selection.scoring.scorecard import FEWEST_PERIODS
from models.selection.structure.findings import columns_of
from models.selection.structure.periods import periods_in
from service.operations.serving.served_model import ServedModel
from service.store import Store
from service.tables import Table
from service.tables.cells.conventions import Conventions
from service.tables.cells.values import levels_of
from service.tables.column import Column
from service.tables.schema import Style
from service.tables.training.column_types import infer_type
from service.tables.training.left_out import readable_columns
from service.tables.training.styles import learn_values

Groups = Annotated[
    str,
    "A column that names each row's entity. The version's groups and the log's `id` count anyway.",
]


class TieColumns(NamedTuple):
    """The names of the columns that tell a row's entities, and when it happened."""

    entities: tuple[str, ...] = ()
    clock: str | None = None
    required: str | None = None  # the one of `entities` that a caller named, so the table must have it

    @classmethod
    def of(cls, models: Sequence[ServedModel]) -> "TieColumns":
        """Return those of the versions' folds. If several have a clock, the first one's counts."""
        entities: list[str | None] = []
        clocks: list[str | None] = []
        for model in models:
            named = cls.of_recipe(model)
            entities += named.entities
            clocks.append(named.clock)
            # A recipe does not name a clock that was found among periods in words.
            validation = model.record["validation"]
            if scheme := validation and validation.get("scheme"):
                (clocks if scheme["kind"] == "time" else entities).append(scheme["column"])
        return cls(tuple(dict.fromkeys(filter(None, entities))), next(filter(None, clocks), None))

    @classmethod
    def of_recipe(cls, model: ServedModel) -> "TieColumns":
        """Return those that a retraining needs in every row."""
        folds = model.record.get("recipe", model.record["options"]).get("cv") or {}
        return cls((folds["groups"],) if folds.get("groups") else (), folds.get("time"))

    @classmethod
    def in_use(cls, store: Store, models: Sequence[ServedModel], groups: str | None) -> "TieColumns":
        """Return those of the versions' folds, the ID of the first one's log, and the caller's `groups`."""
        found = cls.of(models)
        log = store.log.settings(models[0].name)
        entities = dict.fromkeys(filter(None, (groups, *found.entities, log and log.id)))
        return cls(tuple(entities), found.clock, groups)

    def read(self, table: Table, frame: Frame, rows: np.ndarray | slice = slice(None)) -> Ties:
        """Read the columns that the table has. `frame` holds the features of the table's `rows`."""
        if self.required:
            table.column(self.required, "groups")
        columns = [found[0] for name in self.entities if (found := table.matches(name))]
        entities = tuple(entity_keys(column)[rows] for column in columns)
        times = feature_values(frame, self.clock)
        if times is None and self.clock and (found := table.matches(self.clock)):
            times = clock_values(table, found[0])[rows]
        return Ties(entities, times)

    def grouped(self, problem: Problem, table: Table) -> Problem:
        """Return the problem with the groups by which to resample it: its entities, or else its periods."""
        groupings = self.read(table, problem.frame, problem.row_numbers).groupings()
        enough = (groups for groups in groupings if groups.max() + 1 >= FEWEST_PERIODS)
        return replace(problem, groups=next(enough, None))


def entity_keys(column: Column) -> np.ndarray:
    """Return a key for each cell, which is the same in every batch."""
    coded = levels_of(column, "category", Style(), frozenset())
    keys = checksums(coded.texts).astype(np.int64) + 1
    return np.append(keys, NO_ENTITY)[coded.codes]


def clock_values(table: Table, column: Column) -> np.ndarray:
    """Read a clock of dates, of numbers, or of periods in words such as `2024-Q1`."""
    if infer_type(column, frozenset()) in ("category", "text"):
        (words,) = columns_of(readable_columns(table, [column]))
        if (periods := periods_in(words)) is not None:
            return periods
    return learned_values(table, column, clock_kind(column))


def clock_kind(column: Column) -> str:
    return "date" if infer_type(column, frozenset()) == "date" else "number"


def learned_values(table: Table, column: Column, kind: str) -> np.ndarray:
    """Read numbers or dates that are no feature, as training reads a clock or weights."""
    conventions = Conventions(table.reading, table.delimiter, lambda: [(column, kind)])
    return learn_values(column, kind, conventions, frozenset())[0]


def feature_values(frame: Frame, name: str | None) -> np.ndarray | None:
    """Return the values of a number or a date, or None if the frame has no such feature."""
    names = [feature.name for feature in frame.features if not feature.is_coded]
    return frame.numbers[:, names.index(name)] if name in names else None
