"""Reads a column's cells as vectors, whether they were sent as lists or as JSON text."""

from collections.abc import Iterator

import numpy as np

from models.data.frame import MISSING_CODE
from models.data.vectors import LONGEST_VECTOR, level_of_vector, vector_of_level
from models.numerics.runtime.floats import LARGEST
from service.errors import ApiError
from service.tables.cells.lists import read_list
from service.tables.cells.spelling import quoted
from service.tables.cells.values import is_missing_value
from service.tables.column import Coded, Column


class BadVector(Exception):
    """Says why a list of numbers is no vector."""


def vector_level(numbers: np.ndarray) -> str:
    """Return the level of a list's numbers, or "" if all are NaN, as a tensor says that it is missing."""
    if not 0 < len(numbers) <= LONGEST_VECTOR:
        raise BadVector(f"the list has {len(numbers):,} numbers, but a vector has 1 to {LONGEST_VECTOR:,}.")
    if np.abs(numbers).max() <= LARGEST:
        return level_of_vector(numbers)
    is_null = np.isnan(numbers)
    if is_null.all():
        return ""
    if is_null.any():
        raise BadVector(
            f"item {is_null.argmax()} of the list is no number. Only a whole vector can be missing."
        )
    raise BadVector(f"item {np.abs(numbers).argmax()} of the list is infinite or too large.")


def vectors_of(column: Column, length: int | None, missing: frozenset[str]) -> Coded:
    """Return a column's vectors as levels. Without a `length`, all must have the commonest one."""
    index = {"": MISSING_CODE}
    codes = np.full(len(column), MISSING_CODE, np.int32)
    lengths = np.zeros(len(column), np.int64)  # 0 where missing
    for row, numbers in _lists(column.checked(), missing):
        try:
            level = vector_level(numbers)
        except BadVector as fault:
            raise column.error(row, str(fault)) from None
        codes[row] = index.setdefault(level, len(index) - 1)
        lengths[row] = len(numbers) if level else 0
    if lengths.any():
        wanted = length or int(np.bincount(lengths[lengths > 0]).argmax())
        if (is_wrong := (lengths > 0) & (lengths != wanted)).any():
            row = int(is_wrong.argmax())
            whose = "the model's" if length else "the column's other"
            raise column.error(
                row, f"the list has {lengths[row]:,} numbers, but {whose} vectors have {wanted:,}."
            )
    return Coded(list(index)[1:], codes)


def learn_vectors(column: Column, missing: frozenset[str]) -> tuple[Coded, int]:
    """Read a training column of vectors, and return them with their length."""
    vectors = vectors_of(column, None, missing)
    if not vectors.texts:
        message = f"The column {quoted(column.name)} has no vector to learn from. Put it in `exclude`."
        raise ApiError.at(422, message, column=column.name)
    return vectors, len(vector_of_level(vectors.texts[0]))


def _lists(column: Column, missing: frozenset[str]) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each row that is not missing, with its numbers."""
    if column.lists is not None:
        for row, numbers in enumerate(column.lists.to_numpy()):
            if numbers is not None:
                yield row, numbers
    texts, codes = column.without_lists.coded
    for row in np.flatnonzero(codes >= 0).tolist():
        text = texts[codes[row]]
        if (listed := read_list(text)) is not None:
            yield row, np.frombuffer(listed)
        elif not is_missing_value(text, missing):
            raise column.error(row, f"{quoted(text)} is not a list of numbers, such as [0.5, -1].")
