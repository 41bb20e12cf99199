"""Validation and tuning: folds, metrics, grids, calibration, and the comparison of classifiers."""

from models.selection.comparison import compare, run_contender
from models.selection.evaluation import evaluate
from models.selection.metrics import METRICS
from models.selection.parts import count_parts, run_part
from models.selection.plan import Plan, Progress
from models.selection.study import check_request, choose_metric
from models.selection.training import Trained, train
from models.selection.validation import cross_validate

__all__ = [
    "METRICS",
    "Plan",
    "Progress",
    "Trained",
    "check_request",
    "choose_metric",
    "compare",
    "count_parts",
    "cross_validate",
    "evaluate",
    "run_contender",
    "run_part",
    "train",
]
