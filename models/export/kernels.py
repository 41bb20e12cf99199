"""Kernel machines: one for each pair of classes, and the vote among them."""

import numpy as np
from scipy.sparse import csr_array

from models.algorithms.shared.capabilities import HasKernelMachines
from models.export.graph import DOUBLE, Tensor, side_by_side
from models.export.rows import Rows, affine, sum_over_columns
from models.numerics.svm.pairs import pairs_of


def pair_scores(rows: Rows, model: HasKernelMachines) -> Tensor:
    """Return (n, pairs), laid out as `numerics.svm.pairs` says."""
    if model.weights.size:
        return affine(rows, model.weights, model.intercepts)
    values, classes = _kernel_values(rows, model), len(model.starts) - 1
    by_class = side_by_side(
        [
            values.take(own).apply("Gemm", model.coefficients[:, own], transB=1)
            for own in map(np.arange, model.starts[:-1], model.starts[1:])
        ]
    )
    first, second = np.triu_indices(classes, 1)
    against, favouring = first * (classes - 1) + second - 1, second * (classes - 1) + first
    return by_class.take(against) + by_class.take(favouring) + model.intercepts


def vote(scores: Tensor, classes: int) -> tuple[Tensor, Tensor]:
    """Return each class's votes (n, classes), and the same moved by under 1/3 by the class's leads."""
    pairs, signs = map(np.array, zip(*(pairs_of(own, classes) for own in range(classes)), strict=True))
    contests = scores.take(pairs)
    votes = (contests >= 0).equals(signs > 0).cast(DOUBLE).sum(2, keepdims=False)
    leads = (contests * signs).sum(2, keepdims=False)
    return votes, votes + leads / ((leads.apply("Abs") + 1) * 3)


def _kernel_values(rows: Rows, model: HasKernelMachines) -> Tensor:
    """Return (n, support vectors). Distances come from differences, which lose no digits to large numbers."""
    if model.sparse_vectors:
        vectors = model.sparse_vectors.rows
        dense = vectors[:, : rows.width].toarray()
    else:
        dense = np.concatenate(model.panels[:, : rows.width], axis=1).T[: model.starts[-1]]
    total = sum_over_columns(rows, dense, Tensor.__mul__ if model.degree else _squared_gap)
    for place, columns in rows.one_hot:
        places = _places(vectors[:, columns.start : columns.stop])
        has_one = (place >= np.array(0)).cast(DOUBLE)
        shared = place.equals(places).cast(DOUBLE) * has_one
        total += shared if model.degree else has_one + (places >= 0).astype(np.float64) - shared * 2
    if model.degree:
        return (total * model.gamma + model.coef0) ** model.degree
    return (total * -model.gamma).apply("Exp")


def _squared_gap(x: Tensor, z: Tensor) -> Tensor:
    gap = x - z
    return gap * gap


def _places(one_hot: csr_array) -> np.ndarray:
    """Return the column of each row's 1, or -1 if it has none."""
    return (one_hot @ np.arange(1, one_hot.shape[1] + 1)).astype(np.int64) - 1
