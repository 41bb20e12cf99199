"""What a key that may not see training rows is not shown of a version's record.

It is taken out as the record is read, so that the records of earlier releases are covered too.
"""

from typing import TypeVar

from models.errors import WarningJson
from models.selection import ValidationReport
from service.actor import Actor
from service.store.registry.records import Outline, Version

Record = TypeVar("Record", bound=Outline)

# These speak only of columns, classes, counts and scores. Any other warning may quote a cell.
_OPEN_WARNINGS = frozenset(
    {
        *("identifier_column", "empty_column", "target_leak", "duplicate_rows", "small_class"),
        *("folds_inferred", "doubtful_folds", "fewer_folds", "pooled_ranking", "grid_cut_short"),
        *("not_converged", "folds_not_converged", "separable_data", "metric_undefined", "numbered_classes"),
        *("no_better_than_baseline", "constant_model", "poor_probabilities", "few_flagged"),
    }
)
_WITHHELD = "This warning is about the training table, and only a key with the train scope can read it."
_SMALLEST_FOLD_SHOWN = 10  # the score of a smaller one tells of single rows


def summary_for(actor: Actor, record: Record) -> Record:
    """Return a record or its summary without the warnings' words that the actor may not read."""
    if actor.allows("train"):
        return record
    shown = record.copy()
    shown["warnings"] = _without_cells(record["warnings"])
    return shown


def record_for(actor: Actor, record: Version) -> Version:
    """Return a whole record without anything about single training rows, unless the actor may see those."""
    if actor.allows("train"):
        return record
    shown = summary_for(actor, record)
    if record["validation"]:
        shown["validation"] = _without_rows(record["validation"])
    if "recipe" in record:  # it may hold the labels that came beside a file
        shown["recipe"] = {name: value for name, value in record["recipe"].items() if name != "labels"}
    return shown


def _without_rows(report: ValidationReport) -> ValidationReport:
    shown = report.copy()
    shown.pop("predictions", None)
    shown.pop("probabilities", None)
    if any(fold["size"] < _SMALLEST_FOLD_SHOWN for fold in report["folds"]):
        shown["folds"] = []
    shown["warnings"] = _without_cells(report["warnings"])
    return shown


def _without_cells(warnings: list[WarningJson]) -> list[WarningJson]:
    return [
        warning if warning["code"] in _OPEN_WARNINGS else {"code": warning["code"], "message": _WITHHELD}
        for warning in warnings
    ]
