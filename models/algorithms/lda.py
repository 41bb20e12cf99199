"""Linear discriminant analysis (Fisher, 1936): Gaussian classes that share one covariance.

Fisher's axes maximise the variance between classes over that within them. Scaled so that the latter is 1,
they give a row the coordinates z, and class c, with mean m and prior p, the score z.m - |m|^2/2 + log p.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, LeftOut, Outputs, Training, Trial
from models.algorithms.shared.hyperplanes import Hyperplanes, softmax
from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning, InvalidInput, suggest
from models.numerics.affine import affine
from models.numerics.lda.discriminant import ledoit_wolf, sphering_basis, toward_sphere
from models.numerics.lda.downdate import left_out_closeness
from models.numerics.lda.scatter import Scatter
from models.numerics.lda.spectra import principal_axes

_WIDEST_SCATTER_KEPT = 100  # columns
_MOST_PCA_AXES = 10
_MOST_WEIGHTS_SHOWN = 200_000

PARAMS = (
    Param(
        "priors",
        "shares",
        "proportional",
        "Each class's probability before a row is seen: its share of the rows, the same for all, a list in "
        "the order of the classes, or a map from label to share. Shares are scaled to sum to 1.",
        choices=("proportional", "uniform"),
    ),
    Param(
        "shrinkage",
        "number",
        0.0,
        "How far the covariance moves toward its mean variance times the identity. 'auto' moves it toward "
        "its own diagonal, by the Ledoit-Wolf amount. It helps when rows are few for the columns.",
        minimum=0,
        maximum=1,
        choices=("auto",),
        search=(0.0, "auto", 0.01, 0.1, 0.5),
    ),
)


@dataclass(frozen=True)
class GaussianRule:
    """The decision rule. Rows are measured from `centre`, so that a huge offset costs a score no digits."""

    centre: np.ndarray  # (d,) the mean row
    weights: np.ndarray  # as in Hyperplanes
    intercepts: np.ndarray
    priors: np.ndarray  # (classes,)
    axes: np.ndarray  # (axes, d), the best first
    explained: np.ndarray  # (axes,) shares of the variance between classes
    shrinkage: float
    floored: bool

    @property
    def planes(self) -> Hyperplanes:
        return Hyperplanes(self.weights, self.intercepts - self.weights @ self.centre)

    @cached_property
    def planes_about_centre(self) -> Hyperplanes:
        """The same hyperplanes, for a row's difference from `centre`."""
        return Hyperplanes(self.weights, self.intercepts)

    def predict(self, X: np.ndarray) -> Outputs:
        return _outputs(self.planes_about_centre.scores(X - self.centre))


@dataclass(frozen=True)
class Lda(GaussianRule):
    """The rule, with what only `inspect` needs."""

    means: np.ndarray  # (classes, d), from the centre
    pca_axes: np.ndarray  # (axes, d)
    pca_explained: np.ndarray
    scatter_unit: np.ndarray  # (d,) the scatters' units; all three are empty for many columns
    within_scatter: np.ndarray
    between_scatter: np.ndarray

    converged = True

    @property
    def cost_per_row(self) -> int:
        return self.weights.size

    def warnings(self) -> list[AnswerWarning]:
        if not self.floored:
            return []
        message = (
            "Some combination of the columns does not vary inside the classes, so it alone decides and the "
            "probabilities are extreme. If that comes of having few rows for the columns, set shrinkage."
        )
        return [AnswerWarning("no_spread_within_classes", message)]

    def distances(self, X: np.ndarray) -> np.ndarray:
        return self.planes_about_centre.distances(X - self.centre)

    def deciding_weights(self, X: np.ndarray) -> np.ndarray:
        return self.planes_about_centre.deciding_weights(X - self.centre)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return affine(X - self.centre, self.axes, np.zeros(len(self.axes)))

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        return self.planes_about_centre.explain(X, meanings, origin=self.centre)

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        names = meanings.unprojected.names
        shown = max(2, _MOST_WEIGHTS_SHOWN // len(names))

        def by_name(rows: np.ndarray) -> list[dict[str, float]]:
            return [dict(zip(names, row, strict=True)) for row in rows.tolist()]

        def own_weights(axes: np.ndarray) -> list[dict[str, float]]:
            return by_name(meanings.own_units(axes, np.zeros(len(axes)))[0])

        means = by_name(_own_values(self.centre + self.means, meanings))
        coordinates = (self.means @ self.axes[:shown].T).tolist()
        classes = zip(meanings.classes, self.priors.tolist(), means, coordinates, strict=True)
        return {
            **self.planes.describe(meanings),
            "class_means": [
                {"class": label, "prior": prior, "means": mean, "coordinates": place}
                for label, prior, mean, place in classes
            ],
            "centre": by_name(_own_values(self.centre[None], meanings))[0],
            "axes": own_weights(self.axes[:shown]),
            "axes_left_out": len(self.axes[shown:]),
            "explained": self.explained.tolist(),
            "pca_axes": own_weights(self.pca_axes),
            "pca_explained": self.pca_explained.tolist(),
            "shrinkage": self.shrinkage,
            "scatter": self._describe_scatter(meanings),
        }

    def _describe_scatter(self, meanings: ColumnMeanings) -> dict[str, Any]:
        if len(self.scatter_unit) == 0:
            return {"left_out": f"The scatter is kept for up to {_WIDEST_SCATTER_KEPT} columns."}
        unit = self.scatter_unit * meanings.scale
        return {
            "columns": list(meanings.names),
            "within": (self.within_scatter * unit * unit[:, None]).tolist(),
            "between": (self.between_scatter * unit * unit[:, None]).tolist(),
        }


def _own_values(rows: np.ndarray, meanings: ColumnMeanings) -> np.ndarray:
    """Convert encoded rows to values of the table's columns."""
    if meanings.base is not None:
        return _own_values(rows @ meanings.components + meanings.centre, meanings.base)
    return rows * meanings.scale + meanings.offset


def _outputs(scores: np.ndarray) -> Outputs:
    return Outputs(scores=scores, probabilities=softmax(scores))


def _stated_priors(training: Training, stated: Any) -> np.ndarray | None:
    """Return the prior of each class of `training`, or None if priors follow the rows."""
    if stated == "proportional":
        return None
    if stated == "uniform":
        return np.full(training.n_classes, 1 / training.n_classes)
    names = training.class_names
    if isinstance(stated, Mapping):
        for name in stated.keys() - set(names):
            raise InvalidInput(
                f"priors names {name!r:.80}, which is not a class.{suggest(name, names)}",
                field="params.priors",
            )
        stated = [stated[name] for name in names if name in stated]
    if len(stated) != len(names):
        raise InvalidInput(
            f"priors must give a share for each of the {len(names)} classes; got {len(stated)}.",
            field="params.priors",
        )
    shares = np.array(stated, np.float64)[list(training.class_positions)]
    shares = np.maximum(shares / shares.max(), 1e-300)
    return shares / shares.sum()


def _row_count(rows: int, total_weight: Any) -> Any:
    """Count a weight as that many rows, though never fewer rows in all than there are."""
    return np.maximum(rows, total_weight)


def _unbiased(count: Any, n_classes: int) -> Any:
    """Return the factor by which dividing by n - classes, rather than by n, shrinks a squared distance."""
    return np.maximum(count - n_classes, 1) / count


def _counted_rows(training: Training) -> float:
    return _row_count(len(training.y), training.weights_or_ones().sum())


def _signed(axes: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Flip each axis (a column) so that its most influential entry is positive."""
    weightiest = np.abs(axes * deviations[:, None]).argmax(axis=0)
    return axes * np.sign(axes[weightiest, np.arange(axes.shape[1])])


def _fit_rule(training: Training, scatter: Scatter, params: Params) -> GaussianRule:
    stated = _stated_priors(training, params["priors"])
    priors = scatter.shares if stated is None else stated
    basis = axes = np.empty((0, 0))
    amount, floored, explained = 0.0, False, np.empty(0)
    if len(scatter.live):
        auto = params["shrinkage"] == "auto"
        shrinkage = ledoit_wolf(scatter) if auto else toward_sphere(scatter, params["shrinkage"])
        basis, floored = sphering_basis(scatter, shrinkage)
        basis *= np.sqrt(_unbiased(_counted_rows(training), training.n_classes))
        amount = shrinkage.amount
        axes, explained = _ranked_axes(scatter, basis, priors)

    means = scatter.means @ basis
    if training.n_classes == 2:
        directions = means[1:] - means[:1]
        intercepts = np.log(priors[1] / priors[0]) - directions @ means.mean(axis=0)
    else:
        directions = means
        intercepts = np.log(priors) - (means**2).sum(axis=1) / 2
    weights = scatter.in_columns(basis @ directions.T)
    return GaussianRule(
        scatter.centre, weights, intercepts, priors, scatter.in_columns(axes), explained, amount, floored
    )


def _ranked_axes(scatter: Scatter, basis: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the principal axes of the class means in the whitened space, and their shares of variance."""
    means = scatter.means @ basis
    _, spreads, turn = np.linalg.svd((means - priors @ means) * np.sqrt(priors)[:, None], full_matrices=False)
    real = spreads > 1e-12 * spreads.max(initial=1.0)
    variances = spreads[real] ** 2
    return _signed(basis @ turn[real].T, np.sqrt(scatter.variances)), variances / variances.sum()


def _pca(scatter: Scatter, count: int) -> tuple[np.ndarray, np.ndarray]:
    if len(scatter.live) == 0:
        return np.empty((0, len(scatter.centre))), np.empty(0)
    relative = scatter.unit / scatter.unit.max()
    variances, axes = principal_axes(scatter, relative, count)
    axes = _signed(axes, np.ones(len(axes))) * scatter.unit[:, None]
    return scatter.in_columns(axes), variances / (scatter.variances @ relative**2)


def _scatter_of(training: Training) -> Scatter:
    return Scatter(training.X, training.y, training.n_classes, training.weights)


def fit(training: Training, params: Params) -> Lda:
    scatter = _scatter_of(training)
    rule = _fit_rule(training, scatter, params)
    width, live = training.X.shape[1], scatter.live
    means = np.zeros((training.n_classes, width))
    means[:, live] = scatter.means * scatter.unit
    kept = width if width <= _WIDEST_SCATTER_KEPT else 0
    unit, within, between = np.zeros(kept), np.zeros((kept, kept)), np.zeros((kept, kept))
    if kept:
        unit[live] = scatter.unit
        within[np.ix_(live, live)] = scatter.within * _counted_rows(training)
        between[np.ix_(live, live)] = scatter.between_root.T @ scatter.between_root * _counted_rows(training)
    pca_axes, pca_explained = _pca(scatter, min(max(2, len(rule.axes)), _MOST_PCA_AXES))
    return Lda(
        **vars(rule),
        means=means,
        pca_axes=pca_axes,
        pca_explained=pca_explained,
        scatter_unit=unit,
        within_scatter=within,
        between_scatter=between,
    )


def sweep(training: Training, held_out: np.ndarray, candidates: Sequence[Params]) -> Iterator[Trial]:
    scatter = _scatter_of(training)
    for position, params in enumerate(candidates):
        yield Trial(position, _fit_rule(training, scatter, params).predict(held_out), converged=True)


def leave_one_out(
    training: Training, rescale: np.ndarray | None, candidates: Sequence[Params]
) -> LeftOut | None:
    """Down-date the scatter for each row. Without shrinkage no scale matters, so `rescale` is unused."""
    if any(params["shrinkage"] != 0 for params in candidates):
        return None
    scatter = _scatter_of(training)
    if (found := left_out_closeness(scatter)) is None:
        return None
    closeness, refit = found
    rows = len(training.y)
    weights = training.weights_or_ones()
    closeness *= _unbiased(_row_count(rows - 1, weights.sum() - weights), training.n_classes)[:, None] / 2
    shares = np.tile(scatter.shares, (rows, 1))
    shares[np.arange(rows), training.y] -= np.where(refit, 0.0, scatter.weights)
    shares /= shares.sum(axis=1, keepdims=True)
    outputs = []
    for params in candidates:
        stated = _stated_priors(training, params["priors"])
        scores = closeness + np.log(shares if stated is None else stated)
        runner_up, best = np.partition(scores, -2, axis=1)[:, -2:].T
        refit |= best - runner_up < 1e-7 * (1 + np.abs(best))  # only rounding can settle a tie
        outputs.append(_outputs(scores[:, 1] - scores[:, 0] if training.n_classes == 2 else scores))
    return LeftOut(outputs, refit)


ALGORITHM = Algorithm(
    name="lda",
    summary="Linear discriminant analysis: Gaussian classes with one covariance, and Fisher's axes.",
    params=PARAMS,
    fit=fit,
    model_type=Lda,
    signed=True,
    probabilistic=True,
    default_scale="none",
    sweep=sweep,
    leave_one_out=leave_one_out,
)
