"""Where out-of-fold answers are collected: some candidates by all entries."""

from typing import Any

import numpy as np

from models.contract import Outputs
from models.errors import InvalidInput
from models.pipeline import calibration_input
from models.selection.scorecard import Answers
from models.selection.study import Study

Entries = slice | np.ndarray


def bytes_per_candidate(study: Study) -> int:
    return len(study.folds.rows) * sum(
        np.dtype(dtype).itemsize * int(np.prod(shape)) for shape, dtype in _layout(study).values()
    )


def _layout(study: Study) -> dict[str, tuple[tuple[int, ...], type]]:
    """The shape and type of what is kept for one entry."""
    if study.problem.classes is None:
        return {"predictions": ((), np.float64)}
    n_classes, algorithm, calibrate = len(study.problem.classes), study.algorithm, study.recipe.calibrate
    layout: dict[str, tuple[tuple[int, ...], type]] = {"predictions": ((), np.int32)}
    if calibrate or not algorithm.probabilistic or (algorithm.signed and n_classes == 2):
        layout["scores"] = (() if n_classes == 2 else (n_classes,), np.float64)
    if calibrate or algorithm.probabilistic:
        layout["probabilities"] = ((n_classes,), np.float64)
    return layout


class Sheet:
    """Threads may write at once, each to its own folds."""

    def __init__(self, study: Study, candidates: int) -> None:
        self.study = study
        self.arrays: dict[str, np.ndarray] = {
            name: np.zeros((candidates, len(study.folds.rows), *shape), dtype)
            for name, (shape, dtype) in _layout(study).items()
        }
        self.fitted = np.zeros((candidates, len(study.folds)), bool)
        self.unconverged = np.zeros_like(self.fitted)
        self.failures: dict[int, InvalidInput] = {}

    def write(self, candidate: int, entries: Entries, outputs: Outputs) -> None:
        """`outputs` covers all of the problem's classes."""
        self.arrays["predictions"][candidate, entries] = self.study.rule.decide(outputs)
        if "scores" in self.arrays:
            self.arrays["scores"][candidate, entries] = calibration_input(outputs, self.study.rule.positive)
        if outputs.probabilities is not None:
            self.arrays["probabilities"][candidate, entries] = outputs.probabilities

    def answers(self, candidate: int) -> Answers:
        return Answers(**{name: values[candidate] for name, values in self.arrays.items()})

    def to_state(self, folds: range) -> dict[str, Any]:
        entries = self._entries(folds)
        return {
            "folds": [folds.start, folds.stop],
            "arrays": {name: values[:, entries] for name, values in self.arrays.items()},
            "flags": np.stack([self.fitted, self.unconverged])[:, :, folds.start : folds.stop],
            "failures": [[index, str(error), error.field] for index, error in self.failures.items()],
        }

    def merge(self, state: dict[str, Any]) -> None:
        folds = range(*state["folds"])
        for name, values in state["arrays"].items():
            self.arrays[name][:, self._entries(folds)] = values
        self.fitted[:, folds], self.unconverged[:, folds] = state["flags"]
        for index, message, field in state["failures"]:
            self.failures.setdefault(index, InvalidInput(message, field=field))

    def _entries(self, folds: range) -> slice:
        return slice(self.study.folds.starts[folds.start], self.study.folds.starts[folds.stop])
