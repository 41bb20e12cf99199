"""Gradient-boosted trees. Unless `rounds` is given, it is chosen on held-out rows before the final fit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial, families
from models.algorithms.shared.hyperplanes import softmax
from models.algorithms.shared.params import SEED, Param, Params
from models.algorithms.shared.trees import MOST_ROWS, SPLITS, TreeSum, bin_training, without_unused_features
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.numerics.ensembles.boosting import Booster, Examples
from models.numerics.ensembles.histograms import Layout
from models.numerics.ensembles.leafwise import Settings
from models.numerics.ensembles.trees import FEATURE, MOST_SMALL_LEAVES, Trees
from models.numerics.runtime.threads import parallel_map

_LARGEST_LOG_ODDS_STEP = 2.0  # a Newton step for a rare class can overshoot without bound

# Early stopping.
_FOLDS = 5
_ENOUGH_HELD_OUT = 5000  # rows; a large table needs only some of the folds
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


class _Fitter:
    """The training rows, binned once for all the fits that share a seed."""

    def __init__(self, training: Training, seed: int) -> None:
        binned, weights = bin_training(training, seed)
        y = training.y.astype(np.float64)
        self.binning, self._seed, self._rows = binned.binning, seed, len(y)
        self._examples = Examples(Layout.of(binned), y, training.n_classes, weights)
        self._outputs = training.n_classes if training.n_classes > 2 else 1

    def settings(self, params: Params) -> Settings:
        # The best number of rounds grows with the rows, and each costs more; longer steps bound the time.
        rate = round(min(0.05 * max(self._rows * self._outputs / 30_000, 1) ** 0.4, 0.25), 2)
        return Settings(
            params["learning_rate"] or rate,
            _LARGEST_LOG_ODDS_STEP if self._examples.n_classes else math.inf,
            params["max_leaves"],
            params["min_samples_leaf"] or min(max(self._rows // 10, 1), 5),
            params["l2"],
            params["row_share"],
            math.ceil(params["column_share"] * len(self.binning.columns)),
            params["splits"] == "random",
        )

    def booster(self, params: Params, rows: np.ndarray | None = None) -> Booster:
        rows = np.arange(self._rows) if rows is None else rows
        return Booster(self._examples, self.settings(params), rows, self._seed)

    def choose_rounds(self, params: Params) -> tuple[int, list[float], bool]:
        """Return the number of rounds, early stopping's loss at each check, and whether that levelled off."""
        if params["rounds"] or self._rows < _FEWEST_ROWS:
            return params["rounds"] or _ROUNDS_FOR_FEW_ROWS, [], True
        shuffled = np.random.default_rng([self._seed, 1]).permutation(self._rows)
        by_target = shuffled[np.argsort(self._examples.y[shuffled], kind="stable")]
        folds = np.argsort(by_target) % _FOLDS  # dealt in turn, so that each fold has its share of each class
        affordable = max(_MOST_CELLS // (self._examples.layout.bins.size * self._outputs), 1)
        used = range(min(math.ceil(_ENOUGH_HELD_OUT * _FOLDS / self._rows), affordable, _FOLDS))
        boosters = [self.booster(params, np.flatnonzero(folds != fold)) for fold in used]
        held_out = [np.flatnonzero(folds == fold) for fold in used]
        weight = self._examples.weights[folds < len(used)].sum()

        def loss_at(fold: int) -> float:
            boosters[fold].grow_to(rounds)
            return boosters[fold].loss(held_out[fold])

        patience = max(_PATIENCE / self.settings(params).learning_rate, 2 * _ROUNDS_PER_CHECK)
        most = max(min(_MOST_ROUNDS, _MOST_TREES // self._outputs), 2 * _ROUNDS_PER_CHECK)
        losses: list[float] = []
        best, lowest = 0, math.inf
        for rounds in range(0, most + 1, _ROUNDS_PER_CHECK):
            losses.append(float(sum(parallel_map(loss_at, used)) / weight))
            if rounds and losses[-1] < lowest - _LEAST_PROGRESS * losses[0]:
                best, lowest = rounds, losses[-1]
            # A summed log loss below 1 is as sure as this many rows can justify.
            is_perfect = best and self._examples.n_classes and lowest * weight < 1
            if rounds - best >= patience or is_perfect:
                return best, losses, True
        return best, losses, best < rounds


def fit(training: Training, params: Params) -> Boosting:
    fitter = _Fitter(training, params["seed"])
    rounds, losses, converged = fitter.choose_rounds(params)
    booster, settings = fitter.booster(params), fitter.settings(params)
    grown, node_gains = zip(*booster.grow_to(rounds), strict=True)
    trees = Trees.join(grown)
    gains = np.bincount(trees.links[:, FEATURE], np.concatenate(node_gains), len(fitter.binning.columns))
    return Boosting(
        *without_unused_features(fitter.binning, trees, gains),
        booster.baseline,
        training.n_classes,
        rounds,
        settings.learning_rate,
        settings.min_samples_leaf,
        np.array(losses),
        converged,
    )


def sweep(training: Training, held_out: np.ndarray, candidates: Sequence[Params]) -> Iterator[Trial]:
    """Share one fit among candidates that differ only in `rounds`.

    They are yielded in ascending rounds, and a round is grown only when a trial needs it, so a caller that
    stops asking has stopped early.
    """
    fitters: dict[int, _Fitter] = {}
    for family in families(candidates, lambda params: frozenset({**params, "rounds": None}.items())):
        params = candidates[family[0]]
        if params["seed"] not in fitters:
            fitters = {params["seed"]: _Fitter(training, params["seed"])}
        fitter = fitters[params["seed"]]
        stages = []
        for index in family:
            rounds, _, converged = fitter.choose_rounds(candidates[index])
            stages.append((rounds, index, converged))
        booster, bins = fitter.booster(params), fitter.binning.apply(held_out)
        sums = np.repeat(booster.baseline[:, None], len(held_out), axis=1)
        for rounds, index, converged in sorted(stages):
            if added := booster.grow_to(rounds):
                Trees.join([tree for tree, _ in added]).add_to(sums, bins)
            yield Trial(index, _outputs(sums.T.copy(), training.n_classes), converged)


ALGORITHM = Algorithm(
    name="boosting",
    summary="Gradient-boosted trees: usually the most accurate single model for a table.",
    params=PARAMS,
    fit=fit,
    model_type=Boosting,
    signed=True,
    probabilistic=True,
    regression=True,
    default_scale="none",
    encoding=lambda params: "raw",
    sweep=sweep,
)
