"""Class means and within-class scatter, summed by blocks, exact in spite of huge offsets or tiny scales."""

from functools import cached_property

import numpy as np

from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.floats import EPSILON
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INT32S
from models.numerics.runtime.threads import blocks, parallel_map

_LEAST_SPREAD = 1e-250  # the weight of a column that varies less could overflow
_CACHED_CELLS = 1 << 16
_TASK_CELLS = 1 << 19


@typed_kernel((FLOAT_MATRIX, INT32S, FLOATS, FLOAT_MATRIX))
def _sums(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, anchors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's weighted sum of gaps from its anchor, and each column's sum of their sizes."""
    sums, sizes = np.zeros(anchors.shape), np.zeros(X.shape[1])
    for row in range(len(X)):
        label, weight = y[row], weights[row]
        for j in range(X.shape[1]):
            gap = X[row, j] - anchors[label, j]
            sums[label, j] += weight * gap
            sizes[j] += abs(gap)
    return sums, sizes


@typed_kernel((FLOAT_MATRIX, INT32S, FLOATS, FLOAT_MATRIX, FLOAT_MATRIX, FLOATS))
def _residuals(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    anchors: np.ndarray,
    shifts: np.ndarray,
    per_unit: np.ndarray,
) -> np.ndarray:
    result = np.empty(X.shape)
    for row in range(len(X)):
        label, root = y[row], np.sqrt(weights[row])
        for j in range(X.shape[1]):
            result[row, j] = (X[row, j] - anchors[label, j] - shifts[label, j]) * per_unit[j] * root
    return result


class Scatter:
    """The second moments of labelled rows.

    Only `live` columns, those that vary by more than rounding, take part. Each is measured from `centre` in
    its `unit`, a power of two near its spread. Row weights are scaled to sum to 1, so a scatter is a
    covariance that divides by n.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None) -> None:
        n, width = X.shape
        self._X, self.y = X, y
        weights = np.ones(n) if weights is None else weights
        # Scaling by a power of two keeps sums of whole numbers exact.
        self._weights = np.ldexp(weights, 1 - np.frexp(weights.max())[1])
        class_weights = np.bincount(y, self._weights, n_classes)
        self.weights = self._weights / class_weights.sum()  # (n,)
        self.shares = class_weights / class_weights.sum()  # (classes,)
        # Chunks are long enough to repay a thread, and for their partial sums to stay small beside X.
        self._chunks = blocks(n, max(8192, _TASK_CELLS // width, 8 * width, 8 * n_classes))

        # Gaps from a row of the same class are exactly 0 where the class has no spread.
        members = np.empty(n_classes, np.intp)
        members[y] = np.arange(n)
        self._anchors = X[members]
        parts = parallel_map(lambda c: _sums(X[c], y[c], self._weights[c], self._anchors), self._chunks)
        self._shifts = np.sum([sums for sums, _ in parts], axis=0) / class_weights[:, None]
        origin = self._anchors[0]
        self.centre = origin + self.shares @ (self._anchors - origin + self._shifts)  # (d,)
        means = self._anchors - self.centre + self._shifts

        spread = np.sum([sizes for _, sizes in parts], axis=0) / n + np.abs(means).max(axis=0)
        self.live = np.flatnonzero(spread > np.maximum(2 * EPSILON * np.abs(self.centre), _LEAST_SPREAD))
        self._units = np.ones(width)
        self._units[self.live] = np.ldexp(1.0, np.frexp(spread[self.live])[1])
        self.unit = self._units[self.live]  # (live,)
        self.means = means[:, self.live] / self.unit  # (classes, live)
        # Rounding leaves the centre a little off the mean, which must not pass for variance.
        self.between_root = (self.means - self.shares @ self.means) * np.sqrt(self.shares)[:, None]

    @property
    def is_wide(self) -> bool:
        """Whether products of rows make a smaller matrix than products of columns."""
        return len(self.y) + len(self.shares) < len(self.live)

    def residuals(self, rows: slice) -> np.ndarray:
        """Return these rows of R, the weighted gaps from the class means: the within-class scatter is R'R."""
        X, y, weights = self._X[rows], self.y[rows], self.weights[rows]
        gaps = _residuals(X, y, weights, self._anchors, self._shifts, 1 / self._units)
        return gaps if len(self.live) == X.shape[1] else gaps.take(self.live, axis=1)

    @cached_property
    def within_root(self) -> np.ndarray:
        """The weighted gap of every row from its class's mean."""
        return self.residuals(slice(None))

    @cached_property
    def within(self) -> np.ndarray:
        """The within-class scatter, (live, live). Adding between_root' between_root gives the total."""
        width = len(self.live)
        size = max(512, _CACHED_CELLS // self._X.shape[1], width // 2)

        def of_chunk(chunk: slice) -> np.ndarray:
            total = np.zeros((width, width))
            for block in blocks(chunk.stop - chunk.start, size):
                check_deadline()
                gaps = self.residuals(slice(chunk.start + block.start, chunk.start + block.stop))
                total += gaps.T @ gaps
            return total

        total, *others = parallel_map(of_chunk, self._chunks)
        for other in others:
            total += other
        return total

    @cached_property
    def within_variances(self) -> np.ndarray:
        if self.is_wide:
            return np.einsum("ij,ij->j", self.within_root, self.within_root)
        return self.within.diagonal()

    @cached_property
    def variances(self) -> np.ndarray:
        return self.within_variances + (self.between_root**2).sum(axis=0)

    @property
    def noise(self) -> np.ndarray:
        """Per column, the share of its variance that rounding, of the values or of the sums, may explain."""
        of_values = (EPSILON * self.centre[self.live] / self.unit) ** 2 / self.variances
        return np.minimum(2e-13 + 8 * EPSILON * len(self.live) + 4 * of_values, 0.25)

    def within_along(self, directions: np.ndarray) -> np.ndarray:
        """Return the within-class scatter along some (live, m) directions."""
        if self.is_wide:
            projected = self.within_root @ directions
            return projected.T @ projected
        return directions.T @ self.within @ directions

    def total(self, per_unit: np.ndarray) -> np.ndarray:
        """Return the total scatter, had each column been multiplied by `per_unit`."""
        total = self.between_root.T @ self.between_root
        total += self.within
        total *= per_unit
        total *= per_unit[:, None]
        return total

    def total_root(self, per_unit: np.ndarray) -> np.ndarray:
        """Return the F of (n + classes) rows for which `total` is F'F."""
        root = np.vstack([self.within_root, self.between_root])
        root *= per_unit
        return root

    def in_columns(self, directions: np.ndarray) -> np.ndarray:
        """Convert (live, m) directions to (m, d) weights of the caller's columns."""
        weights = np.zeros((directions.shape[1], len(self.centre)))
        weights[:, self.live] = directions.T / self.unit
        return weights
