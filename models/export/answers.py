"""From encoded rows to a version's answer: the model, its calibration, any blending, and the decision."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from models.algorithms import ALGORITHMS
from models.algorithms.shared.capabilities import (
    HasCentredPlanes,
    HasKernelMachines,
    HasPlanes,
    HasTree,
    HasTreeSum,
)
from models.errors import InvalidInput
from models.export.features import Cells, encode
from models.export.graph import INT64, Graph, Tensor, side_by_side
from models.export.kernels import pair_scores, vote
from models.export.rows import Rows, affine
from models.export.trees import ensemble_sums, tree_estimates
from models.pipeline import Blend, Calibration, Fitted, Predictor, Rule
from models.pipeline.bounds import Bounds
from models.pipeline.calibration import LEAST_PROBABILITY
from models.pipeline.decision import DEFAULT_THRESHOLD


class Answer(NamedTuple):
    """A model's outputs, as matrices. It fills what it has."""

    scores: Tensor | None = None  # one column for two classes, which speaks for the positive one
    estimates: Tensor | None = None  # the probabilities, or one column of regression's values
    votes: Tensor | None = None  # where these, and not the scores, choose the label


def answer_of(graph: Graph, predictor: Predictor, cells: Cells) -> Answer:
    """Add the nodes that compute the model's outputs, calibrated, from the graph's inputs."""
    if isinstance(predictor, Blend):
        members = (answer_of(graph, member, cells).estimates for member in predictor.members)
        parts = [each * weight for each, weight in zip(members, predictor.weights, strict=True) if each]
        mean = reduce(Tensor.__add__, parts)
        if constant := predictor.constant:
            mean = mean + np.atleast_1d(constant.estimate * constant.weight)
        if predictor.classes:
            return Answer(estimates=_tempered(mean, predictor.temperature))
        return Answer(estimates=_within(predictor.bounds, mean))
    classes = len(predictor.classes or ())
    if len(predictor.order) < classes:
        raise InvalidInput(f"This {predictor.classifier} model was fitted without some of its classes.")
    answer = _model_answer(encode(graph, predictor.encoder, cells), predictor, classes)
    if not classes and answer.estimates:
        return Answer(estimates=_within(predictor.bounds, answer.estimates))
    if answer.estimates:
        answer = answer._replace(estimates=answer.estimates.take(np.argsort(predictor.order)))
    if predictor.calibration:
        return Answer(estimates=_calibrated(answer, predictor.calibration, classes))
    return answer


def decide(answer: Answer, rule: Rule) -> Tensor:
    """Return (n,): each row's index into the classes."""
    evidence = answer.estimates or answer.votes or answer.scores
    assert evidence
    if rule.positive is None:
        return evidence.apply("ArgMax", axis=1, keepdims=0)
    if answer.estimates:
        threshold = DEFAULT_THRESHOLD if rule.threshold is None else rule.threshold
        is_positive = evidence.take(rule.positive) >= threshold
    else:
        is_positive = evidence.take(0) >= 0
    return is_positive.cast(INT64).index_into(np.array([1 - rule.positive, rule.positive]))


def _model_answer(rows: Rows, fitted: Fitted, classes: int) -> Answer:
    model, algorithm = fitted.model, ALGORITHMS[fitted.classifier]
    if isinstance(model, HasTree):
        return Answer(estimates=tree_estimates(rows.dense, model))
    if isinstance(model, HasTreeSum):
        are_votes = classes > 0 and not algorithm.signed
        scores = ensemble_sums(rows.dense, model, are_votes)
        if are_votes:
            return Answer(estimates=_normalised(scores))
    elif isinstance(model, HasKernelMachines):
        scores = pair_scores(rows, model)
        if classes > 2:
            votes, scores = vote(scores, classes)
            return Answer(scores, votes=votes)
    elif isinstance(model, HasCentredPlanes):
        planes = model.planes_about_centre
        scores = affine(rows._replace(dense=rows.dense - model.centre), planes.weights, planes.intercepts)
    elif isinstance(model, HasPlanes) and model.planes:
        scores = affine(rows, model.planes.weights, model.planes.intercepts)
    else:
        raise InvalidInput(
            f"{fitted.classifier} cannot be exported: it has no hyperplanes, kernel machines or trees, "
            "which are what ONNX can compute exactly. Train another classifier.",
            field="classifier",
        )
    if not classes:
        return Answer(estimates=scores)
    return Answer(scores, _softmax(scores, classes) if algorithm.probabilistic else None)


def _calibrated(answer: Answer, calibration: Calibration, classes: int) -> Tensor:
    """Return the probabilities of `Calibration.apply`."""
    scores, probabilities, _ = answer
    if calibration.slopes is not None:
        if probabilities and (scores is None or classes > 2):
            clipped = probabilities.apply("Max", LEAST_PROBABILITY).apply("Min", 1 - LEAST_PROBABILITY)
            scores = (clipped / (-clipped + 1)).apply("Log")
            scores = scores.take([calibration.positive]) if classes == 2 else scores
        assert scores
        log_odds = scores * calibration.slopes + calibration.offsets
        if classes > 2:
            probabilities = _softmax(_log_sigmoid(log_odds), classes)
        else:
            probabilities = _softmax(-log_odds if calibration.positive == 0 else log_odds, classes)
    assert probabilities
    return (
        probabilities if calibration.temperature == 1 else _tempered(probabilities, calibration.temperature)
    )


def _within(bounds: Bounds | None, values: Tensor) -> Tensor:
    return values.apply("Max", bounds.lowest).apply("Min", bounds.highest) if bounds else values


def _log_sigmoid(x: Tensor) -> Tensor:
    return x.apply("Min", 0) - ((-x.apply("Abs")).apply("Exp") + 1).apply("Log")


def _softmax(scores: Tensor, classes: int) -> Tensor:
    if classes == 2:
        scores = side_by_side([scores.for_each_row(np.zeros(1)), scores])
    return scores.apply("Softmax", axis=1)


def _tempered(probabilities: Tensor, temperature: float) -> Tensor:
    return _normalised(probabilities.apply("Max", LEAST_PROBABILITY**2) ** (1 / temperature))


def _normalised(matrix: Tensor) -> Tensor:
    return matrix / matrix.sum(1)
