"""Validation and tuning. The modules here are the verbs; the folders hold the steps that they share.

`planning` turns a recipe and a `Plan` into a `Study`: the folds, and the *candidates*, which are a grid's
settings. `running` fits them, and keeps an answer for each *entry*, which is one row held out by one fold.
`scoring` sums those answers on a `Scorecard` and reports the metrics, and `diagnostics` adds the warnings.
"""

from models.selection.best_model import best_model_agenda, train_best
from models.selection.comparison import Comparison, compare, comparison_agenda
from models.selection.cross_validation import ValidationReport, cross_validate
from models.selection.evaluation import Segments, evaluate
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import Study, check_metric, check_request
from models.selection.running.agenda import Agenda
from models.selection.scoring.metrics import METRICS
from models.selection.training import Trained, train

__all__ = [
    "METRICS",
    "Agenda",
    "Comparison",
    "Plan",
    "Progress",
    "Segments",
    "Study",
    "Trained",
    "ValidationReport",
    "best_model_agenda",
    "check_metric",
    "check_request",
    "compare",
    "comparison_agenda",
    "cross_validate",
    "evaluate",
    "train",
    "train_best",
]
