"""Against GridSearchCV on every core. Both sides use the same contiguous folds and standardise inside each;
ours also computes every metric and its interval. Quality is the best candidate's accuracy."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.matrices import Synthetic
from benchmarks.public import DIGITS, LETTER
from benchmarks.results import times
from benchmarks.run import Run
from benchmarks.workloads import Source, Workload, measure_all


def _search(
    name: str, data: Source, folds: int | str, grid: Mapping[str, Sequence[Any]], target: float
) -> Workload:
    classifier = name.split()[0].rstrip(",")
    return Workload(name, classifier, data, ["sk"], [times(target)], options={"folds": folds, "grid": grid})


TEN_COSTS = [10 ** (power / 2) for power in range(-6, 4)]
SVM_GRID = {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1, 1]}

WORKLOADS = (
    _search("knn leave-one-out, digits", DIGITS, "loo", {}, 50),
    _search("knn, k = 1..30, 10 folds, digits", DIGITS, 10, {"k": list(range(1, 31))}, 20),
    _search("lda leave-one-out, digits", DIGITS, "loo", {}, 200),
    _search("tree, depth 1..20, letter", LETTER, 5, {"max_depth": list(range(1, 21))}, 25),
    _search("logistic, 10 values of C, 50k x 50", Synthetic(50_000, 50), 5, {"C": TEN_COSTS}, 5),
    _search("svm RBF, 4 x 4 grid, 3,000 rows", Synthetic(3000, 20), 5, SVM_GRID, 4),
)


def measure(run: Run) -> None:
    measure_all(run, "cross_validate", WORKLOADS)
