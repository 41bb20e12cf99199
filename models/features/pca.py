"""Principal components of the encoded columns."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from models.errors import InvalidInput
from models.numerics.affine import affine
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.floats import EPSILON
from models.numerics.runtime.threads import blocks, parallel_map

_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Projection:
    centre: np.ndarray  # (d,)
    components: np.ndarray  # (k, d) unit rows, each with its largest entry positive; zero past the rank
    explained: np.ndarray  # (k,) each one's share of the total variance

    @classmethod
    def fit(cls, X: np.ndarray, count: int) -> "Projection":
        rows, width = X.shape
        if count > min(rows, width):
            raise InvalidInput(
                f"pca must be at most {min(rows, width)}, as there are {width} encoded columns and {rows} "
                f"training rows; got {count}.",
                field="pca",
            )
        centre = np.where(np.ptp(X, axis=0) > 0, X.mean(axis=0), X[0])
        scatter = _scatter(X, centre) if rows >= width else (wide := X - centre) @ wide.T
        size, total = len(scatter), np.trace(scatter)
        variances, vectors = scipy.linalg.eigh(scatter, subset_by_index=(size - count, size - 1))
        variances, vectors = variances[::-1], vectors.T[::-1]
        # Past the rank, a direction is rounding noise, which a scale-free classifier would go on to fit.
        real = variances > variances[0] * size * EPSILON
        components = np.zeros((count, width))
        components[real] = vectors[real] if rows >= width else vectors[real] @ wide
        components[real] /= np.linalg.norm(components[real], axis=1, keepdims=True)
        largest = np.abs(components).argmax(axis=1)
        components *= np.sign(components[np.arange(count), largest])[:, None]
        return cls(centre, components, np.where(real, variances, 0.0) / (total or 1.0))

    @property
    def names(self) -> list[str]:
        return [f"pc{index + 1}" for index in range(len(self.components))]

    def apply(self, X: np.ndarray) -> np.ndarray:
        origin = np.zeros(len(self.components))

        def project(rows: slice) -> np.ndarray:
            return affine(X[rows] - self.centre, self.components, origin)

        if len(X) <= _BLOCK_ROWS:
            return project(slice(None))
        return np.concatenate(parallel_map(project, blocks(len(X), _BLOCK_ROWS)))


def _scatter(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    scatter = np.zeros((X.shape[1], X.shape[1]))
    for rows in blocks(len(X), _BLOCK_ROWS):
        check_deadline()
        centred = X[rows] - centre
        scatter += centred.T @ centred
    return scatter
