"""A fit and predictions for the held-out rows, on shapes unlike those of the other suites.
A peer is stopped after 8 s."""

from collections.abc import Iterator

from benchmarks.matrices import Synthetic
from benchmarks.public import MESSAGES
from benchmarks.results import times
from benchmarks.run import Run
from benchmarks.workloads import GINI, Workload, measure_all

PATIENCE = 8

SHAPES = {
    "wide, 1,000 x 2,000": Synthetic(1000, 2000, test_rows=1000),
    "many classes, 50 in 10k x 20": Synthetic(10_000, 20, classes=50, test_rows=1000),
    "few distinct values, 4 in 15k x 20": Synthetic(15_000, 20, test_rows=1000, distinct=4),
    "500 rows x 20": Synthetic(500, 20, test_rows=500),
    "2 million rows x 10": Synthetic(2_000_000, 10, test_rows=1000),
    "sparse text": MESSAGES,
}
UNSUITED = {("2 million rows x 10", "svm"), ("sparse text", "lda")}
PEERS = {
    "knn": ["sk threads", "ex f32"],
    "logistic": ["sk", "ex f32"],
    "perceptron": ["sk threads"],
    "linear-svm": ["sk"],
    "svm": ["sk", "ex f32"],
    "tree": ["sk", "ex f32"],
    "lda": ["sk"],
}


def _workloads() -> Iterator[Workload]:
    for shape, data in SHAPES.items():
        for classifier, peers in PEERS.items():
            if (shape, classifier) not in UNSUITED:
                yield Workload(
                    f"{classifier}, {shape}",
                    classifier,
                    data,
                    ["sk"] if data is MESSAGES else peers,
                    [times(2)],
                    GINI if classifier == "tree" else {},
                    {"then_predict": True},
                )


def measure(run: Run) -> None:
    measure_all(run, "fit", _workloads(), PATIENCE)
