"""Each peer's estimator for one of our classifiers, set to solve the same problem.

A peer's name is a library, then any of: `f32` (float32 input), `newton` (logistic's solver), `threads`.
"""

import warnings
from importlib import import_module
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Perceptron
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

warnings.simplefilter("ignore", ConvergenceWarning)  # the objective is printed instead

NEIGHBORS = 5


def their_params(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    return {prefix + ("n_neighbors" if name == "k" else name): value for name, value in params.items()}


def estimator(peer: str, classifier: str, params: dict[str, Any], regression: bool = False) -> Any:
    library, *variants = peer.split()
    if library in _SEARCHERS:
        return _SEARCHERS[library]()
    if classifier == "boosting" and params:
        model = _booster(library, params)
    else:
        model = _default(library, classifier, regression).set_params(**their_params(params))
    if "newton" in variants:
        model.set_params(solver="newton-cholesky")
    if "threads" in variants:
        model.set_params(n_jobs=-1)
    return OnnxModel(model) if library == "onnxruntime" else model


def _default(library: str, classifier: str, regression: bool) -> Any:
    def module(name: str) -> Any:
        return import_module(f"{'sklearnex' if library == 'ex' else 'sklearn'}.{name}")

    match classifier:
        case "knn":
            return module("neighbors").KNeighborsClassifier(NEIGHBORS)
        case "logistic":
            return module("linear_model").LogisticRegression(max_iter=1000)
        case "svm":
            return module("svm").SVC(cache_size=1000)
        case "perceptron":
            return Perceptron(max_iter=50, tol=None)
        case "linear-svm":
            return LinearSVC(loss="hinge", random_state=0)
        case "lda":
            return LinearDiscriminantAnalysis(solver="lsqr")
        case "boosting":
            return HistGradientBoostingClassifier(random_state=0)
        case "forest":
            return module("ensemble").RandomForestClassifier(random_state=0, n_jobs=-1)
        case "tree" if library == "ex":  # it has no lone tree, but a forest of one is a tree
            forests = module("ensemble")
            forest = forests.RandomForestRegressor if regression else forests.RandomForestClassifier
            return forest(n_estimators=1, bootstrap=False, max_features=None, random_state=0)
        case "tree" if regression:
            return DecisionTreeRegressor(random_state=0)
        case "tree":
            return DecisionTreeClassifier(criterion="entropy", random_state=0)
    raise ValueError(f"No peer for {classifier}.")


def _booster(library: str, params: dict[str, Any]) -> Any:
    """Leaf-wise trees on 255 bins, with every row and column tried. CatBoost's trees are symmetric."""
    rounds, rate, leaves = params["rounds"], params["learning_rate"], params["max_leaves"]
    least, l2 = params["min_samples_leaf"], params["l2"]
    shared = {"n_estimators": rounds, "learning_rate": rate, "reg_lambda": l2}
    match library:
        case "lightgbm":
            make = import_module("lightgbm").LGBMClassifier
            return make(**shared, num_leaves=leaves, min_child_samples=least, verbose=-1)
        case "xgboost":  # it bounds a leaf's Hessian, not its rows
            make = import_module("xgboost").XGBClassifier
            return make(**shared, max_leaves=leaves, max_depth=0, grow_policy="lossguide", max_bin=255)
        case "catboost":
            make = import_module("catboost").CatBoostClassifier
            return make(**shared, depth=leaves.bit_length(), verbose=0, allow_writing_files=False)
    return HistGradientBoostingClassifier(
        max_iter=rounds,
        learning_rate=rate,
        max_leaf_nodes=leaves,
        min_samples_leaf=least,
        l2_regularization=l2,
        early_stopping=False,
    )


def _majority(labels: np.ndarray) -> np.ndarray:
    """Of two classes."""
    return labels.sum(axis=1) > NEIGHBORS // 2


class FaissNeighbors:
    def fit(self, X: np.ndarray, y: np.ndarray) -> "FaissNeighbors":
        self.index, self.y = import_module("faiss").IndexFlatL2(X.shape[1]), y
        self.index.add(X)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _majority(self.y[self.index.search(X, NEIGHBORS)[1]])


class TreeNeighbors:
    def fit(self, X: np.ndarray, y: np.ndarray) -> "TreeNeighbors":
        self.tree, self.y = cKDTree(X), y
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _majority(self.y[self.tree.query(X, NEIGHBORS, workers=-1)[1]])


def onnx_bytes(model: Any, X: np.ndarray) -> bytes:
    converted = import_module("skl2onnx").to_onnx(model, X[:1].astype(np.float32), options={"zipmap": False})
    return converted.SerializeToString()


class OnnxModel:
    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: np.ndarray, y: np.ndarray) -> "OnnxModel":
        graph = onnx_bytes(self.model.fit(X, y), X)
        self.session = import_module("onnxruntime").InferenceSession(
            graph, providers=["CPUExecutionProvider"]
        )
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.session.run(None, {"X": X})[0]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.session.run(None, {"X": X})[1]


_SEARCHERS = {"faiss": FaissNeighbors, "cKDTree": TreeNeighbors}
