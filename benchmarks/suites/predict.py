"""Predictions of a fitted model, for standardised rows. Quality is the accuracy on held-out rows."""

from benchmarks.matrices import Synthetic
from benchmarks.results import times
from benchmarks.run import Run
from benchmarks.workloads import GINI, Workload, measure_all

INTEL = ("sk", "ex", "ex f32")
EUCLIDEAN = (*INTEL, "faiss f32")
NARROW = Synthetic(50_000, 16)
LEVEL_AND_TWICE_SK = (times(1), times(2, "sk"))

WORKLOADS = (
    Workload("knn, 5,000 queries in 20k x 128", "knn", Synthetic(20_000, 128), EUCLIDEAN, LEVEL_AND_TWICE_SK),
    Workload("knn, 5,000 queries in 50k x 16", "knn", NARROW, EUCLIDEAN, LEVEL_AND_TWICE_SK),
    Workload("knn Manhattan, 50k x 16", "knn", NARROW, INTEL, [times(2)], {"metric": "manhattan"}),
    Workload("knn Chebyshev, 50k x 16", "knn", NARROW, INTEL, [times(2)], {"metric": "chebyshev"}),
    Workload("knn, one row in 50k x 16", "knn", NARROW, EUCLIDEAN, [times(2)], options={"one_row": True}),
    Workload("knn, 3 features", "knn", Synthetic(50_000, 3), ["sk threads", "ex", "cKDTree"], [times(1)]),
    Workload("svm RBF, 5,000 rows", "svm", Synthetic(15_000, 20), INTEL, [times(2)]),
    Workload(
        "tree, 50,000 rows",
        "tree",
        Synthetic(50_000, 20, test_rows=50_000),
        ["sk f32", "ex f32", "onnxruntime f32"],
        [times(1)],
        GINI,
    ),
)


def measure(run: Run) -> None:
    measure_all(run, "predict", WORKLOADS)
