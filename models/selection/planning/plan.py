"""How a recipe is to be validated and tuned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from models.selection.planning.scheme import Doubt


@dataclass(frozen=True)
class Plan:
    folds: int | Literal["loo"] = 5
    shuffle: bool = True
    stratify: bool = True
    seed: int = 0
    repeats: int = 1
    time: str | None = None  # the name of the column that gave the problem's times
    groups: str | None = None  # and its groups
    inferred: bool = False  # the times or the groups were found in the table
    doubts: tuple[Doubt, ...] = ()  # other folds that may suit the table better
    inner_folds: int | None = None  # tune and calibrate within each fold, on this many folds of its own
    grid: Mapping[str, Sequence[Any]] | Literal["auto"] | None = None
    metric: str | None = None  # None: the default for the problem
    max_grid: int = 1000
    # The caller gave no count of folds, so a tiny table gets fewer, and a model is stored even if they fail.
    adaptive: bool = False
    # The grid runs from simple models to complex ones, and a fold stops once they cease to gain on it.
    stop_early: bool = False
    folds_fitted: int | None = None  # only the first so many, or the latest; as on a large table
    half_life: float | None = None  # favours recent rows: their weights halve over this share of the rows
    variant: str | None = None  # what tells this plan's candidates from others of the same parameters
    predictions: bool = False  # add the out-of-fold predictions to the answer
