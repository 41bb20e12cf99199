"""Reads the columns that are no features, as one of them may still be the table's clock or its entity."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from models.data.frame import Feature, Frame
from service.errors import ApiError
from service.tables.cells.conventions import Conventions
from service.tables.cells.values import levels_of
from service.tables.column import Column
from service.tables.predicting.typed_columns import assemble
from service.tables.schema import Style, TableSchema
from service.tables.table import Table
from service.tables.training.column_types import infer_type
from service.tables.training.styles import learn_values


def left_out_columns(table: Table, schema: TableSchema, weight: str | None) -> Frame:
    """Return the columns that are neither features, nor the target, nor the weights."""
    used = {table.column(name, "features") for name in (*schema.names, schema.target, weight) if name}
    return readable_columns(table, [column for column in table.columns if column not in used], schema.missing)


def readable_columns(table: Table, columns: Sequence[Column], missing: frozenset[str] = frozenset()) -> Frame:
    """Type these columns as training would. One that it would refuse is skipped: nobody asked for it."""
    features = []
    values = []
    coded = []
    for column in columns:
        with suppress(ApiError):
            feature = Feature(column.name, infer_type(column.checked(), missing))
            if feature.type == "vector":  # which is neither a clock nor an entity
                continue
            if feature.is_coded:
                coded.append(levels_of(column, feature.type, Style(), missing))
            else:
                alone = {column: feature.type}
                conventions = Conventions(table.reading, table.delimiter, alone.items)
                values.append(learn_values(column, feature.type, conventions, missing)[0])
            features.append(feature)
    return assemble(features, len(table), values, coded)


def without_feature(frame: Frame, name: str) -> Frame:
    features = tuple(feature for feature in frame.features if feature.name != name)
    if (place := frame.places("category", "text").get(name)) is None:
        place = frame.places("number", "date")[name]
        return Frame(features, np.delete(frame.numbers, place, axis=1), frame.codes, frame.levels)
    levels = frame.levels[:place] + frame.levels[place + 1 :]
    return Frame(features, frame.numbers, np.delete(frame.codes, place, axis=1), levels)
