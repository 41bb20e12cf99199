"""Gradient-boosted trees. Unless `rounds` is given, it is chosen on held-out rows before the final fit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial, families
from models.algorithms.shared.hyperplanes import softmax
from models.algorithms.shared.params import SEED, Param, Params
from models.algorithms.shared.trees import MOST_ROWS, SPLITS, TreeSum, bin_training, without_unused_features
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.numerics.ensembles.boosting import Booster, Examples
from models.numerics.ensembles.histograms import Layout
from models.numerics.ensembles.leafwise_state import Settings
from models.numerics.ensembles.stopping import Fold, stopping_folds
from models.numerics.ensembles.trees import FEATURE, MOST_SMALL_LEAVES, Trees
from models.numerics.runtime.threads import parallel_map

_LARGEST_LOG_ODDS_STEP = 2.0  # a Newton step for a rare class can overshoot without bound

# Early stopping.
_ENOUGH_HELD_OUT = 5000  # rows
_MOST_CELLS = 5_000_000  # rows times columns times outputs, over the folds that are used
_FEWEST_ROWS = 20  # fewer cannot tell when to stop
_ROUNDS_FOR_FEW_ROWS = 100
_ROUNDS_PER_CHECK = 10
_PATIENCE = 2.5  # the sum of the learning rates of the rounds that may pass without progress
_LEAST_PROGRESS = 1e-4  # as a share of the loss before the first round
_MOST_ROUNDS = 2000
_MOST_TREES = 20_000

PARAMS = (
    Param(
        "rounds",
        "integer",
        None,
        "How many trees are added, for each class if there are over two. Unset: chosen by early stopping.",
        minimum=1,
        maximum=10_000,
    ),
    Param(
        "learning_rate",
        "number",
        None,
        "The share of each tree's step that is taken. Unset: 0.05, rising to 0.25 on large tables.",
        minimum=0.001,
        maximum=1,
    ),
    Param(
        "max_leaves",
        "integer",
        31,
        "The most leaves in a tree; the splits that gain most are made first.",
        minimum=2,
        maximum=MOST_SMALL_LEAVES,
        search=(8, 31),
    ),
    Param(
        "min_samples_leaf",
        "integer",
        None,
        "The fewest rows in a leaf, each counted by its share of the node's Hessian. "
        "Unset: 5, or fewer below 50 rows.",
        minimum=1,
        maximum=MOST_ROWS,
    ),
    Param("l2", "number", 1.0, "The penalty on the squares of leaf values.", minimum=0, maximum=1e12),
    Param("row_share", "number", 1.0, "The share of the rows that each tree sees.", above=0, maximum=1),
    Param(
        "column_share", "number", 0.5, "The share of the columns that each node tries.", above=0, maximum=1
    ),
    replace(SPLITS, default="random"),
    SEED,
)


@dataclass(frozen=True)
class Boosting(TreeSum):
    """A fitted boosting model, whose trees add up to the class scores or to the predicted value."""

    rounds: int
    learning_rate: float
    min_samples_leaf: int
    held_out_loss: np.ndarray  # every few rounds of early stopping; empty if there was none
    converged: bool

    def warnings(self) -> list[AnswerWarning]:
        message = (
            f"The held-out loss was still falling after {self.rounds:,} rounds. "
            "Raise learning_rate, or give more rounds."
        )
        return [] if self.converged else [AnswerWarning("not_converged", message)]

    def predict(self, X: np.ndarray) -> Outputs:
        return _outputs(self.sums(X), self.n_classes)

    def stopping_curve(self) -> tuple[np.ndarray, np.ndarray]:
        return _ROUNDS_PER_CHECK * np.arange(len(self.held_out_loss)), self.held_out_loss

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        checks = zip(*self.stopping_curve(), strict=True)
        return super().inspect(meanings) | {
            "rounds": self.rounds,
            "early_stopping": [{"rounds": int(rounds), "loss": float(loss)} for rounds, loss in checks],
        }


def _outputs(sums: np.ndarray, n_classes: int) -> Outputs:
    scores = np.ascontiguousarray(sums if n_classes > 2 else sums[:, 0])
    return Outputs(scores, softmax(scores)) if n_classes else Outputs(values=scores)


class _Stop(NamedTuple):
    """How many rounds to grow, and what early stopping saw on the way there."""

    rounds: int
    held_out_loss: Sequence[float] = ()  # at each check
    converged: bool = True  # False if the loss was still falling at the bound on rounds


class _Fitter:
    """The training rows, binned once for all the fits that share a seed."""

    def __init__(self, training: Training, seed: int) -> None:
        binned, weights = bin_training(training, seed)
        self.binning = binned.binning
        self._training = training
        self._seed = seed
        self._rows = len(training.y)
        self._outputs = training.n_classes if training.n_classes > 2 else 1
        self._examples = Examples(
            Layout.of(binned), training.y.astype(np.float64), training.n_classes, weights
        )

    def settings(self, params: Params) -> Settings:
        # The best number of rounds grows with the rows, and each costs more; longer steps bound the time.
        rate = round(min(0.05 * max(self._rows * self._outputs / 30_000, 1) ** 0.4, 0.25), 2)
        directions = self._training.directions
        return Settings(
            learning_rate=params["learning_rate"] or rate,
            largest_value=_LARGEST_LOG_ODDS_STEP if self._examples.n_classes else math.inf,
            max_leaves=params["max_leaves"],
            min_samples_leaf=params["min_samples_leaf"] or min(max(self._rows // 10, 1), 5),
            l2=params["l2"],
            row_share=params["row_share"],
            features_tried=math.ceil(params["column_share"] * len(self.binning.columns)),
            random_splits=params["splits"] == "random",
            directions=np.zeros(len(self.binning.columns), np.int8) if directions is None else directions,
        )

    def booster(self, params: Params, rows: np.ndarray | None = None) -> Booster:
        rows = np.arange(self._rows) if rows is None else rows
        return Booster(self._examples, self.settings(params), rows, self._seed)

    def choose_rounds(self, params: Params) -> _Stop:
        """Unless the rounds are given, boost in each fold until the held-out loss has stopped falling."""
        if params["rounds"] or self._rows < _FEWEST_ROWS:
            return _Stop(params["rounds"] or _ROUNDS_FOR_FEW_ROWS)
        folds = self._folds()
        boosters = [self.booster(params, fold.training) for fold in folds]
        held_out = np.sort(np.concatenate([fold.held_out for fold in folds]))
        held_out_weight = self._examples.weights[held_out].sum()

        def loss_in_fold(fold: int) -> float:
            boosters[fold].grow_to(rounds)
            return boosters[fold].loss(folds[fold].held_out)

        patience = max(_PATIENCE / self.settings(params).learning_rate, 2 * _ROUNDS_PER_CHECK)
        most_rounds = max(min(_MOST_ROUNDS, _MOST_TREES // self._outputs), 2 * _ROUNDS_PER_CHECK)
        losses: list[float] = []
        best_rounds = 0
        lowest = math.inf
        for rounds in range(0, most_rounds + 1, _ROUNDS_PER_CHECK):
            losses.append(float(sum(parallel_map(loss_in_fold, range(len(folds)))) / held_out_weight))
            if rounds and losses[-1] < lowest - _LEAST_PROGRESS * losses[0]:
                best_rounds = rounds
                lowest = losses[-1]
            # A summed log loss below 1 is as sure as this many rows can justify.
            is_perfect = self._examples.n_classes > 0 and lowest * held_out_weight < 1
            if is_perfect or rounds - best_rounds >= patience:
                return _Stop(best_rounds, losses)
        return _Stop(best_rounds, losses, converged=best_rounds < rounds)

    def _folds(self) -> list[Fold]:
        """Return early stopping's folds. A large table needs, and can afford, only some of them."""
        folds = stopping_folds(self._examples.y, self._training.groups, self._training.times, self._seed)
        needed = math.ceil(_ENOUGH_HELD_OUT * len(folds) / self._rows)
        affordable = max(_MOST_CELLS // (self._examples.layout.bins.size * self._outputs), 1)
        return folds[: min(needed, affordable)]


def fit(training: Training, params: Params) -> Boosting:
    fitter = _Fitter(training, params["seed"])
    settings = fitter.settings(params)
    stop = fitter.choose_rounds(params)
    booster = fitter.booster(params)
    grown, node_gains = zip(*booster.grow_to(stop.rounds), strict=True)
    trees = Trees.join(grown)
    gains = np.bincount(trees.links[:, FEATURE], np.concatenate(node_gains), len(fitter.binning.columns))
    return Boosting(
        *without_unused_features(fitter.binning, trees, gains),
        baseline=booster.baseline,
        n_classes=training.n_classes,
        rounds=stop.rounds,
        learning_rate=settings.learning_rate,
        min_samples_leaf=settings.min_samples_leaf,
        held_out_loss=np.array(stop.held_out_loss),
        converged=stop.converged,
    )


def sweep(training: Training, held_out: np.ndarray, candidates: Sequence[Params]) -> Iterator[Trial]:
    """Share one fit among candidates that differ only in `rounds`.

    They are yielded in ascending rounds, and a round is grown only when a trial needs it, so a caller that
    stops asking has stopped early.
    """
    fitter_for = lru_cache(maxsize=1)(partial(_Fitter, training))  # by seed; each holds all the rows' bins
    for family in families(candidates, lambda params: frozenset({**params, "rounds": None}.items())):
        params = candidates[family[0]]
        fitter = fitter_for(params["seed"])
        stops = {index: fitter.choose_rounds(candidates[index]) for index in family}
        booster = fitter.booster(params)
        bins = fitter.binning.apply(held_out)
        sums = np.repeat(booster.baseline[:, None], len(held_out), axis=1)
        for index, stop in sorted(stops.items(), key=lambda item: item[1].rounds):
            if added := booster.grow_to(stop.rounds):
                Trees.join([tree for tree, _ in added]).add_to(sums, bins)
            yield Trial(index, _outputs(sums.T.copy(), training.n_classes), stop.converged)


ALGORITHM = Algorithm(
    name="boosting",
    summary="Gradient-boosted trees: usually the most accurate single model for a table.",
    params=PARAMS,
    fit=fit,
    model_type=Boosting,
    signed=True,
    probabilistic=True,
    regression=True,
    obeys_monotone=True,
    default_scale="none",
    encoding=lambda params: "means",
    sweep=sweep,
)
