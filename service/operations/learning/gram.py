"""Checks whether a kernel's Gram matrix, or a given matrix, is symmetric and positive semidefinite."""

from typing import Annotated, Any, TypedDict, cast

import numpy as np

from models.algorithms.shared.kernels import KERNEL_PARAMS, describe_gram, gram_matrix
from models.data.frame import Feature
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.envelope import Envelope, table_of
from service.operations.learning.options import params_schema
from service.operations.service import Service
from service.operations.shapes import OneOf
from service.operations.shapes.common import AnyTable
from service.operations.shapes.fields import Matrix
from service.operations.sources import TableSource
from service.operations.workload import bounded_work
from service.tables import Limits, TableSchema, frame_of

MAX_ROWS = 2000  # the eigenvalues take time in the cube of this
_KERNEL = params_schema("Kernel", KERNEL_PARAMS)


class GramRequest(AnyTable, total=False):
    params: Annotated[dict[str, Any], _KERNEL, "The kernel, as for `svm`."]
    kernel: Annotated[str, OneOf(KERNEL_PARAMS[0].choices), "Short for `params.kernel`."]
    matrix: Annotated[list[list[float]], Matrix, "In place of a table: a square matrix to check."]


class Gram(TypedDict):
    matrix: list[list[float]]
    symmetric: bool
    eigenvalues: Annotated[list[float], "The largest first."]
    positive_semidefinite: bool


@command("train")
def check_gram_matrix(service: Service, actor: Actor, request: GramRequest, envelope: Envelope) -> Gram:
    """Is a kernel's Gram matrix, or a given matrix, symmetric and positive semidefinite?"""
    source = None if "matrix" in request else table_of(service, actor, request, envelope)
    if source is None and (envelope.file or len(request) > 1):
        raise ApiError.at(422, "Send `matrix` alone, or a table and a kernel.", field="matrix")
    with bounded_work(service, envelope, MAX_ROWS, source):  # each row's answer has a value for every other
        matrix = _of_table(source, request, service.limits) if source else _of_rows(request["matrix"])
        return cast(Gram, {"matrix": matrix, **describe_gram(matrix)})  # the array is written as lists


def _of_table(source: TableSource, options: GramRequest, limits: Limits) -> np.ndarray:
    params = dict(options.get("params", {}))
    if "kernel" in options and params.setdefault("kernel", options["kernel"]) != options["kernel"]:
        raise ApiError.at(422, "`kernel` and `params.kernel` disagree; give one of them.", field="kernel")
    table = source.table(limits)
    _check_size(len(table), "rows")
    schema = TableSchema(tuple(Feature(name, "number") for name in table.names))
    return gram_matrix(frame_of(table, schema).numbers, params)


def _of_rows(rows: list[list[float]]) -> np.ndarray:
    _check_size(len(rows), "matrix")
    for number, row in enumerate(rows):
        if len(row) != len(rows):
            message = (
                f"A Gram matrix is square: it has {len(rows)} rows, but row {number} has {len(row)} numbers."
            )
            raise ApiError.at(422, message, field="matrix", row=number)
    return np.array(rows, dtype=np.float64)


def _check_size(rows: int, field: str) -> None:
    if rows > MAX_ROWS:
        raise ApiError.at(
            422, f"A Gram matrix may have {MAX_ROWS:,} rows at most; got {rows:,}.", field=field
        )
