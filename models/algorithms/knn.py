"""k nearest neighbours: a row gets the vote, or the mean, of the k training rows closest to it.

The search is exact, and of equally distant rows the earlier one wins. A sparse row with no stored cell, such
as a text with no known term, resembles no row more than another, and gets the answer of all rows together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from models.algorithms.shared.contract import Algorithm, LeftOut, Outputs, Training, Trial, families
from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix, non_zeros_of_row
from models.errors import AnswerWarning, InvalidInput
from models.numerics.affine import affine
from models.numerics.knn import distances as metrics
from models.numerics.knn import sparse, votes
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

    converged = True

    @property
    def cost_per_row(self) -> int:
        return self.search_cost + self.whitener.size + 50 * self.k

    def warnings(self) -> list[AnswerWarning]:
        return []

    def points_of(self, X: Matrix) -> Any:
        """Return these rows as the points that `search` takes."""
        return _embed(X, self.metric_name, self.mean, self.whitener)

    def ballots(self, distances: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return votes.ballots(distances, positions, self.k, self.row_weights, self.by_distance)

    def predict(self, X: Matrix) -> Outputs:
        return _predict_together([self], X)[0]

    @cached_property
    def prior(self) -> np.ndarray:
        """Each class's share of the rows or, for regression, their mean target."""
        weights = self.row_weights if len(self.row_weights) else None
        if self.n_classes == 0:
            return np.average(self.y, weights=weights)
        totals = np.bincount(self.y, weights, self.n_classes)
        return totals / totals.sum()

    def neighbors(self, X: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the positions among the training rows, distances and targets, each (n, k), nearest first."""
        found = self.map_blocks(lambda rows: self.search(self.points_of(X[rows]), self.k), X.shape[0], self.k)
        distances, positions = map(np.concatenate, zip(*found, strict=True))
        return positions, distances, self.y[positions]

    def describe_neighbors(self, X: Matrix, meanings: ColumnMeanings) -> list[list[dict[str, Any]]]:
        """List each row's neighbours as JSON values, nearest first."""
        positions, distances, _ = self.neighbors(X)
        return self._listed(X, meanings, positions, distance=distances)

    def _listed(
        self, X: Matrix, meanings: ColumnMeanings, positions: np.ndarray, **figures: np.ndarray
    ) -> list[list[dict[str, Any]]]:
        """Return an object for each neighbour, with its row number, its label and these (n, k) figures."""
        targets = self.y[positions]
        labels = np.array(meanings.classes, dtype=object)[targets] if self.n_classes else targets
        tables = {"row": meanings.row_numbers[positions], "label": labels, **figures}
        by_row = zip(_is_blank(X), *(table.tolist() for table in tables.values()), strict=True)
        return [
            [] if is_blank else [dict(zip(tables, each, strict=True)) for each in zip(*lines, strict=True)]
            for is_blank, *lines in by_row
        ]

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        summary: dict[str, Any] = {
            "k": self.k,
            "weights": "distance" if self.by_distance else "uniform",
            "metric": self.metric_name,
            "rows": len(self.y),
            "columns": [meanings.names[column] for column in np.flatnonzero(~meanings.is_term).tolist()],
        }
        if meanings.has_terms:
            summary["term_count"] = int(meanings.is_term.sum())
        if self.metric_name == "minkowski":
            summary["p"] = self.p
        if self.n_classes:
            counts = zip(meanings.classes, np.bincount(self.y).tolist(), strict=True)
            summary["ties"] = "nearest" if self.nearest_wins else "first-class"
            summary["class_rows"] = [{"class": label, "rows": count} for label, count in counts]
        return summary

    def explain(self, X: Matrix, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """List each row's neighbours. Their weights sum to 1, and by class to its probability.

        A term of a text counts by its value in the row times its weighted mean value in the neighbours.
        """
        positions, distances, _ = self.neighbors(X)
        weights = self.ballots(distances, positions)
        weights /= weights.sum(axis=1, keepdims=True)
        listed = self._listed(X, meanings, positions, distance=distances, weight=weights)
        explanations: list[dict[str, Any]] = [{"neighbors": neighbors} for neighbors in listed]
        if self.sparse and meanings.has_terms:
            starts = np.arange(0, weights.size + 1, self.k)
            points = self.sparse.index.rows
            voters = csr_array((weights.ravel(), positions.ravel(), starts), shape=(len(listed), len(self.y)))
            shared = (voters @ points).multiply(self.points_of(X)).tocsr()
            for row, explanation in enumerate(explanations):
                explanation["terms"] = meanings.strongest_terms(*non_zeros_of_row(shared, row), "weight")
        return explanations


def _is_blank(X: Matrix) -> np.ndarray:
    """Return whether each row is a sparse one with no stored cell."""
    return np.zeros(len(X), bool) if isinstance(X, np.ndarray) else np.diff(X.indptr) == 0


def _embed(X: Matrix, metric: str, mean: np.ndarray, whitener: np.ndarray) -> Matrix:
    """Return the points between which the search measures."""
    if not isinstance(X, np.ndarray):
        return sparse.unit_rows(X) if metric == "cosine" else X
    if metric == "mahalanobis":
        whitened = affine(X - mean, whitener, np.zeros(len(whitener)))
        # The search needs finite points, even after overflow.
        return np.fmax(np.fmin(whitened, 1e300), -1e300)
    X = np.ascontiguousarray(X)
    return metrics.unit_rows(X) if metric == "cosine" else X


def _vote(models: Sequence[Knn], distances: np.ndarray, positions: np.ndarray) -> Outputs:
    """Answer for each model from its first k of these neighbours. Each field's first axis is the model."""
    y = models[0].y
    n_classes = models[0].n_classes
    row_weights = models[0].row_weights
    if n_classes == 0:
        means = [votes.average(model.ballots(distances, positions), positions, y) for model in models]
        return Outputs(values=np.array(means))
    rules = np.array([(model.k, model.by_distance, model.nearest_wins) for model in models], np.int64)
    shares, winners = votes.elect(distances, positions, rules, row_weights, y, n_classes)
    return Outputs(probabilities=shares, labels=winners)


def _by_model(parts: Sequence[Outputs], order: np.ndarray | slice = slice(None)) -> list[Outputs]:
    """Join the `_vote` of each block of rows, and return each model's outputs."""

    def joined(blocks: list[Any]) -> np.ndarray:
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=1)

    if parts[0].values is not None:
        return [Outputs(values=own[order]) for own in joined([part.values for part in parts])]
    shares = joined([part.probabilities for part in parts])
    winners = joined([part.labels for part in parts])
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
    """Return the fields of a model that do not bear on its search."""
    check(params, rows, regression)
    return {
        "k": params["k"] or min(DEFAULT_K, rows),
        "by_distance": params["weights"] == "distance",
        "nearest_wins": params["ties"] == "nearest",
    }


def _metric(params: Params) -> int:
    if params["metric"] == "minkowski":
        return _MINKOWSKI_SPECIAL_CASES.get(params["p"], metrics.MINKOWSKI)
    return METRICS[params["metric"]]


def fit(training: Training, params: Params) -> Knn:
    voting = _voting(params, len(training.y), training.n_classes == 0)
    name = params["metric"]
    p = params["p"] or 2.0
    mean, whitener = whitening(training.X) if name == "mahalanobis" else (np.empty(0), np.empty((0, 0)))
    return Knn(
        **index_fields(_embed(training.X, name, mean, whitener), _metric(params), p),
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
    """Yield the candidates' models by position, in groups that have one metric and so share a search."""
    for positions in families(candidates, itemgetter("metric", "p")):
        model = fit(training, candidates[positions[0]])
        yield {i: replace(model, **_voting(candidates[i], rows, training.n_classes == 0)) for i in positions}


def _predict_together(models: Sequence[Knn], X: Matrix) -> list[Outputs]:
    """Return the outputs of models that differ only in how they vote, from one search."""
    widest = max(models, key=lambda model: model.k)

    def answer(rows: slice) -> Outputs:
        block = X if rows == slice(0, X.shape[0]) else X[rows]  # slicing one sparse row costs a search
        return _vote(models, *widest.search(widest.points_of(block), widest.k))

    answers = _by_model(widest.map_blocks(answer, X.shape[0], widest.k))
    if widest.sparse and (blank := _is_blank(X)).any():
        for _, shares, labels, values in answers:
            if values is not None:
                values[blank] = widest.prior
            elif shares is not None and labels is not None:
                shares[blank] = widest.prior
                labels[blank] = widest.prior.argmax()
    return answers


def sweep(training: Training, held_out: Matrix, candidates: Sequence[Params]) -> Iterator[Trial]:
    for group in _sharing_a_search(training, candidates, len(training.y)):
        for position, outputs in zip(group, _predict_together(list(group.values()), held_out), strict=True):
            yield Trial(position, outputs, converged=True)


def _left_to_rounding(model: Knn, outputs: Outputs, found: Found, stretched: Stretched) -> np.ndarray:
    """Return whether each left-out row's answer hangs on a tie that a refit might round the other way."""
    last_voter = np.full(len(found.own), model.k - 1)
    unsure = stretched.order_in_doubt(found, last_voter, beyond=model.k)
    if (shares := outputs.probabilities) is None:
        return unsure
    leaders = shares >= shares.max(axis=1, keepdims=True) - 1e-9
    drawn = leaders.sum(axis=1) > 1
    if model.by_distance or len(model.row_weights):
        return unsure | drawn
    first_leader = np.take_along_axis(leaders, model.y[found.rows], 1).argmax(axis=1)
    return unsure | (drawn & stretched.order_in_doubt(found, first_leader, beyond=0))


def _leave_out_together(models: Sequence[Knn], X: Matrix, rescale: np.ndarray | None) -> LeftOut:
    widest = max(models, key=lambda model: model.k)
    points = widest.points_of(X)
    stretched = None if rescale is None else Stretched(widest, points, rescale, widest.y, widest.row_weights)
    refit = np.zeros(len(X), bool)

    def answer(found: Found) -> tuple[np.ndarray, Outputs]:
        outputs = _vote(models, found.distances, found.rows)
        if stretched:
            for model, output in zip(models, _by_model([outputs]), strict=True):
                refit[found.own] |= _left_to_rounding(model, output, found, stretched)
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
    """Answer each row by one search among the others. Rescaling without it only stretches its distances."""
    if not isinstance(training.X, np.ndarray):
        return None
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
    takes_sparse=lambda params: _metric(params) in sparse.METRICS,
    sweep=sweep,
    leave_one_out=leave_one_out,
    check=check,
)
