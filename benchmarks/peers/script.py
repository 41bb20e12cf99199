"""The obvious pandas + scikit-learn script for each of the service's calls."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import quality
from benchmarks.peers.arrays import start_joblib_workers
from benchmarks.peers.estimators import estimator, their_params
from benchmarks.task import Task

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)

_READERS = {
    ".json": pd.read_json,
    ".jsonl": lambda path: pd.read_json(path, lines=True),
    ".parquet": pd.read_parquet,
    ".arrow": pd.read_feather,
    ".xlsx": pd.read_excel,
}


def _read(path: str) -> pd.DataFrame:
    reader = _READERS.get(Path(path).suffix)
    return reader(path) if reader else pd.read_csv(path, skipinitialspace=True)


def _labelled(path: str, roles: dict[str, Any]) -> tuple[pd.DataFrame, pd.Series]:
    table = _read(path).drop(columns=roles.get("exclude", []))
    return table, table.pop(roles["target"])


def _pipeline(classifier: str) -> Pipeline:
    scaler = [] if classifier in ("tree", "lda", "forest", "boosting") else [StandardScaler()]
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), *scaler)
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return Pipeline([("encode", encoder), ("model", estimator("sk", classifier, {}))])


def _summary(y: pd.Series, probabilities: np.ndarray) -> dict[str, Any]:
    truth, predicted = pd.factorize(y, sort=True)[0], probabilities.argmax(axis=1)
    scores = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
    return {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "roc_auc": metrics.roc_auc_score(truth, scores, multi_class="ovr"),
        "log_loss": metrics.log_loss(truth, probabilities),
        "per_class": metrics.classification_report(truth, predicted, zero_division=0),
        "confusion_matrix": metrics.confusion_matrix(truth, predicted),
    }


def _validate(X: pd.DataFrame, y: pd.Series, classifier: str) -> dict[str, Any]:
    return _summary(y, cross_val_predict(_pipeline(classifier), X, y, cv=FOLDS, method="predict_proba"))


def _accuracy(summary: dict[str, Any]) -> str:
    return f"{summary['accuracy']:.2%}"


def train(path: str, roles: dict[str, Any], out: str, classifier: str, head: str, validate: bool) -> Task:
    def work() -> Pipeline:
        X, y = _labelled(path, roles)
        if validate:
            _validate(X, y, classifier)
        model = _pipeline(classifier).fit(X, y)
        joblib.dump(model, out)
        return model

    return Task(work, lambda model: f"{model.score(*_labelled(head, roles)):.2%}")


def cross_validate(path: str, roles: dict[str, Any]) -> Task:
    return Task(lambda: _validate(*_labelled(path, roles), "logistic"), _accuracy)


def compare(path: str, roles: dict[str, Any], grids: dict[str, dict[str, list[Any]]]) -> Task:
    start_joblib_workers()

    def work() -> float:
        X, y = _labelled(path, roles)
        searches = (
            GridSearchCV(_pipeline(name), their_params(grid, "model__"), cv=FOLDS, n_jobs=-1, refit=False)
            for name, grid in grids.items()
        )
        return max(search.fit(X, y).best_score_ for search in searches)

    return Task(work, quality.best_candidate)


def evaluate(path: str, roles: dict[str, Any]) -> Task:
    model = _pipeline("logistic").fit(*_labelled(path, roles))

    def work() -> dict[str, Any]:
        X, y = _labelled(path, roles)
        return _summary(y, model.predict_proba(X))

    return Task(work, _accuracy)


def explain(path: str, roles: dict[str, Any]) -> Task:
    encoder, model = _pipeline("logistic").fit(*_labelled(path, roles))

    def work() -> str:
        X = _labelled(path, roles)[0]
        encoded = encoder.transform(X)
        # An encoded column is named after its table column: by the longest name within its own.
        names = encoder.get_feature_names_out()
        owners = [max((column for column in X if column in name), key=len) for name in names]
        contributions = pd.DataFrame((encoded * model.coef_).T).groupby(np.array(owners)).sum().T
        answer = {"probabilities": model.predict_proba(encoded).tolist()}
        return json.dumps(answer | {"explanations": contributions.to_dict("records")})

    return Task(work)


def store_dataset(path: str, out: str) -> Task:
    def work() -> tuple[str, pd.DataFrame]:
        shutil.copyfile(path, out)
        return hashlib.sha256(Path(path).read_bytes()).hexdigest(), _read(path).describe(include="all")

    return Task(work)


def score(path: str, roles: dict[str, Any], out: str, training: str | None = None) -> Task:
    model = _pipeline("logistic").fit(*_labelled(training or path, roles))

    def work() -> None:
        probabilities = model.predict_proba(_labelled(path, roles)[0])
        scored = pd.DataFrame(probabilities, columns=model.classes_)
        scored.assign(prediction=model.classes_[probabilities.argmax(axis=1)]).to_csv(out, index=False)

    return Task(work)


def read_csv(path: str, engine: str) -> Task:
    return Task(lambda: pd.read_csv(path, engine=engine), lambda table: f"{len(table):,} rows")
