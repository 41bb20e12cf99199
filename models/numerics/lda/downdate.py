"""Each row's Mahalanobis distances to the class means, were the row left out of the means and the scatter.

Take coordinates in which the scatter within classes is I. Without a row of weight w, whose class weighs V
and whose gap from its class mean is e, that scatter is I - a ee' with a = wV/(V - w). By Sherman and
Morrison a gap u then has the squared length |u|^2 + a (u.e)^2 / (1 - a|e|^2).
"""

import numpy as np

from models.numerics.lda.scatter import Scatter
from models.numerics.lda.spectra import correlation_axes
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, parallel_map

# Below this share of variance, rounding or the floor on it may set a refit apart from the formula.
_LEAST_VARIANCE = 1e-7


def left_out_closeness(scatter: Scatter) -> tuple[np.ndarray, np.ndarray] | None:
    """Return closeness (n, classes) and unsure (n,), or None if the scatter is too near singular.

    Closeness is the squared distance to the overall mean less that to the class's, by a covariance that
    divides by the weight that is left. An unsure row is all of its class, or of some direction's spread.
    """
    if scatter.is_wide or len(scatter.live) == 0:
        return None
    totals, axes = correlation_axes(scatter)
    basis = axes / np.sqrt(scatter.variances)[:, None] / np.sqrt(totals)
    shares, turn = np.linalg.eigh(scatter.within_along(basis))
    least = totals[-1] * shares[0]
    if least < max(_LEAST_VARIANCE, 100 * scatter.noise.max()):
        return None
    basis = basis @ turn / np.sqrt(shares)
    means = (scatter.means - scatter.shares @ scatter.means) @ basis
    mean_products = means @ means.T

    def of_block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        check_deadline()
        y, weight = scatter.y[rows], scatter.weights[rows]
        own = np.arange(len(y)), y
        gaps = scatter.residuals(rows) @ basis / np.sqrt(weight)[:, None]
        lengths, along_means = np.einsum("ij,ij->i", gaps, gaps), gaps @ means.T
        kept = 1 - weight / scatter.shares[y]  # the share of its class that a row leaves behind
        unsure = kept < 1e-6
        kept[unsure] = 1.0
        spread_left = 1 - weight / kept * lengths
        unsure |= spread_left * least < _LEAST_VARIANCE / 100
        gain = weight / kept / np.where(unsure, 1.0, spread_left)

        # u = e + (own mean - other mean), for each class's mean and then for the overall mean, which is 0.
        along_own, own_squares = along_means[own], mean_products[y, y]
        squares = (lengths + 2 * along_own + own_squares)[:, None]
        along_gap = (lengths + along_own)[:, None]
        to_centre = (squares + gain[:, None] * along_gap**2) / (1 - weight)[:, None] ** 2
        squares = squares - 2 * (along_means + mean_products[y]) + mean_products.diagonal()
        to_means = squares + gain[:, None] * (along_gap - along_means) ** 2
        to_means[own] = (lengths + gain * lengths**2) / kept**2  # its own mean moves away from the row
        return (to_centre - to_means) * (1 - weight)[:, None], unsure

    closeness, unsure = zip(*parallel_map(of_block, blocks(len(scatter.y), 2048)), strict=True)
    return np.concatenate(closeness), np.concatenate(unsure)
