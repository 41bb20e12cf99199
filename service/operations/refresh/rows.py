"""The rows that a refresh learns from: a stored history, and the logged rows that have outcomes.

Both are read as the version in use reads them, and written as plain numbers, times and texts. So a history
with decimal commas can be joined to the log, and the result can be the next refresh's history.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import Frame, label_text
from models.data.problem import Problem
from models.data.row_hashes import checksums, hash_rows
from models.errors import AnswerWarning
from models.monitoring.dependence import share_of_equal_pairs
from models.monitoring.ties import NO_ENTITY
from service.errors import ApiError
from service.operations.monitoring.ids import ids_of
from service.operations.monitoring.labelled import Labelled
from service.operations.monitoring.outcomes import UNNAMED_TARGET
from service.operations.serving.served_model import ServedModel
from service.operations.ties import TieColumns, clock_kind, learned_values
from service.store.prediction_log.catalogue import Erasure, folded
from service.store.prediction_log.records import TIME, keys_of
from service.store.prediction_log.segment_format import plain_cells
from service.tables import Table, TableSchema, labelled_problem
from service.tables.column import Origin, column_of_arrow
from service.tables.predicting.typed_columns import named
from service.tables.schema import Style

LOGGED_AT = "classifyd_logged_at"  # a column of a refresh's dataset: microseconds, or null for older rows
_NOT_LOGGED = -1
_NEVER_ERASED = -2  # earlier than any row
# Without IDs, equal rows are taken for one only if a new row equals an old one by chance this seldom.
_MOST_COINCIDENCES = 0.05


class Rows(NamedTuple):
    """Each array has one entry for each row of `cells`."""

    cells: pa.Table
    keys: np.ndarray  # of the IDs
    contents: np.ndarray  # hashes of the features and the target
    logged_at: np.ndarray
    outcome_arrived_at: np.ndarray  # 0 for a history's rows

    def take(self, rows: np.ndarray) -> "Rows":
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Rows(self.cells.take(positions), *(values[positions] for values in self[1:]))

    def joined(self, other: "Rows") -> "Rows":
        cells = pa.concat_tables([self.cells, other.cells], promote_options="default")
        return Rows(cells, *map(np.concatenate, zip(self[1:], other[1:], strict=True)))

    def numbers(self, name: str) -> np.ndarray:
        """Return a column of numbers or times as floats."""
        column = self.cells[name]
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.int64())
        return column.cast(pa.float64(), safe=False).to_numpy()


@dataclass(frozen=True)
class Reader:
    """Reads tables into the columns that a version's recipe needs, and the log's ID."""

    model: ServedModel
    id_column: str

    @property
    def target(self) -> str:
        return self.model.schema.target or UNNAMED_TARGET

    @property
    def ties(self) -> TieColumns:
        return TieColumns.of_recipe(self.model)

    @property
    def needed(self) -> list[str]:
        """The columns in which training takes no gap."""
        weight = self.model.record["options"].get("weight")
        return [name for name in (self.ties.clock, *self.ties.entities, weight) if name]

    def history(self, table: Table, erasures: Sequence[Erasure]) -> tuple[Rows, list[AnswerWarning]]:
        """Read a stored table, without the rows whose IDs have been erased since they were logged."""
        is_refreshed = LOGGED_AT in table.names
        table = named(table, self.model.schema, has_target=True)
        rows, positions = self._read(table, self._plain_schema() if is_refreshed else self.model.schema)
        if is_refreshed:
            logged_at = table.column(LOGGED_AT, "dataset").cells.fill_null(_NOT_LOGGED)
            rows = rows._replace(logged_at=logged_at.to_numpy()[positions])
        is_erased = np.zeros(len(positions), bool)
        warnings = []
        for id_column in {erasure.id_column for erasure in erasures}:
            if not (found := table.matches(id_column)):
                message = f"The history has no column {id_column!r:.80}, so erased IDs cannot be found in it."
                warnings.append(AnswerWarning("history_without_ids", message))
                continue
            erased_at = {each.key: each.erased_at for each in erasures if each.id_column == id_column}
            keys = keys_of(ids_of(found[0]))[positions].tolist()
            is_erased |= np.array([erased_at.get(key, _NEVER_ERASED) for key in keys]) >= rows.logged_at
        return rows.take(~is_erased), warnings

    def logged(self, batches: Sequence[Labelled]) -> tuple[Rows, list[AnswerWarning]]:
        """Read the logged rows, but for those of other versions whose cells the version in use cannot read.

        Otherwise a column that has changed its type would stop every refresh until its old rows expire.
        """
        parts = []
        refusals = []
        warnings = []
        for model in dict.fromkeys(batch.model for batch in batches):
            own = [batch for batch in batches if batch.model == model]
            try:
                parts.append(self._logged_by_one_version(own))
            except ApiError as refusal:
                if model == self.model.id or refusal.status != 422:
                    raise
                refusals.append(refusal)
                message = (  # without the refusal's words, which may quote a cell
                    f"{sum(len(batch.rows) for batch in own):,} row(s) that {model} answered were left out, "
                    f"as they have a column of another type or length than {self.model.id} takes."
                )
                warnings.append(AnswerWarning("rows_left_out", message))
        if not parts:
            raise refusals[0]
        return reduce(Rows.joined, parts), warnings

    def _logged_by_one_version(self, batches: Sequence[Labelled]) -> Rows:
        table = table_of_arrow(pa.Table.from_batches([batch.rows for batch in batches]))
        rows, positions = self._read(table, self._plain_schema())
        return rows._replace(
            logged_at=np.concatenate([batch.logged_at for batch in batches])[positions],
            outcome_arrived_at=np.concatenate([batch.outcome_arrived_at for batch in batches])[positions],
        )

    def _plain_schema(self) -> TableSchema:
        """Return the schema for cells that have been read once already."""
        lengths = self.model.schema.vector_lengths
        styles = {name: Style(length=length) for name, length in lengths.items()}
        return TableSchema(self.model.schema.features, self.target, styles)

    def _read(self, table: Table, schema: TableSchema) -> tuple[Rows, np.ndarray]:
        """Return the rows that have a target, and where they stand in the table."""
        problem, _ = labelled_problem(table, schema, self.model.fitted.classes, self.target)
        positions = problem.row_numbers
        features = dict(_features(problem.frame))
        others = {name: cells.take(positions) for name, cells in self._other_columns(table)}
        target, target_bits = _target(problem)
        found = table.matches(self.id_column)
        rows = Rows(
            pa.table({**others, **features, self.target: target}),
            keys_of(ids_of(found[0]))[positions] if found else np.full(len(positions), NO_ENTITY),
            hash_rows(problem.frame) + target_bits,
            np.full(len(positions), _NOT_LOGGED),
            np.zeros(len(positions), np.int64),
        )
        return rows, positions

    def _other_columns(self, table: Table) -> Iterator[tuple[str, pa.Array]]:
        """Yield those of the ID and the needed columns that are no features, if they have any cells."""
        spelt_as = {folded(name): name for name in (self.id_column, *self.needed, *self.model.schema.names)}
        for name in dict.fromkeys(spelt_as[folded(name)] for name in (self.id_column, *self.needed)):
            found = table.matches(name)
            if name in self.model.schema.names or not found or found[0].cells.null_count == len(table):
                continue
            if name in self.ties.entities or name not in self.needed:
                yield name, pa.array(ids_of(found[0]), pa.string())
            else:
                kind = clock_kind(found[0]) if name == self.ties.clock else "number"
                yield name, _numbers(learned_values(table, found[0], kind), kind)


def merged(history: Rows, logged: Rows) -> tuple[Rows, np.ndarray]:
    """Join the two with each row once. Also mark the rows that the history did not have.

    Where an earlier refresh took a row from the log, the log's is kept: its outcome may have changed.
    """
    is_older = history.logged_at == _NOT_LOGGED
    logged = logged.take(~_repeats(history.take(is_older), logged))
    first_logged = logged.logged_at.min(initial=np.iinfo(np.int64).max)
    is_replaced = (history.logged_at >= first_logged) & np.isin(history.keys, logged.keys)
    # A key is a hash, so adding a time to it gives a hash of the two.
    is_added = ~np.isin(logged.keys + logged.logged_at, (history.keys + history.logged_at)[~is_older])
    kept = history.take(~is_replaced)
    return kept.joined(logged), np.concatenate([np.zeros(len(kept.keys), bool), is_added])


def complete(rows: Rows, reader: Reader) -> tuple[Rows, np.ndarray, list[AnswerWarning]]:
    """Mark the rows that have the columns that training needs."""
    cells = _with_log_times(rows, reader)
    is_complete = np.ones(len(cells), bool)
    warnings = []
    is_logged = rows.outcome_arrived_at > 0
    for name in reader.needed:
        has_value = np.zeros(len(cells), bool)
        if name in cells.column_names:
            has_value = cells[name].is_valid().to_numpy()
        if is_logged.any() and not has_value[is_logged].any():
            message = (
                f"The recipe needs the column {name!r:.80}, which no logged row has. Callers must send it."
            )
            raise ApiError.at(409, message, code="column_not_logged")
        if lacking := np.count_nonzero(~has_value):
            message = f"{lacking:,} row(s) were left out for lack of {name!r:.80}, which the recipe needs."
            warnings.append(AnswerWarning("rows_left_out", message))
        is_complete &= has_value
    return rows._replace(cells=cells), is_complete, warnings


def _with_log_times(rows: Rows, reader: Reader) -> pa.Table:
    """Fill the gaps of a clock that is a date, and no feature, with the rows' times in the log."""
    cells = rows.cells
    clock = reader.ties.clock
    if clock not in cells.column_names or clock in reader.model.schema.names or cells[clock].type != TIME:
        return cells
    log_times = pa.array(rows.logged_at, TIME, mask=rows.logged_at == _NOT_LOGGED)
    return cells.set_column(cells.column_names.index(clock), clock, pc.coalesce(cells[clock], log_times))


def table_of_arrow(cells: pa.Table) -> Table:
    columns = [column_of_arrow(name, cells[name], Origin()) for name in cells.column_names]
    return Table(columns, {"format": "parquet", "header": True})


def dataset_cells(rows: Rows) -> pa.Table:
    return rows.cells.append_column(LOGGED_AT, pa.array(rows.logged_at, mask=rows.logged_at == _NOT_LOGGED))


def _repeats(history: Rows, logged: Rows) -> np.ndarray:
    """Mark the logged rows that the history has too, as one made from the log does. Each stands for one."""
    if (history.keys != NO_ENTITY).any():
        old, new = (rows.contents + rows.keys.view(np.uint64) for rows in (history, logged))
    elif share_of_equal_pairs(history.contents) * len(history.keys) < _MOST_COINCIDENCES:
        old, new = (rows.contents for rows in (history, logged))
    else:
        return np.zeros(len(logged.keys), bool)
    known = np.sort(old)
    copies = np.searchsorted(known, new, "right") - np.searchsorted(known, new)
    order = np.argsort(new, kind="stable")
    earlier_copies = np.empty(len(order), np.int64)
    earlier_copies[order] = np.arange(len(order)) - np.searchsorted(new[order], new[order])
    return earlier_copies < copies


def _features(frame: Frame) -> Iterator[tuple[str, pa.Array]]:
    numbers = iter(frame.numbers.T)
    coded = zip(frame.codes.T, frame.levels, strict=True)
    for feature in frame.features:
        if feature.is_coded:
            codes, levels = next(coded)
            yield feature.name, plain_cells(_texts(levels, codes), feature.type)
        else:
            yield feature.name, _numbers(next(numbers), feature.type)


def _target(problem: Problem) -> tuple[pa.Array, np.ndarray]:
    """Return the target's cells, and 64 bits for each."""
    if problem.classes is None:
        return pa.array(problem.target), (problem.target + 0.0).view(np.uint64)
    labels = [label_text(label) for label in problem.classes]
    return _texts(labels, problem.target), checksums(labels).astype(np.uint64)[problem.target]


def _texts(levels: Sequence[str], codes: np.ndarray) -> pa.Array:
    return pa.array(levels, pa.string()).take(pa.array(codes, mask=codes < 0))


def _numbers(values: np.ndarray, kind: str) -> pa.Array:
    return plain_cells(pa.array(values, from_pandas=True), kind)
