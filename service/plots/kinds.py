"""The kinds of plot: which versions have each, and the plain values that it is drawn from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from models.algorithms.shared.capabilities import HasLossCurve
from models.errors import suggest
from models.selection.cross_validation import CandidateScore
from service.errors import ApiError
from service.operations.learning.plot_data import Sample
from service.operations.serving.served_model import ServedModel
from service.plots import regions, tree, weights
from service.plots.contents import Confusion, Content, EarlyStopping, Loss, Projections, Tuning

Axes = Mapping[str, str]  # the caller's choice of `x` and `y`

MOST_LINES = 6


@runtime_checkable
class StopsEarly(Protocol):
    @property
    def rounds(self) -> int: ...

    def stopping_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rounds at which early stopping looked, and the held-out loss at each."""


@dataclass(frozen=True)
class Kind:
    """A kind of plot. Its `content` becomes the keyword arguments of its function in `drawing`.

    The caller may set each of the `axes` to one of the `choices`, of which the first are the defaults.
    """

    title: str
    applies: Callable[[ServedModel], Any]
    content: Callable[[ServedModel, Axes], Content]
    axes: tuple[str, ...] = ()
    choices: Callable[[ServedModel], list[str]] = lambda model: []


def kinds_of(model: ServedModel) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.applies(model)]


def chosen_axes(model: ServedModel, name: str, given: Axes) -> dict[str, str]:
    """Check the caller's axes and fill in the others. Refuse a kind of plot that the version lacks."""
    kind = KINDS[name]
    if not kind.applies(model):
        has = ", ".join(kinds_of(model)) or "none"
        raise ApiError.at(404, f"{model.id} has no {name} plot. It has: {has}.", field="kind")
    choices = kind.choices(model)
    for axis, choice in given.items():
        if axis not in kind.axes:
            raise ApiError.at(422, f"`{axis}` does not apply to the {name} plot.", field=axis)
        if choice not in choices:
            hint = suggest(choice, choices) or f" Try {choices[0]!r:.80}."
            raise ApiError.at(422, f"{choice!r:.80} cannot be an axis of this plot.{hint}", field=axis)
    if len(set(given.values())) < len(given):
        raise ApiError.at(422, "Choose two different columns for `x` and `y`.", field="y")
    defaults = (choice for choice in choices if choice not in given.values())
    return {axis: given[axis] if axis in given else next(defaults) for axis in kind.axes}


def _validation(model: ServedModel) -> Mapping[str, Any]:
    return model.record["validation"] or {}


def _confusion(model: ServedModel, _: Axes) -> Confusion:
    counts, classes = np.array(_validation(model)["confusion_matrix"]), _validation(model)["classes"]
    totals = counts.sum(axis=1)
    shown = np.sort(np.argsort(-totals, kind="stable")[: weights.MOST_CLASSES])
    return {
        "counts": counts[np.ix_(shown, shown)],
        "totals": totals[shown],
        "classes": [classes[index] for index in shown],
        "class_count": len(classes),
    }


def _curve(title: str, key: str, metric: str) -> Kind:
    def content(model: ServedModel, _: Axes) -> Content:
        validation = _validation(model)
        return {
            **model.plot_data["curves"][key],
            "score": validation["metrics"].get(metric),
            "positive": validation["positive"],
        }

    return Kind(title, lambda model: key in model.plot_data["curves"], content)


def _tuned_values(model: ServedModel) -> dict[str, list[Any]]:
    """Return each parameter that varies among the scored candidates, with its values: numbers, then words."""
    tried = [candidate["params"] for candidate in _scored(model)]
    found = {}
    for name in dict.fromkeys(name for params in tried for name in params):
        values: list[Any] = list({repr(params.get(name)): params.get(name) for params in tried}.values())
        if len(values) > 1:
            found[name] = sorted(values, key=lambda value: value if type(value) in (int, float) else np.inf)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def _scored(model: ServedModel) -> list[CandidateScore]:
    return [tried for tried in _validation(model).get("candidates") or () if tried["score"] is not None]


def _tuning(model: ServedModel, axes: Axes) -> Tuning:
    """Return the scores along one parameter, with a line for each of the best settings of the others."""
    validation, varied, along = _validation(model), _tuned_values(model), axes["x"]
    values, best = varied.pop(along), validation["best_params"]

    def line_of(params: Mapping[str, object]) -> str:
        return ", ".join(f"{name} {_value_text(params.get(name))}" for name in varied)

    lines: dict[str, np.ndarray] = {}
    for candidate in _scored(model):
        scores = lines.setdefault(line_of(candidate["params"]), np.full(len(values), np.nan))
        scores[values.index(candidate["params"].get(along))] = candidate["score"]
    place = values.index(best.get(along))
    score = lines[line_of(best)][place]
    nearest = sorted(lines, key=lambda line: (line != line_of(best), np.nanmin(abs(lines[line] - score))))
    return {
        "parameter": along,
        "values": [_value_text(value) for value in values],
        "metric": validation["metric"],
        "lines": {line: scores for line, scores in lines.items() if line in nearest[:MOST_LINES]},
        "line_count": len(lines),
        "chosen": (place, score),
    }


def _value_text(value: Any) -> str:
    return "unset" if value is None else f"{value:g}" if isinstance(value, float) else str(value).lower()


def _has_loss(model: ServedModel) -> bool:
    return isinstance(model.fitted.model, HasLossCurve) and len(model.fitted.model.loss) > 1


def _loss(model: ServedModel, _: Axes) -> Loss:
    """Return the solver's loss. One that records integers is counting its mistakes."""
    loss = np.asarray(model.fitted.model.loss)
    return {
        "loss": loss,
        "measure": "Mistakes in an epoch" if loss.dtype.kind == "i" else "Objective",
        "converged": model.fitted.converged,
    }


def _stopped_early(model: ServedModel) -> bool:
    return isinstance(model.fitted.model, StopsEarly) and len(model.fitted.model.stopping_curve()[0]) > 0


def _early_stopping(model: ServedModel, _: Axes) -> EarlyStopping:
    rounds, loss = model.fitted.model.stopping_curve()
    measure = "Log loss" if model.fitted.classes else "Mean squared error"
    return {"rounds": rounds, "loss": loss, "measure": measure, "chosen": model.fitted.model.rounds}


def _projections(model: ServedModel, _: Axes) -> Projections:
    sample = Sample.of(model)
    return {"panels": sample.projections, "target": sample.target, **regions.legend_of(model)}


KINDS = {
    "confusion-matrix": Kind(
        "Confusion matrix", lambda model: _validation(model).get("confusion_matrix"), _confusion
    ),
    "roc": _curve("ROC curve", "roc", "roc_auc"),
    "precision-recall": _curve("Precision and recall", "precision_recall", "average_precision"),
    "calibration": _curve("Calibration", "calibration", "brier"),
    "tuning": Kind("Tuning", _tuned_values, _tuning, ("x",), lambda model: list(_tuned_values(model))),
    "weights": Kind("Weights", weights.has_planes, lambda model, _: weights.of_planes(model)),
    "importance": Kind("Importance", weights.has_splits, lambda model, _: weights.of_splits(model)),
    "loss": Kind("Solver's loss", _has_loss, _loss),
    "early-stopping": Kind("Early stopping", _stopped_early, _early_stopping),
    "tree": Kind("The tree", tree.is_tree, lambda model, _: tree.top_of(model)),
    "axes": Kind("Projection", lambda model: Sample.of(model).projections, _projections),
    "regions": Kind(
        "Decision regions",
        lambda model: len(regions.choices(model)) > 1,
        lambda model, axes: regions.over(model, axes["x"], axes["y"]),
        ("x", "y"),
        regions.choices,
    ),
}
