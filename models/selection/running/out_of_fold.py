"""Collects out-of-fold answers: for some of a study's candidates, one for each held-out row."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.errors import InvalidInput
from models.pipeline import calibration_input
from models.selection.planning.grid import Candidate
from models.selection.planning.study import Study
from models.selection.scoring.scorecard import Answers, Scorecard

Entries = slice | np.ndarray


class FoldAnswers(TypedDict):
    """The answers for a range of folds, in the form in which they pass between workers."""

    folds: list[int]  # the start and the stop of the range
    arrays: dict[str, np.ndarray]  # the fields of `Answers`, each with a first axis of candidates
    fitted: np.ndarray
    unconverged: np.ndarray
    stopped: np.ndarray
    failures: list[tuple[int, str, str | None]]  # a candidate, and its error's message and field


def bytes_per_candidate(study: Study) -> int:
    sizes = [np.dtype(dtype).itemsize * int(np.prod(shape)) for shape, dtype in _layout(study).values()]
    return len(study.folds.rows) * sum(sizes)


def _layout(study: Study) -> dict[str, tuple[tuple[int, ...], type]]:
    """Return the shape and type of what is kept for one entry."""
    if study.problem.classes is None:
        return {"predictions": ((), np.float64)}
    n_classes = len(study.problem.classes)
    algorithm = study.algorithm
    calibrate = study.recipe.calibrate
    layout: dict[str, tuple[tuple[int, ...], type]] = {"predictions": ((), np.int32)}
    if calibrate or not algorithm.probabilistic or (algorithm.signed and n_classes == 2):
        layout["scores"] = (() if n_classes == 2 else (n_classes,), np.float64)
    if calibrate or algorithm.probabilistic:
        layout["probabilities"] = ((n_classes,), np.float64)
    return layout


class OutOfFold:
    """The candidates' answers so far. Threads may write at once, each to its own folds."""

    def __init__(
        self, study: Study, candidates: Sequence[Candidate], ready: Sequence[FoldAnswers] = ()
    ) -> None:
        self.study = study
        self.candidates = candidates
        self._layout = _layout(study)
        self._arrays: list[dict[str, np.ndarray]] = [{} for _ in candidates]
        # These three are (candidates, folds).
        self.fitted = np.zeros((len(candidates), len(study.folds)), bool)
        self.unconverged = np.zeros_like(self.fitted)
        self.stopped = np.zeros_like(self.fitted)  # the fold stopped early: a simpler one's answers stand in
        self.failures: dict[int, InvalidInput] = {}
        for state in ready:
            self._merge(state)

    def record(self, candidate: int, fold: int, outputs: Outputs, converged: bool) -> None:
        """Store a candidate's outputs for one fold, and count it as fitted there."""
        self.write(candidate, self.study.folds.entries(fold), outputs)
        self.fitted[candidate, fold] = True
        self.unconverged[candidate, fold] = not converged

    def write(self, candidate: int, entries: Entries, outputs: Outputs) -> None:
        """Store a candidate's outputs, which must cover all of the problem's classes."""
        self._array(candidate, "predictions")[entries] = self.study.rule.decide(outputs)
        if "scores" in self._layout:
            self._array(candidate, "scores")[entries] = calibration_input(outputs, self.study.rule.positive)
        if outputs.probabilities is not None:
            self._array(candidate, "probabilities")[entries] = outputs.probabilities

    def answers(self, candidate: int) -> Answers:
        return Answers(**{name: self._array(candidate, name) for name in self._layout})

    def card(self, candidate: int) -> Scorecard:
        return Scorecard(self.study.truth, self.answers(candidate))

    def _array(self, candidate: int, name: str) -> np.ndarray:
        """Return the array, making it at first need. Two threads that race to make it get the same one."""
        arrays = self._arrays[candidate]
        shape, dtype = self._layout[name]
        if name not in arrays:
            arrays.setdefault(name, np.zeros((len(self.study.folds.rows), *shape), dtype))
        return arrays[name]

    def to_state(self, folds: range) -> FoldAnswers:
        entries = self._entries(folds)
        answers = [self.answers(candidate) for candidate in range(len(self.fitted))]
        return {
            "folds": [folds.start, folds.stop],
            "arrays": {
                name: np.stack([getattr(each, name)[entries] for each in answers]) for name in self._layout
            },
            "fitted": self.fitted[:, folds],
            "unconverged": self.unconverged[:, folds],
            "stopped": self.stopped[:, folds],
            "failures": [(index, str(error), error.field) for index, error in self.failures.items()],
        }

    def _merge(self, state: FoldAnswers) -> None:
        folds = range(*state["folds"])
        for name, values in state["arrays"].items():
            for candidate, own in enumerate(values):
                self._array(candidate, name)[self._entries(folds)] = own
        self.fitted[:, folds] = state["fitted"]
        self.unconverged[:, folds] = state["unconverged"]
        self.stopped[:, folds] = state["stopped"]
        for index, message, field in state["failures"]:
            self.failures.setdefault(index, InvalidInput(message, field=field))

    def _entries(self, folds: range) -> slice:
        return slice(self.study.folds.starts[folds.start], self.study.folds.starts[folds.stop])
