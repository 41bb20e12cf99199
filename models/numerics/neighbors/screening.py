"""Exact neighbours at float32 speed: a rough pass rules rows out, and float64 ranks the rest.

Rows are centred, scaled into -1..1 and rounded to float32. Let D be the true distance of a row x from the
query q in those units (squared, where it is Euclidean), and a the rough one. Rounding errs by a multiple
of |q| + |x|, or of its square, and |x| is at most |q| plus the distance, so for a `slack` that depends on
q alone and a `growth` just above 1,

    D <= (a + slack) * growth    and    a <= D * growth + slack.

Hence no row whose a exceeds (k-th smallest a + slack) * growth^2 + slack is among the k nearest, or ties
with them. Where float32 cannot tell rows apart, all of them pass, and the search is simply a direct one.
"""

import numba
import numpy as np
from numba import types

from models.numerics.neighbors.distances import (
    CHEBYSHEV,
    COSINE,
    EUCLIDEAN,
    MANHATTAN,
    distance,
    empty_heaps,
    inlined,
    precedes,
    replace_farthest,
    sort_heaps,
)
from models.numerics.pool import JIT, compiled
from models.numerics.signatures import FLOAT_MATRIX, FLOATS, read_only

METRICS = (EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE)

_TILE = 256  # rows; the rough distances from a block of queries to a tile stay in the cache
_STRIP = 32  # rows of a tile that one vector comparison rules out
_FEWEST_FOR_GEMM = 4  # queries; for fewer, packing the tile costs more than the product
_ROUNDING = 2.0**-23  # twice float32's, which leaves room for the terms of second order
_UNDERFLOW = 1e-35  # more than float32 loses, per column, near zero
_FARTHEST = 1e15  # the square of a query beyond this could overflow

_TILES = read_only(types.float32, 3)


@inlined
def _is_squared(metric: int) -> bool:
    return metric in (EUCLIDEAN, COSINE)


@numba.njit((FLOAT_MATRIX, FLOATS, types.float64, types.int64), **JIT)
def _tile(X: np.ndarray, centre: np.ndarray, scale: float, metric: int) -> np.ndarray:
    n, width = X.shape
    squared = _is_squared(metric)
    lines = width + 1 if squared else (width + 3) // 4 * 4
    tiles = np.zeros(((n + _TILE - 1) // _TILE, lines, _TILE), np.float32)
    for row in range(n):
        tile, place, length = row // _TILE, row % _TILE, 0.0
        for j in range(width):
            value = (X[row, j] - centre[j]) * scale
            tiles[tile, j, place] = value
            length += value * value
        if squared:
            tiles[tile, width, place] = length
    return tiles


def build(X: np.ndarray, metric: int) -> tuple[np.ndarray, np.ndarray, float]:
    """(tiles, centre, scale). A tile has a line per column, then |x|^2, or zeros up to a multiple of 4."""
    centre = np.median(X[:: len(X) // 64 + 1], axis=0)  # an outlier would drag a mean from every query
    reach = max((X.max(axis=0) - centre).max(), (centre - X.min(axis=0)).max(), 1e-300)
    scale = float(1 / reach)
    return _tile(X, centre, scale, metric), centre, scale


@compiled
def _round_queries(
    queries: np.ndarray, centre: np.ndarray, scale: float, lines: int, metric: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(rounded queries, what their rough distances leave out, slack).

    A squared distance is |q|^2 + (-2q, 1).(x, |x|^2), and the first term is the same for every row.
    """
    count, width = queries.shape
    rounded = np.zeros((count, lines), np.float32)
    omitted, slack = np.zeros(count), np.full(count, np.inf)
    squared = _is_squared(metric)
    for query in range(count):
        total = squares = largest = 0.0
        for j in range(width):
            size = abs(queries[query, j] - centre[j]) * scale
            total, squares, largest = total + size, squares + size * size, max(largest, size)
        if largest > _FARTHEST:
            continue
        for j in range(width):
            rounded[query, j] = (queries[query, j] - centre[j]) * scale * (-2.0 if squared else 1.0)
        if squared:
            rounded[query, width], omitted[query] = 1.0, squares
            slack[query] = 4 * (width + 4) * _ROUNDING * squares
        else:
            slack[query] = 2 * _ROUNDING * (total if metric == MANHATTAN else largest)
        slack[query] += width * _UNDERFLOW
    return rounded, omitted, slack


@inlined
def _larger(a: float, b: float) -> float:
    return a if a > b else b  # one vector instruction, which `max` and its care for NaN is not


@compiled
def _rough_distances(rounded: np.ndarray, tile: np.ndarray, metric: int, rough: np.ndarray) -> None:
    """Fills rough (queries, rows). Taking four columns at a time saves most loads and stores of it."""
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
                    first = _larger(abs(tile[j, i] - a), abs(tile[j + 1, i] - b))
                    second = _larger(abs(tile[j + 2, i] - c), abs(tile[j + 3, i] - d))
                    rough[query, i] = _larger(rough[query, i], _larger(first, second))
            else:
                for i in range(size):
                    first = tile[j, i] * a + tile[j + 1, i] * b
                    rough[query, i] += first + (tile[j + 2, i] * c + tile[j + 3, i] * d)
        for j in range(lines - lines % 4, lines):  # only the tiles of a squared distance have such lines
            a = rounded[query, j]
            for i in range(size):
                rough[query, i] += tile[j, i] * a


@inlined
def _any_within(rough: np.ndarray, query: int, start: int, size: int, limit: float) -> bool:
    found = False
    for i in range(size):
        found |= rough[query, np.uint64(start + i)] <= limit  # unsigned: no test for a negative index
    return found


@numba.njit((FLOAT_MATRIX, _TILES, FLOATS, types.float64, FLOAT_MATRIX, types.int64, types.int64), **JIT)
def search(
    points: np.ndarray,
    tiles: np.ndarray,
    centre: np.ndarray,
    scale: float,
    queries: np.ndarray,
    k: int,
    metric: int,
) -> tuple[np.ndarray, np.ndarray]:
    """(distances, rows) of each query's k nearest rows, nearest first."""
    count, width = queries.shape
    rounded, omitted, slack = _round_queries(queries, centre, scale, tiles.shape[1], metric)
    growth = 1 + 4 * (width + 4) * _ROUNDING
    gaps, rows = empty_heaps(count, k)
    rough_gaps, rough_rows = empty_heaps(count, k)
    limits = np.full(count, np.inf, np.float32)
    rough = np.empty((count, tiles.shape[2]), np.float32)
    # Rows that pass wait here, since the limit soon falls below most of them.
    room = 4 * k + 2 * _TILE
    held_gaps, held_rows = np.empty((count, room), np.float32), np.empty((count, room), np.int64)
    held = np.zeros(count, np.int64)

    for index in range(len(tiles)):
        if _is_squared(metric) and count >= _FEWEST_FOR_GEMM:
            np.dot(rounded, tiles[index], rough)
        else:
            _rough_distances(rounded, tiles[index], metric, rough)
        first_row, last = index * _TILE, index == len(tiles) - 1
        size = min(_TILE, len(points) - first_row)
        for query in range(count):
            limit = limits[query]
            if not last and not _any_within(rough, query, 0, size, limit):
                continue
            for start in range(0, size, _STRIP):
                if not _any_within(rough, query, start, _STRIP, limit):
                    continue
                for i in range(start, min(start + _STRIP, size)):
                    gap, row = np.float64(rough[query, i]), first_row + i
                    if gap > limit:
                        continue
                    held_gaps[query, held[query]], held_rows[query, held[query]] = gap, row
                    held[query] += 1
                    if gap < rough_gaps[query, 0]:
                        replace_farthest(rough_gaps, rough_rows, query, k, gap, row)
                        reach = (rough_gaps[query, 0] + omitted[query] + slack[query]) * growth * growth
                        limit = np.float32(reach + slack[query] - omitted[query])
            limits[query] = limit
            if last or held[query] > room - _TILE:
                for place in range(held[query]):
                    if held_gaps[query, place] <= limit:
                        row = held_rows[query, place]
                        exact = distance(queries, query, points, row, metric, 2.0)
                        if precedes(exact, row, gaps[query, 0], rows[query, 0]):
                            replace_farthest(gaps, rows, query, k, exact, row)
                held[query] = 0
    sort_heaps(gaps, rows)
    return gaps, rows
