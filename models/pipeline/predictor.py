"""What the service asks of anything that it stores as a version: one fitted model, or a blend of several."""

from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

import numpy as np

from models.data.frame import Feature, Frame, Label
from models.errors import AnswerWarning
from models.pipeline.decision import Rule
from models.pipeline.state import State


class Prediction(NamedTuple):
    predictions: np.ndarray  # int32 indices into the classes; float64 values for regression
    probabilities: np.ndarray | None
    extras: dict[str, Any]  # by the name under which each was asked for: an array or a list, by row
    warnings: list[AnswerWarning]


class Predictor(Protocol):
    @property
    def classifier(self) -> str: ...

    @property
    def classes(self) -> tuple[Label, ...] | None:
        """The sorted labels, or None for regression."""

    @property
    def features(self) -> tuple[Feature, ...]: ...

    @property
    def rule(self) -> Rule: ...

    @property
    def has_probabilities(self) -> bool: ...

    @property
    def cost_per_row(self) -> int:
        """Roughly the multiply-adds that answering one row takes."""

    @property
    def offers(self) -> frozenset[str]:
        """The names that `predict` accepts in `include`, and "transform" if there are axes."""

    def reveals_rows(self, include: Collection[str]) -> bool:
        """Return whether these extras would show training rows."""

    def predict(
        self, frame: Frame, threshold: float | None = None, include: Collection[str] = ()
    ) -> Prediction: ...

    def transform(self, frame: Frame) -> tuple[list[str], np.ndarray, list[AnswerWarning]]:
        """Return the axes' names, the rows' coordinates and warnings. Raise InvalidInput without axes."""

    def inspect(self) -> dict[str, Any]:
        """Return what was learned, as JSON values."""

    def to_state(self) -> State: ...
