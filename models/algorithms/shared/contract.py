"""What every algorithm receives, offers and returns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Encoding, Matrix
from models.data.problem import Scale
from models.errors import AnswerWarning


@dataclass(frozen=True)
class Training:
    """Encoded rows, which an algorithm never writes to. Each class occurs, and there are at least two."""

    X: Matrix  # (n, d); sparse only for an algorithm that takes sparse rows
    y: np.ndarray  # (n,) int32 in 0..n_classes-1; float64 for regression
    n_classes: int  # 0 for regression
    level_counts: np.ndarray  # (d,) int32: how many levels a column of codes has (missing is one), else 0
    weights: np.ndarray | None = None  # (n,) float64 above zero: class and row weights multiplied
    class_names: tuple[str, ...] = ()  # every class of the whole problem, as text; a fold may lack some
    class_positions: tuple[int, ...] = ()  # for each of these rows' classes, its place in class_names
    is_term: np.ndarray | None = None  # (d,) bool: the columns that are a text's terms; None if there is none
    sources: Sequence[str | None] = ()  # the table column behind each; None for a product or a component
    # As in `Problem`. An algorithm that holds rows out for itself, to stop early, must respect these.
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    # (d,) int8: 1 where class 1's score, or the value, must never fall as the column grows; -1 where it must
    # never rise. Only an algorithm that `obeys_monotone` is given any.
    directions: np.ndarray | None = None

    def weights_or_ones(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.weights is None else self.weights


class Outputs(NamedTuple):
    """A model's answer for n rows; it fills what it has."""

    scores: np.ndarray | None = None  # (n,) for two classes, where >= 0 means class 1; else (n, classes)
    probabilities: np.ndarray | None = None  # (n, classes)
    labels: np.ndarray | None = None  # (n,) int32, only where a tie rule can differ from the first argmax
    values: np.ndarray | None = None  # (n,) regression

    @property
    def estimates(self) -> np.ndarray | None:
        """What a blend averages: the probabilities, or in regression the values."""
        return self.values if self.probabilities is None else self.probabilities


class Model(Protocol):
    """A fitted model: a frozen dataclass of arrays, scalars, strings and other such dataclasses.

    It is asked with rows in the form, dense or sparse, that it was fitted on. `capabilities` lists what
    else it may have.
    """

    @property
    def converged(self) -> bool: ...

    @property
    def cost_per_row(self) -> int:
        """Roughly the multiply-adds that predicting one row takes."""

    def warnings(self) -> list[AnswerWarning]:
        """Return warnings about the fit, including that it stopped early."""

    def predict(self, X: Any) -> Outputs: ...

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Return what was learned, as JSON values."""

    def explain(self, X: Any, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """Return why each row got its answer, as JSON values."""


class Trial(NamedTuple):
    """One candidate's answer for the held-out rows of one fold."""

    candidate: int
    outputs: Outputs
    converged: bool


class LeftOut(NamedTuple):
    """For each row, the answer of a model that was fitted on all the other rows."""

    outputs: list[Outputs]  # per candidate
    refit: np.ndarray  # (n,) bool: rows for which the shortcut is not exact, so the caller refits


# sweep(training, held_out_X, candidates) shares work between candidates of one encoding, in any order.
Sweep = Callable[[Training, Any, Sequence[Params]], Iterator[Trial]]


def families(candidates: Sequence[Params], key: Callable[[Params], Hashable]) -> list[list[int]]:
    """Group the candidates' positions by `key`, which gives the parameters that their shared work needs."""
    groups = defaultdict(list)
    for position, params in enumerate(candidates):
        groups[key(params)].append(position)
    return list(groups.values())


# leave_one_out(training, rescale, candidates). Had the features been fitted without row i, encoded column j
# would be rescale[i, j] times what it is, plus a shift; None means all ones. Returns None to decline.
LeaveOneOut = Callable[[Training, np.ndarray | None, Sequence[Params]], LeftOut | None]


@dataclass(frozen=True)
class Algorithm:
    name: str
    summary: str
    params: tuple[Param, ...]
    fit: Callable[[Training, Params], Model]  # takes resolved parameters; raises InvalidInput
    model_type: type
    signed: bool  # has scores of its own; with two classes it is then given the positive one as class 1
    probabilistic: bool
    regression: bool = False
    obeys_monotone: bool = False
    # Whether it explains class 1 of two. If so, the positive class is numbered 1, as for a signed algorithm.
    explains_class_1: bool = False
    explains_by_rows: bool = False  # its explanations name training rows, which not every caller may see
    default_scale: Scale = "standard"
    encoding: Callable[[Params], Encoding] = lambda params: "one-hot"
    # Whether a fit with these parameters takes a `csr_array`. If not, a text gives it only its best terms.
    takes_sparse: Callable[[Params], bool] = lambda params: False
    sweep: Sweep | None = None
    leave_one_out: LeaveOneOut | None = None
    # Raises InvalidInput for resolved parameters that cannot suit (training rows, is regression).
    check: Callable[[Params, int, bool], None] | None = None
