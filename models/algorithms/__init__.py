"""The registry: an algorithm is one module, with an `ALGORITHM`, and one line here."""

from importlib import import_module
from importlib.util import find_spec

from models.contract import Algorithm

_MODULES = ("knn", "logistic", "perceptron", "linear_svm", "svm", "tree", "lda")
_FOUND = [import_module(f"{__name__}.{name}") for name in _MODULES if find_spec(f"{__name__}.{name}")]
ALGORITHMS: dict[str, Algorithm] = {module.ALGORITHM.name: module.ALGORITHM for module in _FOUND}
