"""Votes and means over neighbours, which come nearest first."""

import numpy as np
from numba import types

from models.numerics.knn.distances import inlined_by_llvm
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INT32S, INTEGER_MATRIX


@inlined_by_llvm
def _ballot(
    distances: np.ndarray,
    rows: np.ndarray,
    query: int,
    place: int,
    row_weights: np.ndarray,
    by_distance: bool,
) -> float:
    nearest = distances[query, 0]
    distance = distances[query, place]
    # In proportion to 1/distance, but free of overflow; beside an exact match the rest get 0.
    weight = nearest / distance if by_distance and distance > nearest else 1.0
    return weight * row_weights[rows[query, place]] if len(row_weights) else weight


@typed_kernel((FLOAT_MATRIX, INTEGER_MATRIX, types.int64, FLOATS, types.boolean))
def ballots(
    distances: np.ndarray, rows: np.ndarray, k: int, row_weights: np.ndarray, by_distance: bool
) -> np.ndarray:
    """Return how much each of the first k neighbours counts, (queries, k). Empty `row_weights` are all 1."""
    result = np.empty((len(rows), k))
    for query in range(len(rows)):
        for place in range(k):
            result[query, place] = _ballot(distances, rows, query, place, row_weights, by_distance)
    return result


@typed_kernel((FLOAT_MATRIX, INTEGER_MATRIX, INTEGER_MATRIX, FLOATS, INT32S, types.int64))
def elect(
    distances: np.ndarray,
    rows: np.ndarray,
    rules: np.ndarray,
    row_weights: np.ndarray,
    y: np.ndarray,
    n_classes: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's share of the `ballots` (rules, queries, classes), and the winners (rules, queries).

    A rule is k, whether to weigh by distance, and whether a tie goes to the nearest class or to the first.
    One that only adds neighbours to the rule before it carries on from that one's count.
    """
    shares = np.empty((len(rules), len(rows), n_classes))
    winners = np.empty((len(rules), len(rows)), np.int32)
    tally = np.empty(n_classes)
    for query in range(len(rows)):
        counted = 0
        total = 0.0
        for rule in range(len(rules)):
            k = rules[rule, 0]
            by_distance = rules[rule, 1]
            nearest_wins = rules[rule, 2]
            if rule == 0 or k < counted or by_distance != rules[rule - 1, 1]:
                tally[:] = 0.0
                counted = 0
                total = 0.0
            for place in range(counted, k):
                weight = _ballot(distances, rows, query, place, row_weights, by_distance != 0)
                tally[y[rows[query, place]]] += weight
                total += weight
            counted = k
            largest = 0.0
            for label in range(n_classes):
                shares[rule, query, label] = tally[label] / total
                largest = max(largest, shares[rule, query, label])
            # The winner is the first with the largest share: among the neighbours, or among the classes.
            for place in range(k if nearest_wins else n_classes):
                winners[rule, query] = label = y[rows[query, place]] if nearest_wins else place
                if shares[rule, query, label] == largest:
                    break
    return shares, winners


@typed_kernel((FLOAT_MATRIX, INTEGER_MATRIX, FLOATS))
def average(weights: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the neighbours' mean target, weighted by their `ballots`."""
    means = np.empty(len(weights))
    for query in range(len(weights)):
        total = weighted = 0.0
        for place in range(weights.shape[1]):
            weighted += weights[query, place] * y[rows[query, place]]
            total += weights[query, place]
        means[query] = weighted / total
    return means
