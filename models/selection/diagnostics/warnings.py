"""Reasons to doubt a validation, looked for unasked."""

import json
from collections.abc import Iterable

import numpy as np

from models.errors import AnswerWarning
from models.selection.diagnostics.leaks import copies_across_folds, revealing_columns
from models.selection.planning.scheme import Doubt
from models.selection.planning.study import Study
from models.selection.running.search import Search
from models.selection.scoring.metrics import BY_NAME, RANKING
from models.selection.scoring.report import Summary

MOST_NAMES = 5
TOLERATED_COPIES = 0.01  # of the rows: fewer cannot move a score by more than a point
LOW_RECALL = 0.25
FAR_WORSE = 1.1  # times the baseline's log loss


def data_warnings(study: Study) -> list[AnswerWarning]:
    """Return the warnings about the table and the folds, which hold whatever the classifier."""
    problem = study.problem
    folds = study.folds
    warnings = [_doubtful_folds(doubt) for doubt in study.plan.doubts]
    if study.plan.inferred:
        warnings.insert(0, AnswerWarning("folds_inferred", study.meaning))
    warnings += [
        AnswerWarning(
            "target_leak",
            f"The column {name!r:.80} alone gives the target away. If it is not known at the time of a "
            "prediction, put it in `exclude`; the scores say nothing until then.",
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
    if isinstance(asked := study.plan.folds, int) and folds.per_repeat < (study.plan.folds_fitted or asked):
        fault = (
            "has too few times, or too little to learn from at first," if folds.forward else "is too small"
        )
        message = f"The table {fault} for {asked} folds; {folds.per_repeat} were used."
        warnings.append(AnswerWarning("fewer_folds", message))
    if problem.classes is None:
        return warnings
    counts = np.bincount(problem.target)
    needed = 2 if study.plan.folds == "loo" else folds.per_repeat
    if len(small := np.flatnonzero((counts > 0) & (counts < needed))):
        named = listing(f"{problem.classes[index]!r:.80} ({counts[index]})" for index in small)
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


def _doubtful_folds(doubt: Doubt) -> AnswerWarning:
    column = f"{doubt['column']!r:.80}"
    other_rows = {
        "time": f"later rows by {column}",
        "groups": f"new values of {column}",
        "consecutive": "rows from another part of the file, whose neighbouring rows are alike",
    }[doubt["kind"]]
    message = (
        f"The scores may be too good. A quick model's {doubt['metric']} is {_figure(doubt['score'])} on "
        f"these folds, but {_figure(doubt['score_with_cv'])} on {other_rows}. If the model will meet such "
        f"rows, set cv to {json.dumps(doubt['cv'], ensure_ascii=False)}."
    )
    return AnswerWarning("doubtful_folds", message)


def _figure(score: float) -> str:
    return f"{score:,.0f}" if 100 <= score < 1e15 else f"{score:.3g}"


def search_warnings(study: Study, found: Search, unconverged: int) -> list[AnswerWarning]:
    warnings = []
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
    if unreached := found.unreached:
        message = f"Time ran out for {unreached} of {total} candidates; the best of the rest was chosen."
        warnings.append(AnswerWarning("grid_cut_short", f"{message} Raise time_budget to try them all."))
    if np.isnan(found.results[found.best].score) and total > 1:
        message = f"{study.metric} is undefined for every candidate, so the first was taken."
        warnings.append(AnswerWarning("metric_undefined", f"{message} Use another metric, or fewer folds."))
    return warnings


def model_warnings(study: Study, summary: Summary) -> list[AnswerWarning]:
    """Return the warnings about the model's scores. One that learned nothing gets only that warning."""
    if useless := _no_better_than_baseline(study, summary):
        return [useless]
    return [each for each in (_poor_probabilities(study, summary), _few_flagged(study, summary)) if each]


def _clears_baseline(summary: Summary, metric: str) -> bool:
    """Return whether the whole interval is better than the baseline. An undefined metric passes."""
    bounds, baseline, sign = summary["intervals"][metric], summary["baseline"][metric], BY_NAME[metric].sign
    return bounds is None or baseline is None or all(sign * bound > sign * baseline for bound in bounds)


def _no_better_than_baseline(study: Study, summary: Summary) -> AnswerWarning | None:
    metric = study.metric
    if metric == "accuracy" and study.recipe.costs:
        metric = "cost"
    elif metric in ("precision", "recall", "f1", "mcc"):  # these flatter, or cannot score, a constant answer
        metric = "balanced_accuracy"
    # A model that ranks the rows well has learned something, whatever its labels or probabilities score.
    ranks_well = (
        summary["intervals"].get("roc_auc")
        and not study.folds.leave_one_out
        and _clears_baseline(summary, "roc_auc")
    )
    if _clears_baseline(summary, metric) or (ranks_well and metric not in (*RANKING, "cost")):
        return None
    low, high = summary["intervals"][metric] or (np.nan, np.nan)
    constant = "the mean" if study.problem.classes is None else "the commonest class"
    message = (
        f"By {metric}, the model ({summary['metrics'][metric]:.3g}; 95% interval {low:.3g} to {high:.3g}) "
        f"is not clearly better than always giving {constant} ({summary['baseline'][metric]:.3g})."
    )
    return AnswerWarning("no_better_than_baseline", message)


def _poor_probabilities(study: Study, summary: Summary) -> AnswerWarning | None:
    """Warn of a log loss that is worse than the baseline's, either by far or beyond doubt."""
    loss, baseline = summary["metrics"].get("log_loss"), summary["baseline"].get("log_loss")
    bounds = summary["intervals"].get("log_loss")
    if not (loss and baseline and bounds) or (loss <= FAR_WORSE * baseline and bounds[0] <= baseline):
        return None
    remedy = (
        "Do not rely on them"
        if study.recipe.calibrate
        else "To use them, train with `calibrate` or tune by log_loss"
    )
    message = (
        f"The model has learned something, but its probabilities are too sure: they score worse (log loss "
        f"{loss:.3g}) than always giving the classes' shares ({baseline:.3g}). {remedy}."
    )
    return AnswerWarning("poor_probabilities", message)


def _few_flagged(study: Study, summary: Summary) -> AnswerWarning | None:
    recall, auc = summary["metrics"].get("recall"), summary["metrics"].get("roc_auc")
    chosen = study.recipe.threshold is not None or study.recipe.costs
    if summary["positive"] is None or chosen or recall is None or recall >= LOW_RECALL or auc is None:
        return None
    needs = "" if summary["operating_points"] else ", with `calibrate`"
    message = (
        f"The model ranks the rows (roc_auc {auc:.2f}) but flags only {recall:.0%} of the "
        f'{summary["positive"]!r:.80} ones. Train with a threshold such as {{"recall": 0.8}}{needs}; '
        "operating_points shows what each one gives."
    )
    return AnswerWarning("few_flagged", message)


def listing(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - MOST_NAMES} more" if len(listed) > MOST_NAMES else ""
    return ", ".join(listed[:MOST_NAMES]) + more
