"""Checks whether a kernel's Gram matrix, or a given matrix, is symmetric and positive semidefinite."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from models.algorithms.shared.kernels import describe_gram, gram_matrix
from models.data.frame import Feature
from service.errors import ApiError
from service.operations.sources import TableSource
from service.tables import Limits, TableSchema, frame_of

MAX_ROWS = 2000  # the eigenvalues take time in the cube of this


def of_table(source: TableSource, options: Mapping[str, Any], limits: Limits) -> dict[str, Any]:
    params = dict(options.get("params", {}))
    if "kernel" in options and params.setdefault("kernel", options["kernel"]) != options["kernel"]:
        raise ApiError.at(422, "`kernel` and `params.kernel` disagree; give one of them.", field="kernel")
    table = source.table(limits)
    _check_size(len(table), "rows")
    schema = TableSchema(tuple(Feature(name, "number") for name in table.names))
    matrix = gram_matrix(frame_of(table, schema).numbers, params)
    return {"matrix": matrix, **describe_gram(matrix)}


def of_matrix(rows: list[list[float]]) -> dict[str, Any]:
    _check_size(len(rows), "matrix")
    for number, row in enumerate(rows):
        if len(row) != len(rows):
            message = (
                f"A Gram matrix is square: it has {len(rows)} rows, but row {number} has {len(row)} numbers."
            )
            raise ApiError.at(422, message, field="matrix", row=number)
    matrix = np.array(rows, dtype=np.float64)
    return {"matrix": matrix, **describe_gram(matrix)}


def _check_size(rows: int, field: str) -> None:
    if rows > MAX_ROWS:
        raise ApiError.at(
            422, f"A Gram matrix may have {MAX_ROWS:,} rows at most; got {rows:,}.", field=field
        )
