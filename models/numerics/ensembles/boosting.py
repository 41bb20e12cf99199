"""Gradient boosting (Friedman, 2001): each round adds, for each output, a tree of Newton steps on the loss.

The loss is squared error for regression, and cross-entropy for classes. Two classes have one output, the
log-odds of class 1; more have one output each, under a softmax.
"""

import math
from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.histograms import Layout
from models.numerics.ensembles.leafwise import Grower, Settings
from models.numerics.ensembles.trees import Tree, add_small_tree
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, free_threads, parallel_map
from models.numerics.simd.exp_log import exp_of_negative

_TASK_ROWS = 1 << 16  # at most
_CELLS_FOR_THREADS = 1 << 15


class Examples(NamedTuple):
    """The rows that boosters learn from."""

    layout: Layout
    y: np.ndarray  # float64, for classes too
    n_classes: int
    weights: np.ndarray  # they average 1


class Booster:
    """A model in the making. It learns from `rows`, and keeps the scores of all the examples up to date."""

    def __init__(self, examples: Examples, settings: Settings, rows: np.ndarray, seed: int) -> None:
        self._examples, self._settings, self._rows = examples, settings, rows.astype(np.uint32)
        self._seed = seed
        self.baseline = _best_constant(examples.y[rows], examples.n_classes, examples.weights[rows])
        self.rounds = 0
        self._scores = np.repeat(self.baseline[:, None], len(examples.y), axis=1)
        self._normalisers = np.zeros(len(examples.y))
        tasks = math.ceil(len(examples.y) / _TASK_ROWS)
        self._tasks = blocks(len(examples.y), math.ceil(len(examples.y) / tasks))
        self._idle_growers: list[Grower] = []

    def grow_to(self, rounds: int) -> list[tuple[Tree, np.ndarray]]:
        """Go on until there are this many rounds. Return the new trees, each with its nodes' gains."""
        threads = free_threads() if self._examples.layout.bins.size > _CELLS_FOR_THREADS else 1
        added = []
        while self.rounds < rounds:
            self._normalise()
            added += parallel_map(self._add_tree, range(len(self.baseline)), threads)
            self.rounds += 1
        return added

    def loss(self, rows: np.ndarray) -> float:
        """Return the weighted sum of these rows' losses."""
        y, n_classes = self._examples.y[rows], self._examples.n_classes
        if n_classes > 2:
            self._normalise()
            losses = self._normalisers[rows] - self._scores[y.astype(np.int64), rows]
        else:
            scores = self._scores[0, rows]
            losses = np.logaddexp(0, scores) - y * scores if n_classes else (scores - y) ** 2
        return float(np.sum(losses * self._examples.weights[rows]))

    def _normalise(self) -> None:
        if self._examples.n_classes > 2:
            scores, normalisers = self._scores, self._normalisers
            parallel_map(lambda rows: _log_sum_exp(scores, rows.start, normalisers[rows]), self._tasks)

    def _add_tree(self, output: int) -> tuple[Tree, np.ndarray]:
        check_deadline()
        layout, y, n_classes, weights = self._examples
        try:
            grower = self._idle_growers.pop()
        except IndexError:
            grower = Grower(layout, self._settings, self._rows, weights)
        scores = self._scores[output]
        by_row = scores, self._normalisers, y, weights, grower.gradients, grower.hessians
        parallel_map(lambda rows: _derive(n_classes, output, *(each[rows] for each in by_row)), self._tasks)
        key = (self._seed << 32) + self.rounds * len(self.baseline) + output
        tree, gains = grower.grow(output, key)
        self._idle_growers.append(grower)
        parallel_map(
            lambda rows: add_small_tree(layout.bins, tree.links, tree.values, rows.start, rows.stop, scores),
            self._tasks,
        )
        return tree, gains


def _best_constant(y: np.ndarray, n_classes: int, weights: np.ndarray) -> np.ndarray:
    if not n_classes:
        return np.array([np.average(y, weights=weights)])
    totals = np.bincount(y.astype(np.int64), weights, n_classes)
    logs = np.log(np.where(totals > 0, totals, 0.5))  # a rare class may be absent from a fold
    return logs[1:] - logs[0] if n_classes == 2 else logs - logs.mean()


@compiled
def _log_sum_exp(scores: np.ndarray, start: int, normalisers: np.ndarray) -> None:
    """Write log(sum of exp(score)) over the outputs, for the rows from `start` on."""
    count = len(normalisers)
    totals = np.zeros(count)
    for row in range(count):
        normalisers[row] = -np.inf
    for output in range(len(scores)):
        block = scores[output, start:]
        for row in range(count):
            normalisers[row] = max(normalisers[row], block[row])
    for output in range(len(scores)):
        block = scores[output, start:]
        for row in range(count):
            totals[row] += exp_of_negative(block[row] - normalisers[row])
    for row in range(count):
        normalisers[row] += math.log(totals[row])


@compiled
def _derive(
    n_classes: int,
    output: int,
    scores: np.ndarray,
    normalisers: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    gradients: np.ndarray,
    hessians: np.ndarray,
) -> None:
    """Write each row's first and second derivatives of its weighted loss, by one output's score."""
    if not n_classes:
        for row in range(len(y)):
            gradients[row], hessians[row] = weights[row] * (scores[row] - y[row]), weights[row]
    elif n_classes == 2:
        for row in range(len(y)):
            odds = exp_of_negative(-abs(scores[row]))
            likelier = 1 / (1 + odds)
            probability = likelier if scores[row] >= 0 else odds * likelier
            gradients[row] = weights[row] * (probability - y[row])
            hessians[row] = weights[row] * odds * likelier * likelier
    else:
        damping = n_classes / (n_classes - 1)  # every class steps at once, and one output is redundant
        for row in range(len(y)):
            probability = exp_of_negative(scores[row] - normalisers[row])
            gradients[row] = weights[row] * (probability - (y[row] == output))
            hessians[row] = weights[row] * damping * probability * (1 - probability)
