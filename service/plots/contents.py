"""The plain values that plots are drawn from. Each content is the keyword arguments of one drawing function.

The helper process imports this, so it loads none of the mathematics.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Required, TypedDict

import numpy as np

if TYPE_CHECKING:
    from models.data.frame import Label
    from service.operations.learning.plot_data import Projection

Content = Mapping[str, object]  # of any kind of plot


class Confusion(TypedDict):
    counts: np.ndarray
    totals: np.ndarray
    classes: "list[Label]"
    class_count: int  # with those that are not shown


class Tuning(TypedDict):
    parameter: str
    values: list[str]
    metric: str
    lines: dict[str, np.ndarray]
    line_count: int  # with those that are not shown
    chosen: tuple[int, float]  # the best value's position, and its score


class Loss(TypedDict):
    loss: np.ndarray
    measure: str
    converged: bool


class EarlyStopping(TypedDict):
    rounds: np.ndarray
    loss: np.ndarray
    measure: str
    chosen: int


class Importance(TypedDict):
    names: list[str]
    column_count: int  # with those that are not shown
    values: np.ndarray


class Weights(Importance):
    classes: "list[Label]"
    class_count: int


class Legend(TypedDict):
    classes: "Sequence[Label] | None"
    target_name: str


class Projections(Legend):
    panels: "list[Projection]"
    target: np.ndarray


class GridAxis(TypedDict):
    name: str
    levels: list[str] | None  # None for a number
    steps: np.ndarray  # the grid's places along it
    values: np.ndarray  # the sample's


class Regions(Legend):
    x: GridAxis
    y: GridAxis
    answers: np.ndarray
    scores: np.ndarray | None
    target: np.ndarray
    support: np.ndarray | None
    held: int  # how many features are held at a typical value


# A node has a `value`, or else a `class` and `probabilities`. As `class` is a keyword, this needs the call.
_Outcome = TypedDict(
    "_Outcome", {"value": float, "class": "Label", "probabilities": list[float]}, total=False
)


class Node(_Outcome, total=False):
    """A tree's node, as far as a plot reads it."""

    id: Required[int]
    depth: Required[int]
    rows: Required[int]
    rule: str  # of a split
    left: int | None  # None if the outline had no room for the children
    right: int | None
    children: "list[Node]"  # of a split that is shown open: yes, then no
    x: float  # `x` and `y` are set while drawing
    y: float


class TreeSize(TypedDict):
    depth: int
    leaves: int
    weighted: bool


class TreeTop(TreeSize):
    root: Node
    classes: "Sequence[Label] | None"
