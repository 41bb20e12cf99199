"""Gradient boosting (Friedman, 2001): each round adds, for each output, a tree of Newton steps on the loss.

The loss is squared error for regression, and cross-entropy for classes. Two classes have one output, the
log-odds of class 1; more have one output each, under a softmax.
"""

import math
from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.histograms import Layout
from models.numerics.ensembles.leafwise import Grower
from models.numerics.ensembles.leafwise_state import Settings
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
        self.baseline = _best_constant(examples.y[rows], examples.n_classes, examples.weights[rows])
        self.rounds = 0
        self._examples = examples
        self._settings = settings
        self._rows = rows.astype(np.uint32)
        self._seed = seed
        self._scores = np.repeat(self.baseline[:, None], len(examples.y), axis=1)  # (outputs, examples)
        self._normalisers = np.zeros(len(examples.y))  # the softmax's log(sum of exp(score)), by example
        tasks = math.ceil(len(examples.y) / _TASK_ROWS)
        self._tasks = blocks(len(examples.y), math.ceil(len(examples.y) / tasks))
        self._idle_growers: list[Grower] = []

    def grow_to(self, rounds: int) -> list[tuple[Tree, np.ndarray]]:
        """Go on until there are this many rounds. Return the new trees, each with its nodes' gains."""
        threads = free_threads() if self._examples.layout.bins.size > _CELLS_FOR_THREADS else 1
        added = []
        while self.rounds < rounds:
            # Once the normalisers are known, the outputs' trees need nothing of each other.
            self._normalise()
            added += parallel_map(self._add_tree, range(len(self.baseline)), threads)
            self.rounds += 1
        return added

    def loss(self, rows: np.ndarray) -> float:
        """Return the weighted sum of these rows' losses."""
        y = self._examples.y[rows]
        if self._examples.n_classes > 2:
            self._normalise()
            losses = self._normalisers[rows] - self._scores[y.astype(np.int64), rows]
        elif self._examples.n_classes == 2:
            log_odds = self._scores[0, rows]
            losses = np.logaddexp(0, log_odds) - y * log_odds
        else:
            losses = (self._scores[0, rows] - y) ** 2
        return float(np.sum(losses * self._examples.weights[rows]))

    def _normalise(self) -> None:
        if self._examples.n_classes > 2:
            parallel_map(
                lambda rows: _log_sum_exp(self._scores, rows.start, self._normalisers[rows]), self._tasks
            )

    def _add_tree(self, output: int) -> tuple[Tree, np.ndarray]:
        """Take the derivatives at one output's scores, grow a tree on them, and add it to those scores."""
        check_deadline()
        layout, y, n_classes, weights = self._examples
        scores = self._scores[output]
        grower = self._take_grower()

        def derive(rows: slice) -> None:
            _derive(
                n_classes,
                output,
                scores[rows],
                self._normalisers[rows],
                y[rows],
                weights[rows],
                grower.gradients[rows],
                grower.hessians[rows],
            )

        def add_to_scores(rows: slice) -> None:
            add_small_tree(layout.bins, tree.links, tree.values, rows.start, rows.stop, scores)

        parallel_map(derive, self._tasks)
        tree_number = self.rounds * len(self.baseline) + output
        tree, gains = grower.grow(output, key=(self._seed << 32) + tree_number)
        self._idle_growers.append(grower)
        parallel_map(add_to_scores, self._tasks)
        return tree, gains

    def _take_grower(self) -> Grower:
        """Reuse a grower's memory if one is idle. There are then only as many as trees grow at once."""
        try:
            return self._idle_growers.pop()
        except IndexError:
            return Grower(self._examples.layout, self._settings, self._rows, self._examples.weights)


def _best_constant(y: np.ndarray, n_classes: int, weights: np.ndarray) -> np.ndarray:
    if not n_classes:
        return np.array([np.average(y, weights=weights)])
    totals = np.bincount(y.astype(np.int64), weights, n_classes)
    logs = np.log(np.where(totals > 0, totals, 0.5))  # a rare class may be absent from a fold
    return logs[1:] - logs[0] if n_classes == 2 else logs - logs.mean()


@compiled
def _log_sum_exp(scores: np.ndarray, start: int, normalisers: np.ndarray) -> None:
    """Write log(sum of exp(score)) over the outputs, for the rows from `start` on.

    Each row's largest score is taken out first, against overflow. The inner loops run along the rows, so
    that they vectorise.
    """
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
            gradients[row] = weights[row] * (scores[row] - y[row])
            hessians[row] = weights[row]
    elif n_classes == 2:
        for row in range(len(y)):
            odds = exp_of_negative(-abs(scores[row]))  # of the less likely class, which cannot overflow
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
