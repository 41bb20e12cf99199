"""What a fitted model may have beyond `contract.Model`.

The pipeline, the plots and the export test for these protocols and never for a model's class, so a new
algorithm gets a feature by having the member. A member may be a field or a property.
"""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from models.algorithms.shared.hyperplanes import Hyperplanes
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.numerics.ensembles.binning import Binning
from models.numerics.ensembles.trees import Trees
from models.numerics.sparse import InvertedIndex


@runtime_checkable
class HasPlanes(Protocol):
    @property
    def planes(self) -> Hyperplanes | None:
        """One hyperplane for two classes, else one for each. None if this fit has none, as with a kernel."""


@runtime_checkable
class HasCentredPlanes(Protocol):
    centre: np.ndarray

    @property
    def planes_about_centre(self) -> Hyperplanes:
        """The hyperplanes that score a row's difference from `centre`."""


@runtime_checkable
class HasKernelMachines(Protocol):
    """One machine for each pair of classes, with these fields as `Svm` describes them."""

    gamma: float
    coef0: float
    degree: int
    starts: np.ndarray
    panels: np.ndarray
    sparse_vectors: InvertedIndex | None
    coefficients: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray


@runtime_checkable
class HasTree(Protocol):
    """A single tree, with these fields as `Nodes` describes them."""

    n_classes: int
    links: np.ndarray
    thresholds: np.ndarray
    statistics: np.ndarray
    level_starts: np.ndarray
    levels: np.ndarray
    class_starts: np.ndarray
    classes: np.ndarray
    shares: np.ndarray


@runtime_checkable
class HasTreeSum(Protocol):
    """Trees whose leaves add up to the scores or, where the algorithm has none, to the probabilities."""

    binning: Binning
    trees: Trees
    baseline: np.ndarray


@runtime_checkable
class HasDecidingWeights(Protocol):
    def deciding_weights(self, X: np.ndarray) -> np.ndarray | None:
        """Return (n, d): for each row, the weights of the linear score that `explain` takes apart.

        Under PCA, the pipeline uses them to explain by the table's columns. None if this fit is not linear.
        """


@runtime_checkable
class HasDistances(Protocol):
    def distances(self, X: Matrix) -> np.ndarray:
        """Return the rows' signed distances from the decision boundary, shaped as the scores."""


@runtime_checkable
class HasNeighbors(Protocol):
    def describe_neighbors(self, X: Matrix, meanings: ColumnMeanings) -> list[list[dict[str, Any]]]:
        """List each row's nearest training rows, each with its `row`, `label` and `distance`."""


@runtime_checkable
class HasAxes(Protocol):
    @property
    def explained(self) -> np.ndarray:
        """Each axis's share of the variance that the axes were chosen to capture."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Return the rows' coordinates on the model's own axes, (n, axes), the best axis first."""


@runtime_checkable
class HasSupportVectors(Protocol):
    def is_support_vector(self, X: Matrix, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return (n,) bool for some training rows, given with their classes and positions in `Training`."""


@runtime_checkable
class HasLossCurve(Protocol):
    @property
    def loss(self) -> np.ndarray | list[int]:
        """The solver's loss at evenly spaced iterations, the first and the last included."""
