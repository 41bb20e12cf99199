"""Boosting and forests, on all cores. Boosters grow 100 rounds of 31 leaves at rate 0.1, and try every row,
column and threshold; forests have 100 full trees. Quality is on held-out rows."""

from benchmarks.matrices import Synthetic
from benchmarks.public import LETTER, Public
from benchmarks.results import times
from benchmarks.run import Run
from benchmarks.workloads import Workload, measure_all

BOOSTERS = ("lightgbm", "xgboost")
FORESTS = ("sk", "ex", "ex f32")
FOREST_TARGETS = (times(5, "sk"), times(2, "ex"))
PHONEME = Public("quality/phoneme-train.csv.gz", "y", test_rows=782)
TO_PREDICT = Synthetic(33_000, 30, test_rows=10_000)

SETTINGS = {
    "rounds": 100,
    "learning_rate": 0.1,
    "max_leaves": 31,
    "min_samples_leaf": 20,
    "l2": 1.0,
    "column_share": 1.0,
    "splits": "best",
}

FITS = (
    Workload("fit boosting, 1,000 x 20", "boosting", Synthetic(1000, 20), BOOSTERS, [times(2.5)], SETTINGS),
    Workload("fit boosting, phoneme, 3,000 x 5", "boosting", PHONEME, BOOSTERS, [times(2.5)], SETTINGS),
    Workload("fit boosting, 33k x 14", "boosting", Synthetic(33_000, 14), BOOSTERS, [times(2.5)], SETTINGS),
    Workload("fit boosting, letter, 26 classes", "boosting", LETTER, BOOSTERS, [times(2.5)], SETTINGS),
    Workload("fit boosting, 200k x 30", "boosting", Synthetic(200_000, 30), BOOSTERS, [times(2)], SETTINGS),
    Workload("fit boosting, 2M x 30", "boosting", Synthetic(2_000_000, 30), BOOSTERS, [times(2)], SETTINGS),
    Workload("fit forest, phoneme, 3,000 x 5", "forest", PHONEME, FORESTS, FOREST_TARGETS),
    Workload("fit forest, letter, 26 classes", "forest", LETTER, FORESTS, FOREST_TARGETS),
    Workload("fit forest, 20k x 30", "forest", Synthetic(20_000, 30), FORESTS, FOREST_TARGETS),
)

PREDICTIONS = (
    Workload(
        "predict boosting, 10,000 rows",
        "boosting",
        TO_PREDICT,
        (*BOOSTERS, "catboost"),
        [times(5, library) for library in BOOSTERS],
        SETTINGS,
    ),
    Workload(
        "predict boosting, one row",
        "boosting",
        TO_PREDICT,
        ["onnxruntime f32"],
        [],
        SETTINGS,
        {"one_row": True},
    ),
)


def measure(run: Run) -> None:
    measure_all(run, "fit", FITS, patience=60)
    measure_all(run, "predict", PREDICTIONS)
