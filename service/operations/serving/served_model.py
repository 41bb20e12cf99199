"""A stored version, loaded and ready to answer."""

from typing import Any

import numpy as np

from models.pipeline import Fitted
from service.metrics import PredictionCounter
from service.tables import TableSchema


class ServedModel:
    def __init__(self, record: dict[str, Any], state: dict[str, Any]) -> None:
        self.id: str = record["id"]
        self.record = record
        self.fitted = Fitted.from_state(state["fitted"])
        self.schema = TableSchema.from_state(state["schema"])
        self.plot_data: dict[str, Any] = state["plot_data"]
        self.cost_per_row = self.fitted.cost_per_row
        self._classes = np.array(self.fitted.classes or (), object)
        self.counter = PredictionCounter(record["name"], self.fitted.classes or ())

    def labels(self, predictions: np.ndarray) -> list[Any]:
        """Class indices as the labels that training was sent; regression values as they are."""
        return (self._classes.take(predictions) if self.fitted.classes else predictions).tolist()
