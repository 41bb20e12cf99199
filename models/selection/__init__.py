"""Validation and tuning. The modules here are the verbs; the folders hold the steps that they share.

A `Plan` is what the caller asked of validation. A `Study` is one recipe's plan worked out for one table:
its folds, and its *candidates*, which are a grid's settings. An *entry* is one row held out by one fold.

Each folder imports only those before it:
- `scoring` sums the entries' answers on a `Scorecard`, and reports metrics and intervals;
- `planning` makes studies, before anything is fitted;
- `running` fits a study's candidates within a `Budget` of time, and keeps their answer for each entry;
- `structure` finds a table's clock, entities or copies, which decide the default folds;
- `diagnostics` finds reasons to doubt the result.
"""

from models.selection.best_model import best_model_studies, train_best
from models.selection.comparison import Comparison, compare, comparison_studies
from models.selection.cross_validation import ValidationReport, cross_validate
from models.selection.evaluation import Segments, evaluate
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study, check_metric, check_request
from models.selection.running.budget import Budget
from models.selection.running.parts import count_parts, run_part
from models.selection.running.progress import Progress
from models.selection.scoring.metrics import METRICS
from models.selection.strings import choose_both_ways, defaults_for_text
from models.selection.structure import choose_folds, evident_scheme
from models.selection.training import Trained, train

__all__ = [
    "METRICS",
    "Budget",
    "Comparison",
    "Plan",
    "Progress",
    "Segments",
    "Study",
    "Trained",
    "ValidationReport",
    "best_model_studies",
    "check_metric",
    "check_request",
    "choose_both_ways",
    "choose_folds",
    "compare",
    "comparison_studies",
    "count_parts",
    "cross_validate",
    "defaults_for_text",
    "evaluate",
    "evident_scheme",
    "run_part",
    "train",
    "train_best",
]
