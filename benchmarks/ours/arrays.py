"""Fitting, predicting and validating through the pipeline that the service uses."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks import quality
from benchmarks.matrices import Split
from benchmarks.task import Task
from models import pipeline, selection
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from service.operations import warm
from tests.models.features.frames import frame_of_numbers

_warm_up_once = cache(warm.warm_up)


def _frame(X: np.ndarray) -> Frame:
    if X.ndim == 2:
        return frame_of_numbers(X)
    texts, codes = np.unique(X, return_inverse=True)
    features = (Feature("text", "text"),)
    return Frame(features, np.empty((len(X), 0)), codes.astype(np.int32)[:, None], (texts.tolist(),))


def _load(path: str) -> tuple[Split, Problem]:
    _warm_up_once()
    data = Split.load(path)
    classes = None if data.is_regression else tuple(range(data.y.max() + 1))
    return data, Problem(_frame(data.X), data.y, classes, np.arange(len(data.y)))


def _describe(fitted: pipeline.Fitted, data: Split) -> str:
    answer = fitted.predict(_frame(data.X_test))
    parts = [quality.score(answer.predictions, data.y_test)]
    if fitted.classifier in quality.WITH_LOG_LOSS:
        parts.append(quality.log_loss(answer.probabilities, data.y_test))
    if fitted.classifier in quality.WITH_OBJECTIVE and not data.is_text:
        parts.append(
            quality.objective(fitted.classifier, fitted.model.weights, fitted.model.intercepts, data)
        )
    return ", ".join(parts if fitted.converged else [*parts, "not converged"])


def fit(path: str, classifier: str, params: dict[str, Any], then_predict: bool = False) -> Task:
    data, problem = _load(path)
    recipe, queries = Recipe(classifier, params, scale="none"), _frame(data.X_test)

    def work() -> pipeline.Fitted:
        unseen = replace(problem.frame, derived={})  # or only the first call would split the texts
        fitted = pipeline.fit(replace(problem, frame=unseen), recipe)
        if then_predict:
            fitted.predict(queries)
        return fitted

    return Task(work, lambda fitted: _describe(fitted, data))


def predict(path: str, classifier: str, params: dict[str, Any], one_row: bool = False) -> Task:
    data, problem = _load(path)
    fitted = pipeline.fit(problem, Recipe(classifier, params, scale="none"))
    queries = _frame(data.X_test[:1] if one_row else data.X_test)
    return Task(lambda: fitted.predict(queries), lambda _: _describe(fitted, data))


def cross_validate(
    path: str, classifier: str, params: dict[str, Any], folds: Any, grid: dict[str, list[Any]]
) -> Task:
    _, problem = _load(path)
    recipe = Recipe(classifier, params, scale="standard")
    plan = selection.Plan(folds, shuffle=False, stratify=False, grid=grid or None)

    def describe(answer: dict[str, Any]) -> str:
        scores = [candidate["score"] for candidate in answer["candidates"] or ()]
        return quality.best_candidate(max(scores, default=answer["metrics"]["accuracy"]))

    return Task(lambda: selection.cross_validate(problem, recipe, plan), describe)
