"""One fit. Every side gets standardised rows, scales nothing and makes its usual checks of them.
Quality is on held-out rows; a lower objective is better."""

from benchmarks.matrices import Synthetic
from benchmarks.public import LETTER
from benchmarks.results import times
from benchmarks.run import Run
from benchmarks.workloads import GINI, Workload, measure_all

INTEL = ("sk", "ex", "ex f32")
LOGISTIC = ("sk", "sk newton", "ex", "ex f32")

WORKLOADS = (
    Workload("tree, 200k x 20", "tree", Synthetic(200_000, 20), INTEL, [times(3), times(25, "sk")], GINI),
    Workload("tree regression, 200k x 20", "tree", Synthetic(200_000, 20, classes=0), INTEL, [times(4)]),
    Workload("svm RBF, 15k x 20", "svm", Synthetic(15_000, 20), INTEL, [times(3)]),
    Workload("svm RBF, letter, 26 classes", "svm", LETTER, INTEL, [times(4)]),
    Workload("logistic, letter", "logistic", LETTER, LOGISTIC, [times(1), times(2, "sk")]),
    Workload("logistic, 200k x 50", "logistic", Synthetic(200_000, 50), LOGISTIC, [times(3)]),
    Workload("lda, 200k x 50", "lda", Synthetic(200_000, 50), ["sk"], [times(4)]),
    Workload("linear-svm, 100k x 50", "linear-svm", Synthetic(100_000, 50), ["sk"], [times(10)]),
    Workload("perceptron, 100k x 50", "perceptron", Synthetic(100_000, 50), ["sk"], [times(3)]),
)


def measure(run: Run) -> None:
    measure_all(run, "fit", WORKLOADS)
