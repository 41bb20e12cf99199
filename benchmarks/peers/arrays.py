"""The twins of benchmarks.ours.arrays."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import quality
from benchmarks.matrices import Split
from benchmarks.peers.estimators import estimator, their_params
from benchmarks.task import Task

MOST_TERMS = 2000  # as in our text encoder


def _load(path: str, peer: str) -> tuple[Split, np.ndarray, np.ndarray]:
    """The data, and its training and test rows in the peer's own type: converting them is not timed."""
    data = Split.load(path)
    dtype = np.float32 if "f32" in peer.split() else data.X.dtype
    return data, data.X.astype(dtype, copy=False), data.X_test.astype(dtype, copy=False)


def _describe(model: Any, classifier: str, data: Split, X_test: np.ndarray) -> str:
    parts = [quality.score(model.predict(X_test), data.y_test)]
    if classifier in quality.WITH_LOG_LOSS:
        parts.append(quality.log_loss(model.predict_proba(X_test), data.y_test))
    if classifier in quality.WITH_OBJECTIVE and not data.is_text:
        parts.append(quality.objective(classifier, model.coef_, model.intercept_, data))
    return ", ".join(parts)


def fit(path: str, peer: str, classifier: str, params: dict[str, Any], then_predict: bool = False) -> Task:
    data, X, X_test = _load(path, peer)
    template = estimator(peer, classifier, params, data.is_regression)
    if data.is_text:
        template = make_pipeline(TfidfVectorizer(max_features=MOST_TERMS), template)

    def work() -> Any:
        model = clone(template).fit(X, data.y)
        if then_predict:
            model.predict(X_test)
        return model

    return Task(work, lambda model: _describe(model, classifier, data, X_test))


def predict(path: str, peer: str, classifier: str, params: dict[str, Any], one_row: bool = False) -> Task:
    data, X, X_test = _load(path, peer)
    model = estimator(peer, classifier, params).fit(X, data.y)
    queries = X_test[:1] if one_row else X_test
    return Task(lambda: model.predict(queries), lambda _: _describe(model, classifier, data, X_test))


@cache
def start_joblib_workers() -> None:
    """A warm process has them already."""
    X, y = np.arange(40.0)[:, None], np.arange(40) % 2
    GridSearchCV(estimator("sk", "knn", {}), {}, cv=20, n_jobs=-1).fit(X, y)


def cross_validate(
    path: str, peer: str, classifier: str, params: dict[str, Any], folds: Any, grid: dict[str, list[Any]]
) -> Task:
    data, X, _ = _load(path, peer)
    start_joblib_workers()
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("model", estimator(peer, classifier, params))]),
        their_params(grid, "model__"),
        cv=LeaveOneOut() if folds == "loo" else KFold(folds),
        n_jobs=-1,
        refit=False,
        error_score="raise",
    )
    return Task(lambda: search.fit(X, data.y), lambda done: quality.best_candidate(done.best_score_))
