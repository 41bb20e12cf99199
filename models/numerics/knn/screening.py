"""Exact neighbours at float32 speed: a rough pass rules rows out, and float64 ranks the rest.

Rows are centred, scaled into -1..1 and rounded to float32. Let D be the true distance of a row x from the
query q in those units (squared, where it is Euclidean), and a the rough one. Rounding errs by a multiple
of |q| + |x|, or of its square, and |x| is at most |q| plus the distance, so for a `slack` that depends on
q alone and a `growth` just above 1,

    D <= (a + slack) * growth    and    a <= D * growth + slack.

Hence no row whose a exceeds (k-th smallest a + slack) * growth^2 + slack is among the k nearest, or ties
with them. Where float32 cannot tell rows apart, all of them pass, and the search is simply a direct one.
"""

import math
from typing import Any

import numba
import numpy as np
from numba import types

from models.numerics.knn.distances import (
    CHEBYSHEV,
    COSINE,
    EUCLIDEAN,
    MANHATTAN,
    empty_heaps,
    inlined_by_llvm,
    larger,
    precedes,
    replace_farthest,
    smaller,
    sort_heaps,
    write_distances,
)
from models.numerics.runtime.compiling import JIT, compiled, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, read_only
from models.numerics.runtime.threads import blocks, parallel_map

METRICS = (EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE)
_SQUARED = (EUCLIDEAN, COSINE)

_TILE = 256  # rows; the rough distances from a block of queries to a tile stay in the cache
_STRIP = 32  # rows of a tile that one vector comparison rules out
_FEWEST_FOR_GEMM = 4  # queries; for fewer, packing the tile costs more than the product
_TASK_CELLS = 1 << 19
_LINE = 16  # float32 values in a line of the cache
_ROUNDING = 2.0**-23  # twice float32's, which leaves room for the terms of second order
_UNDERFLOW = 1e-35  # more than float32 loses, per column, near zero
_FARTHEST = 1e15  # the square of a query beyond this could overflow

_ANY_ORDER: dict[str, Any] = {**JIT, "fastmath": {"nnan", "nsz", "reassoc"}, "_nrt": False}
_NO_NANS: dict[str, Any] = {**JIT, "fastmath": {"nnan", "nsz"}, "_nrt": False}
_TILES = read_only(types.float32, 3)


@numba.njit(**JIT, fastmath=False, forceinline=True)  # scaling before the shift would lose its digits
def _in_units(value: float, centre: float, scale: float) -> float:
    return (value - centre) * scale


@numba.njit(**_ANY_ORDER)
def _round_row(row: np.ndarray, centre: np.ndarray, scale: float, rounded: np.ndarray) -> float:
    """Fill `rounded` with the row in the units of the tiles, and return its |x|^2."""
    squares = 0.0
    for j in range(len(row)):
        rounded[j] = value = _in_units(row[j], centre[j], scale)
        squares += value * value
    return squares


@typed_kernel((FLOAT_MATRIX, FLOATS))
def _reach(X: np.ndarray, centre: np.ndarray) -> float:
    """Return how far the farthest cell is from its column's centre."""
    reaches = np.zeros(len(centre))
    for row in range(len(X)):
        for j in range(len(centre)):
            reaches[j] = larger(abs(X[row, j] - centre[j]), reaches[j])
    return reaches.max()


@typed_kernel((FLOAT_MATRIX, FLOATS, types.float64, types.boolean, types.float32[:, :, ::1]))
def _fill_tiles(X: np.ndarray, centre: np.ndarray, scale: float, squared: bool, tiles: np.ndarray) -> None:
    """Round the rows into the tiles, enough at a time to write a whole cache line for each column."""
    width = X.shape[1]
    rounded = np.empty((_LINE, width + 1), np.float32)
    for first in range(0, len(X), _LINE):
        rows = X[first : first + _LINE]
        tile = tiles[first // _TILE]
        place = np.uint64(first % _TILE)
        for i in range(len(rows)):
            rounded[i, width] = _round_row(rows[i], centre, scale, rounded[i])
        rounded[len(rows) :] = 0
        for j in range(width + squared):
            for i in range(np.uint64(_LINE)):
                tile[j, place + i] = rounded[i, j]


def build(X: np.ndarray, metric: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the tiles, centre and scale. A tile has a line for each column, and then |x|^2 or padding."""
    n, width = X.shape
    sample = np.sort(X[:: n // 64 + 1].T)
    centre = sample[:, sample.shape[1] // 2].copy()  # an outlier would drag a mean from every query
    squared = metric in _SQUARED
    lines = width + 1 if squared else 4 * math.ceil(width / 4)
    tiles = np.zeros((math.ceil(n / _TILE), lines, _TILE), np.float32)
    tasks = blocks(n, _TILE * max(1, _TASK_CELLS // (_TILE * width)))
    scale = 1 / max(*parallel_map(lambda rows: _reach(X[rows], centre), tasks), 1e-300)
    parallel_map(
        lambda rows: _fill_tiles(X[rows], centre, scale, squared, tiles[rows.start // _TILE :]), tasks
    )
    return tiles, centre, scale


@compiled
def _round_queries(
    queries: np.ndarray, centre: np.ndarray, scale: float, lines: int, metric: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rounded queries, the term that their rough distances leave out, and their slack.

    A squared distance is |q|^2 + (-2q, 1).(x, |x|^2), and the first term is the same for every row.
    """
    count, width = queries.shape
    rounded = np.zeros((count, lines), np.float32)
    omitted = np.zeros(count)
    slack = np.full(count, np.inf)
    squared = metric in _SQUARED
    for query in range(count):
        squares = _round_row(queries[query], centre, scale, rounded[query])
        if squares > _FARTHEST**2:
            rounded[query] = 0
            continue
        if squared:
            for j in range(width):
                rounded[query, j] *= np.float32(-2)
            rounded[query, width] = 1.0
            omitted[query] = squares
            slack[query] = 4 * (width + 4) * _ROUNDING * squares
        else:
            total = largest = 0.0
            for value in rounded[query]:
                total = total + abs(value)
                largest = max(largest, abs(value))
            slack[query] = 2 * _ROUNDING * (total if metric == MANHATTAN else largest)
        slack[query] += width * _UNDERFLOW
    return rounded, omitted, slack


@compiled
def _rough_distances(rounded: np.ndarray, tile: np.ndarray, metric: int, rough: np.ndarray) -> None:
    """Fill rough (queries, rows). Taking four columns at a time saves most loads and stores of it."""
    lines, size = tile.shape
    for query in range(len(rounded)):
        for i in range(size):
            rough[query, i] = 0
        for j in range(0, lines - 3, 4):
            a, b, c, d = (
                rounded[query, j],
                rounded[query, j + 1],
                rounded[query, j + 2],
                rounded[query, j + 3],
            )
            if metric == MANHATTAN:
                for i in range(size):
                    first = abs(tile[j, i] - a) + abs(tile[j + 1, i] - b)
                    rough[query, i] += first + (abs(tile[j + 2, i] - c) + abs(tile[j + 3, i] - d))
            elif metric == CHEBYSHEV:
                for i in range(size):
                    first = larger(abs(tile[j, i] - a), abs(tile[j + 1, i] - b))
                    second = larger(abs(tile[j + 2, i] - c), abs(tile[j + 3, i] - d))
                    rough[query, i] = larger(rough[query, i], larger(first, second))
            else:
                for i in range(size):
                    first = tile[j, i] * a + tile[j + 1, i] * b
                    rough[query, i] += first + (tile[j + 2, i] * c + tile[j + 3, i] * d)
        for j in range(lines - lines % 4, lines):  # only the tiles of a squared distance have such lines
            a = rounded[query, j]
            for i in range(size):
                rough[query, i] += tile[j, i] * a


@numba.njit(**_NO_NANS)
def _at_least_kth(gaps: np.ndarray, query: int, size: int, k: int, slack: float) -> float:
    """Return a value that is at least the k-th smallest of gaps[query, :size], and little more.

    It is found by halving a range of values: counting vectorises, and has no branch to mispredict.
    """
    low = high = gaps[query, 0]
    for place in range(size):
        low = smaller(low, gaps[query, place])
        high = larger(high, gaps[query, place])
    within = np.int32(size)
    while within > k + k // 8 and high - low > slack:
        middle = np.float32((low + high) / 2)
        if not low < middle < high:
            break
        count = np.int32(0)
        for place in range(size):
            count = np.int32(count + (gaps[query, place] <= middle))
        if count >= k:
            high = middle
            within = count
        else:
            low = middle
    return high


@inlined_by_llvm
def _any_within(rough: np.ndarray, query: int, start: int, size: int, limit: float) -> bool:
    found = False
    for i in range(size):
        found |= rough[query, np.uint64(start + i)] <= limit  # unsigned: no test for a negative index
    return found


@inlined_by_llvm
def _hold(
    rough: np.ndarray,
    query: int,
    size: int,
    limit: float,
    first_row: int,
    gaps: np.ndarray,
    rows: np.ndarray,
    held: int,
) -> int:
    """Append a tile's rows that are within the limit to the query's `held` rows. Return the new count."""
    place = np.uint64(held)
    for start in range(0, size, _STRIP):
        if _any_within(rough, query, start, _STRIP, limit):
            for i in range(np.uint64(start), np.uint64(min(start + _STRIP, size))):
                gap = rough[query, i]
                gaps[query, place] = gap
                rows[query, place] = first_row + np.int64(i)
                place += np.uint64(gap <= limit)  # a branch here would often be mispredicted
    return np.int64(place)  # type: ignore[return-value]


@inlined_by_llvm
def _release(gaps: np.ndarray, rows: np.ndarray, query: int, held: int, limit: float) -> int:
    """Drop the held rows beyond the limit, and return how many remain."""
    kept = np.uint64(0)
    for place in range(held):
        gap = gaps[query, place]
        gaps[query, kept] = gap
        rows[query, kept] = rows[query, place]
        kept += np.uint64(gap <= limit)
    return np.int64(kept)  # type: ignore[return-value]


@typed_kernel((FLOAT_MATRIX, _TILES, FLOATS, types.float64, FLOAT_MATRIX, types.int64, types.int64))
def search(
    points: np.ndarray,
    tiles: np.ndarray,
    centre: np.ndarray,
    scale: float,
    queries: np.ndarray,
    k: int,
    metric: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and rows of each query's k nearest rows, nearest first."""
    count, width = queries.shape
    rounded, omitted, slack = _round_queries(queries, centre, scale, tiles.shape[1], metric)
    growth = 1 + 4 * (width + 4) * _ROUNDING
    gaps, rows = empty_heaps(count, k)
    limits = np.full(count, np.inf, np.float32)
    rough = np.empty((count, tiles.shape[2]), np.float32)
    room = 4 * k + 2 * _TILE  # rows that pass wait here, since the limit soon falls below most of them
    held_gaps = np.empty((count, room), np.float32)
    held_rows = np.empty((count, room), np.uint32)
    held = np.zeros(count, np.int64)  # how many rows wait, for each query
    due = np.full(count, k)  # at how many waiting rows it is worth lowering the limit again
    exact = np.empty(room)

    for index in range(len(tiles)):
        if metric in _SQUARED and count >= _FEWEST_FOR_GEMM:
            np.dot(rounded, tiles[index], rough)
        else:
            _rough_distances(rounded, tiles[index], metric, rough)
        first_row = index * _TILE
        last = index == len(tiles) - 1
        size = min(_TILE, len(points) - first_row)
        for query in range(count):
            limit = limits[query]
            if not last and not _any_within(rough, query, 0, size, limit):
                continue
            waiting = _hold(rough, query, size, limit, first_row, held_gaps, held_rows, held[query])
            if waiting >= due[query] or (last and waiting > k):
                kth = _at_least_kth(held_gaps, query, waiting, k, slack[query])
                reach = (kth + omitted[query] + slack[query]) * growth * growth
                limits[query] = limit = min(limit, np.float32(reach + slack[query] - omitted[query]))
                waiting = _release(held_gaps, held_rows, query, waiting, limit)
                due[query] = waiting + waiting // 2 + 2
            if last or waiting > room - _TILE:  # no room for another tile's: rank them in float64 now
                write_distances(queries, query, points, held_rows[query, :waiting], metric, 2.0, exact)
                for place in range(waiting):
                    row = np.int64(held_rows[query, place])
                    if precedes(exact[place], row, gaps[query, 0], rows[query, 0]):
                        replace_farthest(gaps, rows, query, k, exact[place], row)
                waiting = 0
                due[query] = k
            held[query] = waiting
    sort_heaps(gaps, rows)
    return gaps, rows
