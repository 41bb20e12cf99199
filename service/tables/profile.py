"""A summary of a table's columns, for someone deciding what to learn from it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.errors import Notice
from models.frame import ColumnType
from service.errors import Refusal
from service.tables.cells import values_of
from service.tables.column import Column
from service.tables.conventions import CHOICES, Conventions
from service.tables.inference import StrayCell, common_unit, infer_type, is_identifier
from service.tables.options import Reading
from service.tables.schema import Style

TOP_LEVELS = 10
_LEVEL_LENGTH = 200


def profile_columns(
    columns: Sequence[Column], reading: Reading, delimiter: str | None
) -> tuple[list[dict[str, Any]], list[Notice]]:
    """What training would refuse is a warning here: its options, or leaving the column out, can mend it."""
    notices = []
    typed: list[tuple[Column, ColumnType]] = []
    doubted = set()
    for column in columns:
        try:
            typed.append((column, infer_type(column, frozenset())))
        except StrayCell as stray:
            typed.append((column, stray.kind))
            doubted.add(column.name)
            notices.append(Notice("unreadable_column", stray.detail))
    conventions = Conventions(reading, delimiter, lambda: typed)
    profiles = []
    for column, kind in typed:
        summary = None
        try:
            column.checked()
            if kind in CHOICES and column.name not in doubted:
                style = Style(unit=common_unit(column) if kind == "number" else "")
                summary = _of_values(values_of(column, kind, conventions, style, frozenset()), kind)
        except Refusal as refusal:
            notices.append(Notice("unreadable_column", refusal.detail))
        identifier = is_identifier(column, kind)
        profiles.append(
            {"name": column.name, "type": kind, **(summary or _of_levels(column)), "identifier": identifier}
        )
    return profiles, notices


def _of_values(values: np.ndarray, kind: str) -> dict[str, Any]:
    distinct = np.unique(values[~np.isnan(values)])
    show = float if kind == "number" else _iso
    low, high = (show(distinct[0]), show(distinct[-1])) if len(distinct) else (None, None)
    missing = int(np.isnan(values).sum())
    return {"missing": missing, "distinct": len(distinct), "min": low, "max": high, "top_levels": []}


def _iso(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")


def _of_levels(column: Column) -> dict[str, Any]:
    coded = column.coded
    counts = coded.counts()
    top = [
        {"level": coded.texts[code][:_LEVEL_LENGTH], "count": int(counts[code])}
        for code in np.argsort(-counts, kind="stable")[:TOP_LEVELS]
    ]
    missing = len(column) - int(counts.sum())
    return {"missing": missing, "distinct": len(counts), "min": None, "max": None, "top_levels": top}
