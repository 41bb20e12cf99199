"""From neighbours, nearest first, to an answer."""

import numba
import numpy as np
from numba import types

from models.numerics.pool import JIT
from models.numerics.signatures import FLOAT_MATRIX, FLOATS, INT32S, INTEGER_MATRIX


@numba.njit((FLOAT_MATRIX, INTEGER_MATRIX, types.int64, FLOATS, types.boolean), **JIT)
def ballots(
    distances: np.ndarray, rows: np.ndarray, k: int, row_weights: np.ndarray, by_distance: bool
) -> np.ndarray:
    """(queries, k): how much each of the first k neighbours counts. Empty `row_weights` are all 1."""
    result = np.ones((len(rows), k))
    for query in range(len(rows)):
        nearest = distances[query, 0]
        for place in range(k):
            # In proportion to 1/distance, but free of overflow; beside an exact match the rest get 0.
            if by_distance and distances[query, place] > nearest:
                result[query, place] = nearest / distances[query, place]
            if len(row_weights):
                result[query, place] *= row_weights[rows[query, place]]
    return result


@numba.njit((FLOAT_MATRIX, INTEGER_MATRIX, INT32S, types.int64, types.boolean), **JIT)
def elect(
    weights: np.ndarray, rows: np.ndarray, y: np.ndarray, n_classes: int, nearest_wins: bool
) -> tuple[np.ndarray, np.ndarray]:
    """(each class's share of the `ballots`, the winner). A tie goes to the nearest, or the first, class."""
    count, k = weights.shape
    shares, winners = np.zeros((count, n_classes)), np.zeros(count, np.int32)
    for query in range(count):
        total = 0.0
        for place in range(k):
            shares[query, y[rows[query, place]]] += weights[query, place]
            total += weights[query, place]
        winner = y[rows[query, 0]]
        for label in range(n_classes):
            shares[query, label] /= total
        for place in range(1, k):
            label = y[rows[query, place]]
            lead = shares[query, label] - shares[query, winner]
            if lead > 0 or (lead == 0 and not nearest_wins and label < winner):
                winner = label
        winners[query] = winner
    return shares, winners


@numba.njit((FLOAT_MATRIX, INTEGER_MATRIX, FLOATS), **JIT)
def average(weights: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The neighbours' mean target, weighted by their `ballots`."""
    means = np.empty(len(weights))
    for query in range(len(weights)):
        total = weighted = 0.0
        for place in range(weights.shape[1]):
            weighted += weights[query, place] * y[rows[query, place]]
            total += weights[query, place]
        means[query] = weighted / total
    return means
