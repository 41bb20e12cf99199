"""Validation and tuning: folds, metrics, grids, calibration, and the comparison of classifiers."""

from models.selection.comparison import compare, run_contender
from models.selection.cross_validation import cross_validate
from models.selection.evaluation import evaluate
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import check_request, choose_metric
from models.selection.running.parts import count_parts, run_part
from models.selection.scoring.metrics import METRICS
from models.selection.training import Trained, train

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
