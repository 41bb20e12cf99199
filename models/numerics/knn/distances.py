"""Distances in float64, and the heap that keeps the nearest rows. These define what "exact" means."""

from typing import Any

import numba
import numpy as np
from numba import types

from models.numerics.rows import four_from
from models.numerics.runtime.compiling import JIT, compiled, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX

EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI, COSINE, HAMMING = range(6)

NO_ROW = np.iinfo(np.int64).max  # fills a heap at first; it loses every tie

_PAIR = (FLOAT_MATRIX, types.int64, FLOAT_MATRIX, types.int64)  # a row of one matrix, and a row of another

# Outside this range a sum of powers may have lost digits to underflow, or overflowed.
_SMALLEST_SUM, _LARGEST_SUM = 1e-280, 1e280

# For helpers of inner loops. They allocate nothing, so they can do without numba's reference counting,
# whose atomic operations on an array that all threads share would cost more than a short distance.
_INLINED: dict[str, Any] = {**JIT, "forceinline": True, "_nrt": False}
inlined_by_llvm = numba.njit(**_INLINED)


@inlined_by_llvm
def larger(a: float, b: float) -> float:
    return a if a > b else b  # one instruction, which `max` and its care for NaN is not


@inlined_by_llvm
def smaller(a: float, b: float) -> float:
    return a if a < b else b


@inlined_by_llvm
def squared_distance(A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    """Sum the squared gaps in column order, which fixes the last bit for every kind of search."""
    total = 0.0
    for j in range(A.shape[1]):
        total += (A[a, j] - B[b, j]) ** 2
    return total


@inlined_by_llvm
def _four_squared_distances(
    A: np.ndarray, a: int, B: np.ndarray, rows: tuple[int, int, int, int]
) -> tuple[float, float, float, float]:
    """Return the `squared_distance` to four rows at once. A lone sum would wait for each addition."""
    b, c, d, e = rows
    to_b = to_c = to_d = to_e = 0.0
    for j in range(A.shape[1]):
        x = A[a, j]
        to_b, to_c = to_b + (x - B[b, j]) ** 2, to_c + (x - B[c, j]) ** 2
        to_d, to_e = to_d + (x - B[d, j]) ** 2, to_e + (x - B[e, j]) ** 2
    return to_b, to_c, to_d, to_e


@inlined_by_llvm
def _largest_gap(A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    largest = 0.0
    for j in range(A.shape[1]):
        largest = max(largest, abs(A[a, j] - B[b, j]))
    return largest


@typed_kernel((*_PAIR, types.float64, types.float64))
def _sum_of_powers(A: np.ndarray, a: int, B: np.ndarray, b: int, p: float, unit: float) -> float:
    whole = int(p) if p <= 8 and p == int(p) else 0  # multiplying is far quicker than pow
    total = 0.0
    for j in range(A.shape[1]):
        gap = abs(A[a, j] - B[b, j]) / unit
        total += gap**whole if whole else gap**p
    return total


@typed_kernel((*_PAIR, types.float64))
def _rescued(A: np.ndarray, a: int, B: np.ndarray, b: int, p: float) -> float:
    """Return the p-norm, worked out in units of the largest gap, where no power underflows or overflows."""
    unit = _largest_gap(A, a, B, b)
    return unit * _sum_of_powers(A, a, B, b, p, unit) ** (1 / p) if unit > 0 else 0.0


@inlined_by_llvm
def root(square: float, A: np.ndarray, a: int, B: np.ndarray, b: int) -> float:
    """Return the Euclidean distance of two rows, given their `squared_distance`."""
    return np.sqrt(square) if _SMALLEST_SUM < square < _LARGEST_SUM else _rescued(A, a, B, b, 2.0)


@typed_kernel((*_PAIR, types.int64, types.float64), **_INLINED)
def distance(A: np.ndarray, a: int, B: np.ndarray, b: int, metric: int, p: float) -> float:
    """Return the distance from row a of A to row b of B. COSINE takes the rows of `unit_rows`."""
    total = 0.0
    if metric == EUCLIDEAN:
        return root(squared_distance(A, a, B, b), A, a, B, b)
    if metric == MINKOWSKI:
        total = _sum_of_powers(A, a, B, b, p, 1.0)
        return total ** (1 / p) if _SMALLEST_SUM < total < _LARGEST_SUM else _rescued(A, a, B, b, p)
    if metric == CHEBYSHEV:
        return _largest_gap(A, a, B, b)
    if metric == MANHATTAN:
        for j in range(A.shape[1]):
            total += abs(A[a, j] - B[b, j])
        return total
    if metric == HAMMING:
        differing = 0
        for j in range(A.shape[1]):
            differing += A[a, j] != B[b, j]
        return float(differing)
    for j in range(A.shape[1]):
        total += A[a, j] * B[b, j]
    # Both forms are 1 - cos: the first is exactly 0 for parallel rows, the second 1 for orthogonal ones.
    return squared_distance(A, a, B, b) / 2 if total > 0.5 else 1 - total


@inlined_by_llvm
def write_distances(
    A: np.ndarray, a: int, B: np.ndarray, rows: np.ndarray, metric: int, p: float, result: np.ndarray
) -> None:
    """Fill `result` with the `distance` from row a of A to each of these rows of B."""
    if metric != EUCLIDEAN:
        for place in range(len(rows)):
            result[place] = distance(A, a, B, rows[place], metric, p)
        return
    for first in range(0, len(rows), 4):
        squares = _four_squared_distances(A, a, B, four_from(rows, first))
        for place in range(first, min(first + 4, len(rows))):
            result[place] = root(squares[place - first], A, a, B, rows[place])


@inlined_by_llvm
def square_limit(square: float) -> float:
    """Return a bound above which a `squared_distance` has a larger `root` than `square` has."""
    return larger(square, _SMALLEST_SUM) * (1 + 1e-12) if square < _LARGEST_SUM else np.inf


@typed_kernel((FLOAT_MATRIX,))
def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale rows to length 1. A row of zeros gets an extra axis of its own, at right angles to all others."""
    rows, width = X.shape
    result = np.zeros((rows, width + 1))
    for row in range(rows):
        largest = squared = 0.0
        for j in range(width):
            largest = max(largest, abs(X[row, j]))
        if largest == 0:
            result[row, width] = 1.0
            continue
        for j in range(width):
            result[row, j] = X[row, j] / largest
            squared += result[row, j] ** 2
        for j in range(width):
            result[row, j] /= np.sqrt(squared)
    return result


@inlined_by_llvm
def precedes(gap: float, row: int, other_gap: float, other_row: int) -> bool:
    """Compare two neighbours: by distance, then the earlier row."""
    return gap < other_gap or (gap == other_gap and row < other_row)


@inlined_by_llvm
def replace_farthest(gaps: np.ndarray, rows: np.ndarray, query: int, size: int, gap: float, row: int) -> None:
    """Put (gap, row) in place of the root of the max-heap in the first `size` cells of line `query`."""
    hole, child = 0, 1
    while child < size:
        if child + 1 < size and precedes(
            gaps[query, child], rows[query, child], gaps[query, child + 1], rows[query, child + 1]
        ):
            child += 1
        if not precedes(gap, row, gaps[query, child], rows[query, child]):
            break
        gaps[query, hole], rows[query, hole] = gaps[query, child], rows[query, child]
        hole, child = child, 2 * child + 1
    gaps[query, hole], rows[query, hole] = gap, row


@compiled
def empty_heaps(queries: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((queries, k), np.inf), np.full((queries, k), NO_ROW)


@compiled
def sort_heaps(gaps: np.ndarray, rows: np.ndarray) -> None:
    """Sort each heap, nearest first."""
    for query in range(len(gaps)):
        for last in range(gaps.shape[1] - 1, 0, -1):
            gap, row = gaps[query, last], rows[query, last]
            gaps[query, last], rows[query, last] = gaps[query, 0], rows[query, 0]
            replace_farthest(gaps, rows, query, last, gap, row)


@typed_kernel((FLOAT_MATRIX, FLOAT_MATRIX, FLOAT_MATRIX, types.int64[:, ::1], types.int64, types.float64))
def stretched_distances(
    points: np.ndarray, queries: np.ndarray, stretch: np.ndarray, rows: np.ndarray, metric: int, p: float
) -> np.ndarray:
    """Measure from each query to its `rows` of `points`, with the columns multiplied by its `stretch`."""
    result = np.empty(rows.shape)
    gap, origin = np.zeros((1, points.shape[1])), np.zeros((1, points.shape[1]))
    for query in range(len(queries)):
        for place in range(rows.shape[1]):
            for j in range(points.shape[1]):
                gap[0, j] = (points[rows[query, place], j] - queries[query, j]) * stretch[query, j]
            result[query, place] = distance(gap, 0, origin, 0, metric, p)
    return result
