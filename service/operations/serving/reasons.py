"""The shapes in which a model gives its reasons. Each classifier fills the fields that it has."""

from typing import Annotated, Any, NotRequired, Required, TypedDict

from models.data.frame import Label

# Declared by a call, since `class` is a keyword.
OfAClass = TypedDict("OfAClass", {"class": Annotated[Label, "Absent for regression."]}, total=False)


class Term(TypedDict):
    column: str
    term: str
    contribution: NotRequired[float]
    weight: NotRequired[Annotated[float, "In place of `contribution`: in a hyperplane, or in a distance."]]


class Neighbor(TypedDict):
    row: int
    label: Label
    distance: float
    weight: NotRequired[Annotated[float, "Its share of the vote."]]


class SupportVector(TypedDict):
    row: int
    label: Label
    contribution: float


class PathStep(TypedDict):
    column: str
    rule: str


class Explanation(OfAClass, total=False):
    """Why one row got its answer."""

    score: Annotated[float, "The `intercept` plus the `contributions`."]
    intercept: float
    contributions: Annotated[dict[str, float], "By column."]
    values: Annotated[dict[str, Any], "The row's own cells."]
    terms: Annotated[list[Term], "The words that counted most."]
    neighbors: Annotated[list[Neighbor], "knn."]
    against: Annotated[Label, "svm: the class that `class` is scored against."]
    support_vectors: Annotated[list[SupportVector], "svm: those that counted most."]
    others: Annotated[float, "svm: the part of all the other support vectors."]
    path: Annotated[list[PathStep], "tree: the conditions that lead to the row's leaf."]
    leaf: int
    rows: Annotated[int, "tree: the training rows in that leaf."]
    probabilities: list[float]
    value: float


class Hyperplane(OfAClass, total=False):
    """A linear function of the table's columns, in their own units."""

    weights: Required[dict[str, float]]
    intercept: Required[float]
    unit_normal: Required[dict[str, float]]
    origin_distance: Required[float | None]
    weights_left_out: int
    terms: list[Term]
    terms_against: list[Term]
    odds_ratios: Annotated[dict[str, float | None], "logistic."]
    margin: Annotated[float | None, "linear-svm, as are the fields that follow."]
    objective: float | None
    duality_gap: float | None
    mean_slack: float | None
    row_counts: dict[str, int]
    rows: dict[str, list[int]]
    rows_cut: bool
