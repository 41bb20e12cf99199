"""A summary of a table's columns, for someone deciding what to learn from it."""

from collections.abc import Sequence

import numpy as np

from models.data.frame import ColumnType
from models.data.vectors import vector_of_level
from models.errors import AnswerWarning
from service.errors import ApiError
from service.table_profile import CellSummary, ColumnProfile, LevelCount
from service.tables.cells.conventions import CHOICES, Conventions
from service.tables.cells.vectors import vectors_of
from service.tables.column import Coded, Column
from service.tables.options import Reading
from service.tables.schema import Style
from service.tables.training.column_types import StrayCell, infer_type
from service.tables.training.identifiers import counts_rows, is_identifier
from service.tables.training.styles import learn_values
from service.tables.training.suspect_columns import sentinel_values, unknown_spelling

TOP_LEVELS = 10
_LEVEL_LENGTH = 200


def profile_columns(
    columns: Sequence[Column], reading: Reading, delimiter: str | None
) -> tuple[list[ColumnProfile], list[AnswerWarning]]:
    """Describe each column. What training would refuse is only a warning here, as its options can mend it."""
    kinds: dict[Column, ColumnType] = {}
    faults: dict[Column, ApiError] = {}
    for column in columns:
        try:
            kinds[column] = "vector" if column.list_count else infer_type(column, frozenset())
        except StrayCell as stray:
            kinds[column] = stray.kind
            faults[column] = stray
    conventions = Conventions(reading, delimiter, kinds.items)
    values = {}
    vectors = {}
    for column, kind in kinds.items():  # in order, as one column may settle the convention of the next
        try:
            if column.checked() not in faults and kind in CHOICES:
                values[column] = learn_values(column, kind, conventions, frozenset())
            elif kind == "vector":
                vectors[column] = _of_vectors(vectors_of(column, None, frozenset()))
        except ApiError as error:
            faults[column] = error

    def profile(column: Column) -> ColumnProfile:
        kind = kinds[column]
        if column in values:
            summary = _of_values(*values[column], kind)
        else:
            summary = vectors.get(column) or _of_levels(column.without_lists)
        identifier = is_identifier(column, kind) or counts_rows(column, kind)
        return {"name": column.name, "type": kind, **summary, "identifier": identifier}

    warnings = [AnswerWarning("unreadable_column", fault.detail) for fault in faults.values()]
    for column, kind in kinds.items():
        if kind in ("category", "text"):
            warnings += unknown_spelling(column, f"would be read as {kind}")
    warnings += sentinel_values({column: values[column][0] for column in values}, kinds)
    return list(map(profile, columns)), warnings


def _of_values(values: np.ndarray, style: Style, kind: str) -> CellSummary:
    distinct = np.unique(values[~np.isnan(values)])
    show = float if kind == "number" else _iso_time if style.is_time else iso_date
    return {
        "missing": int(np.isnan(values).sum()),
        "distinct": len(distinct),
        "min": show(distinct[0]) if len(distinct) else None,
        "max": show(distinct[-1]) if len(distinct) else None,
        "top_levels": [],
    }


def _of_vectors(vectors: Coded) -> CellSummary:
    return {
        "missing": len(vectors.codes) - vectors.filled(),
        "distinct": len(vectors.texts),
        "min": None,
        "max": None,
        "top_levels": [],
        "length": len(vector_of_level(vectors.texts[0])) if vectors.texts else 0,
    }


def _iso_time(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).partition("T")[2]


def iso_date(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")


def _of_levels(column: Column) -> CellSummary:
    coded = column.coded
    counts = coded.counts()
    top: list[LevelCount] = [
        {"level": coded.texts[code][:_LEVEL_LENGTH], "count": int(counts[code])}
        for code in np.argsort(-counts, kind="stable")[:TOP_LEVELS]
    ]
    missing = len(column) - int(counts.sum())
    return {"missing": missing, "distinct": len(counts), "min": None, "max": None, "top_levels": top}
