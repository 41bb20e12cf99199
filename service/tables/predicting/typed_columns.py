"""Turns a table into the frame that a trained model takes, reading each column as at training."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from models.data.frame import Feature, Frame
from models.errors import AnswerWarning, suggest
from models.numerics.runtime.threads import blocks
from service.errors import ApiError, Fault
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import listed, quoted
from service.tables.cells.values import levels_of, values_of
from service.tables.cells.vectors import vectors_of
from service.tables.column import Coded, Column
from service.tables.formats.non_data_rows import refuse_repeated_header, refuse_totals_row
from service.tables.schema import TableSchema
from service.tables.table import Table

_MOST_ERRORS = 20
_ROWS_A_BLOCK = 2048


def frame_of(table: Table, schema: TableSchema) -> Frame:
    """Return the model's features from a whole table."""
    table = named(table, schema)
    conventions = Conventions(table.reading, table.delimiter, lambda: typed_columns(table, schema), schema)
    frame = frame_of_batch(table, schema, conventions)
    refuse_totals_row(table, frame.numbers, schema=schema)
    return frame


def frame_of_batch(table: Table, schema: TableSchema, conventions: Conventions) -> Frame:
    """Return the model's features from one batch of a table, whose batches share their `conventions`."""
    refuse_repeated_header(table)
    typed = typed_columns(table, schema)
    values, coded = [], []
    for (column, kind), feature in zip(typed, schema.features, strict=True):
        style = schema.style(feature.name)
        if kind == "vector":
            coded.append(vectors_of(column, style.length, schema.missing))
        elif feature.is_coded:
            coded.append(levels_of(column, kind, style, schema.missing))
        else:
            values.append(values_of(column, kind, conventions, style, schema.missing))
    frame = assemble(schema.features, len(table), values, coded)
    return replace(frame, warnings=tuple(_unexpected_offsets(typed, schema)))


def _unexpected_offsets(typed: Sequence[tuple[Column, str]], schema: TableSchema) -> Iterator[AnswerWarning]:
    for column, kind in typed:
        if kind == "date" and schema.style(column.name).offset is None and column.usual_offset is not None:
            message = (
                f"The times in {quoted(column.name)} give an offset from UTC, but those of training gave "
                "none. They were converted to UTC; if training had local times, leave the offset out."
            )
            yield AnswerWarning("unexpected_offset", message)


def assemble(features: Iterable[Feature], rows: int, values: list[np.ndarray], coded: list[Coded]) -> Frame:
    """Join the columns of numbers and dates, and the coded ones, into a frame."""
    codes = _side_by_side([column.codes for column in coded], rows, np.int32)
    levels = tuple(column.texts for column in coded)
    return Frame(tuple(features), _side_by_side(values, rows, np.float64), codes, levels)


def _side_by_side(columns: list[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    """Return the columns as a matrix, filled by blocks of rows that stay in the processor's cache."""
    matrix: np.ndarray = np.empty((rows, len(columns)), dtype)
    for block in blocks(rows if columns else 0, _ROWS_A_BLOCK):
        matrix[block] = np.array([column[block] for column in columns]).T
    return matrix


def named(table: Table, schema: TableSchema, has_target: bool = False) -> Table:
    """Name a headerless table's columns as the model's features, or as all columns of the training table.

    JSON rows to predict on must be the features alone.
    """
    if table.layout["header"]:
        return table
    width = len(table.columns)
    if width == len(schema.features):
        return table.renamed(schema.names)
    if (has_target or not table.is_json) and width == len(schema.columns):
        return table.renamed(schema.columns)
    message = (
        f"there are {width} values, but the model has {len(schema.features)} features: "
        f"{listed(schema.names)}. Send them in that order, or name them in `columns`."
    )
    if schema.vector_lengths:
        message += " A vector is one value: a list within its row."
    raise table.columns[0].origin.error(0, None, message)


def typed_columns(table: Table, schema: TableSchema) -> list[tuple[Column, str]]:
    """Return each feature's column, under the feature's name, with its type."""
    table = named(table, schema)
    exact = set(schema.names)
    found: dict[str, Column] = {}
    absent = []
    for name in schema.names:
        fits = [column for column in table.matches(name) if column.name == name or column.name not in exact]
        if len(fits) == 1 and fits[0].name not in found:
            found[fits[0].name] = fits[0]
        else:
            absent.append(name)
    if absent:
        raise _absent(absent, [name for name in table.names if name not in found])
    return [
        (column.called(feature.name), feature.type)
        for column, feature in zip(found.values(), schema.features, strict=True)
    ]


def _absent(names: Sequence[str], spare: Sequence[str]) -> ApiError:
    errors: list[Fault] = []
    for name in names[:_MOST_ERRORS]:
        hint = suggest(name, spare[:1000]).replace("Did you mean", "Is it misspelt as")
        errors.append({"column": name, "message": f"The column {quoted(name)} is absent.{hint}"})
    detail = errors[0]["message"] if len(names) == 1 else f"The columns {listed(names)} are absent."
    return ApiError(
        422, f"{detail} Every row must carry every feature of the model, null or empty where missing.", errors
    )
