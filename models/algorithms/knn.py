"""k nearest neighbours: a row gets the vote, or the mean, of the k training rows closest to it.

The search is exact, and of equally distant rows the earlier one wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, LeftOut, Outputs, Training, Trial
from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning, InvalidInput
from models.numerics.affine import affine
from models.numerics.knn import distances as metrics
from models.numerics.knn import votes
from models.numerics.knn.index import NeighborIndex, index_fields
from models.numerics.knn.left_out import Found, Stretched, nearest_others
from models.numerics.lda.spectra import whitening

DEFAULT_K = 5

METRICS = {
    "euclidean": metrics.EUCLIDEAN,
    "manhattan": metrics.MANHATTAN,
    "chebyshev": metrics.CHEBYSHEV,
    "minkowski": metrics.MINKOWSKI,
    "cosine": metrics.COSINE,
    "hamming": metrics.HAMMING,
    "mahalanobis": metrics.EUCLIDEAN,  # between whitened rows
}
_MINKOWSKI_SPECIAL_CASES = {1.0: metrics.MANHATTAN, 2.0: metrics.EUCLIDEAN}

PARAMS = (
    Param(
        "k",
        "integer",
        None,
        f"How many neighbours count, up to the number of rows. {DEFAULT_K} by default, or all rows if fewer.",
        minimum=1,
        search=(1, 3, 5, 7, 11, 15, 21, 31),
    ),
    Param(
        "weights",
        "choice",
        "uniform",
        "Whether neighbours count equally, or by 1/distance; exact matches then take all the weight.",
        choices=("uniform", "distance"),
        search=("uniform", "distance"),
    ),
    Param(
        "metric",
        "choice",
        "euclidean",
        "The distance. hamming counts the columns that differ; mahalanobis uses the pseudo-inverse of the "
        "training covariance; under cosine a row of zeros is at distance 1 from any row that is not.",
        choices=tuple(METRICS),
        search=("euclidean", "manhattan"),
    ),
    Param("p", "number", 2.0, "The Minkowski exponent.", minimum=1, requires={"metric": ("minkowski",)}),
    Param(
        "ties",
        "choice",
        "nearest",
        "Who wins a tied vote: the tied class with the nearest neighbour, or the one that sorts first.",
        choices=("nearest", "first-class"),
    ),
)


@dataclass(frozen=True)
class Knn(NeighborIndex):
    k: int
    by_distance: bool
    nearest_wins: bool
    metric_name: str
    y: np.ndarray  # (n,)
    n_classes: int  # 0 for regression
    row_weights: np.ndarray  # (n,), or empty
    mean: np.ndarray  # with `whitener`, empty unless the metric is mahalanobis
    whitener: np.ndarray

    @property
    def converged(self) -> bool:
        return True

    @property
    def cost_per_row(self) -> int:
        return self.search_cost + self.whitener.size + 50 * self.k

    def warnings(self) -> list[AnswerWarning]:
        return []

    def nearest(self, X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """(distances, positions) for one block of rows."""
        return self.search(_embed(X, self.metric_name, self.mean, self.whitener), k)

    def ballots(self, distances: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return votes.ballots(distances, positions, self.k, self.row_weights, self.by_distance)

    def predict(self, X: np.ndarray) -> Outputs:
        return _predict_together([self], X)[0]

    def neighbors(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(positions among the training rows, distances, targets), each (n, k), nearest first."""
        found = self.map_blocks(lambda rows: self.nearest(X[rows], self.k), len(X), self.k)
        distances, positions = map(np.concatenate, zip(*found, strict=True))
        return positions, distances, self.y[positions]

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        summary: dict[str, Any] = {
            "k": self.k,
            "weights": "distance" if self.by_distance else "uniform",
            "metric": self.metric_name,
            "rows": len(self.y),
            "columns": list(meanings.names),
        }
        if self.metric_name == "minkowski":
            summary["p"] = self.p
        if self.n_classes:
            counts = zip(meanings.classes, np.bincount(self.y).tolist(), strict=True)
            summary["ties"] = "nearest" if self.nearest_wins else "first-class"
            summary["class_rows"] = [{"class": label, "rows": count} for label, count in counts]
        return summary

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """Each row's neighbours. Their weights sum to 1, and by class to its probability."""
        positions, distances, targets = self.neighbors(X)
        weights = self.ballots(distances, positions)
        weights /= weights.sum(axis=1, keepdims=True)
        labels = np.array(meanings.classes, dtype=object)[targets] if self.n_classes else targets
        tables = (table.tolist() for table in (meanings.row_numbers[positions], distances, labels, weights))
        return [
            {
                "neighbors": [
                    {"row": row, "distance": distance, "label": label, "weight": weight}
                    for row, distance, label, weight in zip(*lines, strict=True)
                ]
            }
            for lines in zip(*tables, strict=True)
        ]


def _embed(X: np.ndarray, metric: str, mean: np.ndarray, whitener: np.ndarray) -> np.ndarray:
    """The points between which the search measures."""
    if metric == "mahalanobis":
        whitened = affine(X - mean, whitener, np.zeros(len(whitener)))
        # The search needs finite points, even after overflow.
        return np.fmax(np.fmin(whitened, 1e300), -1e300)
    X = np.ascontiguousarray(X)
    return metrics.unit_rows(X) if metric == "cosine" else X


def _vote(models: Sequence[Knn], distances: np.ndarray, positions: np.ndarray) -> Outputs:
    """Each model's answer from its first k of these neighbours. Every field has a first axis of models."""
    y, n_classes, row_weights = models[0].y, models[0].n_classes, models[0].row_weights
    if n_classes == 0:
        means = [votes.average(model.ballots(distances, positions), positions, y) for model in models]
        return Outputs(values=np.array(means))
    rules = np.array([(model.k, model.by_distance, model.nearest_wins) for model in models], np.int64)
    shares, winners = votes.elect(distances, positions, rules, row_weights, y, n_classes)
    return Outputs(probabilities=shares, labels=winners)


def _by_model(parts: Sequence[Outputs], order: np.ndarray | slice = slice(None)) -> list[Outputs]:
    """Joins the `_vote` of each block of rows, and takes the models apart."""
    _, shares, winners, means = (
        field[0] if len(field) == 1 or field[0] is None else np.concatenate(field, axis=1)
        for field in zip(*parts, strict=True)
    )
    if means is not None:
        return [Outputs(values=own[order]) for own in means]
    return [Outputs(None, shares[model][order], winners[model][order]) for model in range(len(shares))]


def check(params: Params, rows: int, regression: bool) -> None:
    if params["k"] is not None and params["k"] > rows:
        raise InvalidInput(
            f"k must be from 1 to the number of training rows, here {rows}; got {params['k']}. "
            "Under cross-validation a model trains on the rows outside its fold.",
            field="params.k",
        )
    if regression and params["ties"] != "nearest":
        raise InvalidInput("ties does not apply to regression, which has no vote.", field="params.ties")


def _voting(params: Params, rows: int, regression: bool) -> dict[str, Any]:
    """The fields of a model that do not bear on its search."""
    check(params, rows, regression)
    return {
        "k": params["k"] or min(DEFAULT_K, rows),
        "by_distance": params["weights"] == "distance",
        "nearest_wins": params["ties"] == "nearest",
    }


def fit(training: Training, params: Params) -> Knn:
    voting = _voting(params, len(training.y), training.n_classes == 0)
    name, p = params["metric"], params["p"] or 2.0
    metric = _MINKOWSKI_SPECIAL_CASES.get(p, metrics.MINKOWSKI) if name == "minkowski" else METRICS[name]
    mean, whitener = whitening(training.X) if name == "mahalanobis" else (np.empty(0), np.empty((0, 0)))
    return Knn(
        **index_fields(_embed(training.X, name, mean, whitener), metric, p),
        **voting,
        metric_name=name,
        y=training.y,
        n_classes=training.n_classes,
        row_weights=np.empty(0) if training.weights is None else training.weights,
        mean=mean,
        whitener=whitener,
    )


def _sharing_a_search(
    training: Training, candidates: Sequence[Params], rows: int
) -> Iterator[dict[int, Knn]]:
    """The candidates' models by position, in groups of one metric: one search serves a whole group."""
    groups: dict[tuple[str, float | None], list[int]] = {}
    for position, params in enumerate(candidates):
        groups.setdefault((params["metric"], params["p"]), []).append(position)
    for positions in groups.values():
        model = fit(training, candidates[positions[0]])
        yield {i: replace(model, **_voting(candidates[i], rows, training.n_classes == 0)) for i in positions}


def _predict_together(models: Sequence[Knn], X: np.ndarray) -> list[Outputs]:
    widest = max(models, key=lambda model: model.k)

    def answer(rows: slice) -> Outputs:
        return _vote(models, *widest.nearest(X[rows], widest.k))

    return _by_model(widest.map_blocks(answer, len(X), widest.k))


def sweep(training: Training, held_out: np.ndarray, candidates: Sequence[Params]) -> Iterator[Trial]:
    for group in _sharing_a_search(training, candidates, len(training.y)):
        for position, outputs in zip(group, _predict_together(list(group.values()), held_out), strict=True):
            yield Trial(position, outputs, converged=True)


def _left_to_rounding(
    model: Knn, outputs: Outputs, found: Found, stretched: Stretched, voters: np.ndarray
) -> np.ndarray:
    """Per left-out row, whether its answer hangs on a tie that a refit might round the other way."""
    unsure = stretched.order_in_doubt(found, np.full(len(found.own), model.k - 1), model.k, voters)
    if (shares := outputs.probabilities) is None:
        return unsure
    leaders = shares >= shares.max(axis=1, keepdims=True) - 1e-9
    drawn = leaders.sum(axis=1) > 1
    if model.by_distance or len(model.row_weights):
        return unsure | drawn
    first_leader = np.take_along_axis(leaders, model.y[found.rows], 1).argmax(axis=1)
    return unsure | (drawn & stretched.order_in_doubt(found, first_leader, 0, voters))


def _leave_out_together(models: Sequence[Knn], X: np.ndarray, rescale: np.ndarray | None) -> LeftOut:
    widest = max(models, key=lambda model: model.k)
    points = _embed(X, widest.metric_name, widest.mean, widest.whitener)
    stretched = None if rescale is None else Stretched(widest, points, rescale)
    voters = widest.y + 1j * widest.row_weights if len(widest.row_weights) else widest.y  # compared as pairs
    refit = np.zeros(len(X), bool)

    def answer(found: Found) -> tuple[np.ndarray, Outputs]:
        outputs = _vote(models, found.distances, found.rows)
        if stretched:
            for model, output in zip(models, _by_model([outputs]), strict=True):
                refit[found.own] |= _left_to_rounding(model, output, found, stretched, voters)
        return found.own, outputs

    def answer_block(rows: slice) -> list[tuple[np.ndarray, Outputs]]:
        own = np.arange(rows.start, rows.stop)
        if stretched:
            return [answer(found) for found in stretched.nearest_others(own, widest.k)]
        return [answer(nearest_others(widest, points, own, widest.k))]

    owns, answers = zip(*chain(*widest.map_blocks(answer_block, len(X), 2 * widest.k)), strict=True)
    order = np.argsort(np.concatenate(owns))
    return LeftOut(_by_model(answers, order), refit)


def leave_one_out(
    training: Training, rescale: np.ndarray | None, candidates: Sequence[Params]
) -> LeftOut | None:
    """One search among the other rows. A row's own scaling of the columns only stretches its distances."""
    names = {params["metric"] for params in candidates}
    # Leaving a row out changes the covariance, and a shift changes the angles.
    if "mahalanobis" in names or ("cosine" in names and rescale is not None):
        return None
    outputs: dict[int, Outputs] = {}
    refit = np.zeros(len(training.y), bool)
    for group in _sharing_a_search(training, candidates, len(training.y) - 1):
        models = list(group.values())
        # Scaling leaves equal values equal, and a column that turns constant differs from all rows alike.
        stretch = None if models[0].metric_name == "hamming" else rescale
        answers, unsure = _leave_out_together(models, training.X, stretch)
        outputs.update(zip(group, answers, strict=True))
        refit |= unsure
    return LeftOut([outputs[position] for position in range(len(candidates))], refit)


ALGORITHM = Algorithm(
    name="knn",
    summary="The vote, or the mean, of the k nearest training rows.",
    params=PARAMS,
    fit=fit,
    model_type=Knn,
    signed=False,
    probabilistic=True,
    regression=True,
    explains_by_rows=True,
    encoding=lambda params: "codes" if params["metric"] == "hamming" else "one-hot",
    sweep=sweep,
    leave_one_out=leave_one_out,
    check=check,
)
