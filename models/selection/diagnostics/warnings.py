"""Reasons to doubt a validation, looked for unasked."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from models.errors import AnswerWarning
from models.selection.diagnostics.leaks import copies_across_folds, revealing_columns
from models.selection.planning.study import Study
from models.selection.running.search import Search
from models.selection.scoring.metrics import BY_NAME

DATA_CODES = ("target_leak", "duplicate_rows", "small_class", "pooled_ranking", "fewer_folds")
MOST_NAMES = 5
TOLERATED_COPIES = 0.01  # of the rows: fewer cannot move a score by more than a point


def data_warnings(study: Study) -> list[AnswerWarning]:
    """About the table and the folds, whatever the classifier."""
    problem, folds = study.problem, study.folds
    warnings = [
        AnswerWarning(
            "target_leak",
            f"The column {name!r:.80} alone gives the target away. If it is not known at the time of a "
            "prediction, put it in exclude; the scores say nothing until then.",
        )
        for name in revealing_columns(problem)[:MOST_NAMES]
    ]
    copies = copies_across_folds(problem, folds.assignment[0])
    if copies >= TOLERATED_COPIES * len(problem):
        warnings.append(
            AnswerWarning(
                "duplicate_rows",
                f"{copies:,} of {len(problem):,} rows repeat a row of another fold, in every feature and "
                "the target. If they record the same case the scores are optimistic: drop the copies, or "
                "keep them together with cv.groups.",
            )
        )
    if problem.classes is None:
        return warnings
    counts = np.bincount(problem.target)
    needed = 2 if study.plan.folds == "loo" else folds.per_repeat
    if len(small := np.flatnonzero((counts > 0) & (counts < needed))):
        named = _listing(f"{problem.classes[index]!r:.80} ({counts[index]})" for index in small)
        warnings.append(
            AnswerWarning(
                "small_class",
                f"Too few rows for {folds.per_repeat} folds in class {named}. Figures for such a class are "
                "unreliable, and a class of one row is always missed. Add rows or merge classes.",
            )
        )
    if folds.leave_one_out:
        warnings.append(
            AnswerWarning(
                "pooled_ranking",
                "Under leave-one-out, roc_auc and average_precision pool scores from different fits, which "
                "can bias them badly. Give cv.folds a number to measure them.",
            )
        )
    return warnings


def search_warnings(study: Study, found: Search, unconverged: int) -> list[AnswerWarning]:
    warnings = []
    if study.plan.folds != "loo" and study.folds.per_repeat < study.plan.folds:
        message = f"The table is too small for {study.plan.folds} folds; {study.folds.per_repeat} were used."
        warnings.append(AnswerWarning("fewer_folds", message))
    if unconverged:
        warnings.append(
            AnswerWarning(
                "folds_not_converged",
                f"The solver stopped before converging in {unconverged} of {len(study.folds)} folds; the "
                "scores are those of the models as they then stood.",
            )
        )
    total = len(study.candidates)
    if found.failures:
        first = min(found.failures)
        warnings.append(
            AnswerWarning(
                "candidate_failed",
                f"{len(found.failures)} of {total} candidates could not be fitted and have no score. For "
                f"{dict(study.candidates[first].recipe.params)}: {found.failures[first]}",
            )
        )
    if unreached := total - len(found.cards) - len(found.failures):
        message = f"Time ran out for {unreached} of {total} candidates; the best of the rest was chosen."
        warnings.append(AnswerWarning("grid_cut_short", f"{message} Raise time_budget to try them all."))
    if np.isnan(found.scores[found.best]) and total > 1:
        message = f"{study.metric} is undefined for every candidate, so the first was taken."
        warnings.append(AnswerWarning("metric_undefined", f"{message} Use another metric, or fewer folds."))
    return warnings


def baseline_warnings(study: Study, summary: dict[str, Any]) -> list[AnswerWarning]:
    metric = study.metric
    if metric == "accuracy" and study.recipe.costs:
        metric = "cost"
    elif metric in ("precision", "recall", "f1", "mcc"):  # these flatter, or cannot score, a constant answer
        metric = "balanced_accuracy"
    bounds, baseline, sign = summary["intervals"][metric], summary["baseline"][metric], BY_NAME[metric].sign
    if bounds is None or baseline is None or all(sign * bound > sign * baseline for bound in bounds):
        return []
    constant = "the mean" if study.problem.classes is None else "the commonest class"
    message = (
        f"By {metric}, the model ({summary['metrics'][metric]:.3g}; 95% interval {bounds[0]:.3g} to "
        f"{bounds[1]:.3g}) is not clearly better than always giving {constant} ({baseline:.3g})."
    )
    return [AnswerWarning("no_better_than_baseline", message)]


def _listing(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - MOST_NAMES} more" if len(listed) > MOST_NAMES else ""
    return ", ".join(listed[:MOST_NAMES]) + more
