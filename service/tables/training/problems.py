"""Turns a table and the roles of its columns into a problem, to learn from or to evaluate a model on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from models.data.frame import ColumnType, Frame, Label, label_text
from models.data.gaps import MOST_MISSING, filled_groups, filled_times
from models.data.problem import Problem
from models.errors import AnswerWarning
from service.errors import ApiError
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import clean, listed, quoted
from service.tables.cells.values import levels_of, values_of
from service.tables.column import Coded, Column, Origin, column_of_values
from service.tables.formats.non_data_rows import refuse_repeated_header, refuse_totals_row
from service.tables.options import Limits, Roles
from service.tables.predicting.typed_columns import frame_of_batch, named, typed_columns
from service.tables.schema import Style, TableSchema
from service.tables.table import Table
from service.tables.training.column_types import infer_type
from service.tables.training.features import choose_features, learn_features
from service.tables.training.labels import classes_of, marks_in_target, match_classes
from service.tables.training.styles import learn_values
from service.tables.training.suspect_columns import sentinel_values, similar_levels


class Learnable(NamedTuple):
    problem: Problem
    schema: TableSchema
    warnings: list[AnswerWarning]


def build_problem(table: Table, roles: Roles, limits: Limits) -> Learnable:
    """Type a training table, and return its problem with the schema by which to read later tables."""
    refuse_repeated_header(table)
    missing = frozenset(clean(label_text(text)) for text in roles.missing or ()) - {""}
    target, field = _target_column(table, roles.target, roles.labels)
    options = {"weight": roles.weight, "cv.groups": roles.groups, "cv.time": roles.time}
    helpers = {option: table.column(name, option) for option, name in options.items() if name is not None}
    typed, warnings = choose_features(table, roles, target, list(helpers.values()), missing)
    regression = roles.task == "regression"
    surveyed = [*typed, (target, "number")] if regression else typed
    conventions = Conventions(table.reading, table.delimiter, lambda: surveyed)

    frame, styles, remarks = learn_features(typed, conventions, missing)
    refuse_totals_row(table, frame.numbers)
    measured = _measured_columns(typed, frame)
    classes, marks = None, []
    finds_marks = roles.missing is None or bool(roles.missing)
    if regression:
        values, styles[target.name] = learn_values(target, "number", conventions, missing)
        measured[target] = values
    else:
        marks = marks_in_target(target.checked().coded.without(missing).texts) if finds_marks else []
        as_sent = table.is_json or field == "labels"
        classes, values = classes_of(target, as_sent, missing.union(marks), limits, field)
        remarks += similar_levels(target.name, Coded([label_text(label) for label in classes], values))
        if target.plain_numbers:
            measured[target] = np.where(values >= 0, target.plain_numbers.values, np.nan)
    remarks += sentinel_values(measured, {**dict(typed), target: "number"})
    usable, dropped = _labelled_rows(values, classes, field, marks)

    problem = Problem(frame, values, classes, np.arange(len(table)))
    if column := helpers.get("weight"):
        weights = _weights(column, conventions, missing, usable)
        problem, usable = replace(problem, weights=weights), usable & (weights > 0)
        if weightless := np.count_nonzero(weights == 0):
            dropped.append(AnswerWarning("zero_weights", f"{weightless:,} row(s) of weight 0 were left out."))
    if column := helpers.get("cv.groups"):
        groups = levels_of(column, "category", Style(), missing).codes
        _require_most(column, groups >= 0, usable, "`cv.groups` needs a group in most rows.")
        problem = replace(problem, groups=filled_groups(groups))
    if column := helpers.get("cv.time"):
        kind = "date" if infer_type(column, missing) == "date" else "number"
        times = learn_values(column, kind, conventions, missing)[0]
        _require_most(column, ~np.isnan(times), usable, "`cv.time` needs a date or a number in most rows.")
        problem = replace(problem, times=filled_times(times))
    problem = _usable_part(problem, usable)
    if problem.weights is not None:
        problem = _without_empty_classes(problem)

    target_name = target.name if field == "target" else None
    option = _missing_option(missing, marks, frame) if finds_marks else ()
    schema = TableSchema(
        frame.features, target_name, styles, missing, tuple(table.names), table.delimiter, option
    )
    limits.check_numbers(len(table) * schema.cells_per_row)
    return Learnable(problem, schema, table.warnings + warnings + remarks + dropped)


def _measured_columns(typed: Sequence[tuple[Column, ColumnType]], frame: Frame) -> dict[Column, np.ndarray]:
    """Return the values of each feature that is a number or a date."""
    columns = [column for column, kind in typed if kind in ("number", "date")]
    return dict(zip(columns, frame.numbers.T, strict=True))


def _missing_option(missing: frozenset[str], marks: list[str], frame: Frame) -> tuple[str, ...]:
    """Spell out the target's marks, but for those that are levels of a feature: `missing` covers all columns.

    The empty cell stands in for an empty list, which would make every mark a class.
    """
    spelled = [mark for mark in marks if not any(mark in levels for levels in frame.levels)]
    return tuple(sorted(missing.union(spelled))) or ("",)


def labelled_problem(
    table: Table,
    schema: TableSchema,
    classes: Sequence[Label] | None,
    target: str | None = None,
    labels: Sequence[Any] | None = None,
) -> tuple[Problem, list[AnswerWarning]]:
    """Return rows to evaluate a model on. Without `target` and `labels`, the target is that of training.

    The problem's classes are the model's, followed by any labels that it never learned.
    """
    table = named(table, schema, has_target=True)
    if target is None and labels is None and table.labels is None:
        target = schema.target
    column, field = _target_column(table, target, labels)
    trained_name = schema.target or column.name
    surveyed = typed_columns(table, schema) + ([] if classes else [(column.called(trained_name), "number")])
    conventions = Conventions(table.reading, table.delimiter, lambda: surveyed, schema)
    frame = frame_of_batch(table, schema, conventions)
    refuse_totals_row(table, frame.numbers, schema=schema)
    if classes is None:
        values = values_of(surveyed[-1][0], "number", conventions, schema.style(trained_name), schema.missing)
    else:
        classes, values = match_classes(column, classes, schema.missing)
    usable, warnings = _labelled_rows(values, classes, field)
    problem = Problem(frame, values, None if classes is None else tuple(classes), np.arange(len(table)))
    return _usable_part(problem, usable), table.warnings + warnings


def segments_of(
    table: Table, schema: TableSchema, by: str, problem: Problem
) -> tuple[str, Sequence[str], np.ndarray]:
    """Return the name of the column `by`, its levels, and the code of each of the problem's rows."""
    column = named(table, schema, has_target=True).column(by, "by")
    coded = levels_of(column, "category", schema.style(column.name), schema.missing)
    return column.name, coded.texts, coded.codes[problem.row_numbers]


def _target_column(table: Table, target: str | None, labels: Sequence[Any] | None) -> tuple[Column, str]:
    """Return the column to predict, and the option that gave it."""
    labels = table.labels if labels is None else labels
    if target is not None and labels is None:
        return table.column(target, "target"), "target"
    if target is not None or labels is None:
        message = "Give either `target`, the column to predict, or `labels`, its values as a list."
        raise ApiError.at(422, message, field="target")
    if len(labels) != len(table):
        message = f"`labels` has {len(labels):,} values, but the table has {len(table):,} rows."
        raise ApiError.at(422, message, field="labels")
    name = "labels"
    while table.matches(name):  # styles and conventions go by name
        name += "_"
    return column_of_values(name, labels, Origin()), "labels"


def _labelled_rows(
    values: np.ndarray, classes: Sequence[Label] | None, field: str, marks: Sequence[str] = ()
) -> tuple[np.ndarray, list[AnswerWarning]]:
    labelled = ~np.isnan(values) if classes is None else values >= 0
    if labelled.all():
        return labelled, []
    if not labelled.any():
        raise ApiError.at(422, "The target has no values.", field=field)
    count, first = np.count_nonzero(~labelled), labelled.argmin()
    message = f"{count:,} row(s) with no target value were dropped, the first being row {first}."
    if marks:
        message += f" {listed(marks)} counted as no value; set `missing` to [] if that is a class."
    return labelled, [AnswerWarning("missing_target", message)]


def _weights(
    column: Column, conventions: Conventions, missing: frozenset[str], usable: np.ndarray
) -> np.ndarray:
    weights = learn_values(column, "number", conventions, missing)[0]
    _require(column, (weights >= 0) | ~usable, "`weight` needs a number of 0 or more in every row.")
    if not (weights[usable] > 0).any():
        raise ApiError.at(422, f"Every weight in {quoted(column.name)} is 0.", field="weight")
    # Counts act as repeated rows. Shares would act as a tiny table, which any penalty would flatten.
    return weights / min(weights[usable & (weights > 0)].mean(), 1.0)


def _require(column: Column, fine: np.ndarray, message: str) -> None:
    if not fine.all():
        raise column.error(int(fine.argmin()), message)


def _require_most(column: Column, is_known: np.ndarray, usable: np.ndarray, message: str) -> None:
    """Refuse a column of `cv` that is mostly gaps. A recipe names it, so a few must not stop a retraining."""
    if is_known[usable].mean() < 1 - MOST_MISSING:
        _require(column, is_known | ~usable, message)


def _usable_part(problem: Problem, usable: np.ndarray) -> Problem:
    """Return the usable rows in writable arrays. Arrow's are read-only, which kernels do not take."""
    if not usable.all():
        return problem.take(np.flatnonzero(usable))
    per_row = {name: getattr(problem, name) for name in ("target", "weights", "groups", "times")}
    return replace(problem, **{name: values.copy() for name, values in per_row.items() if values is not None})


def _without_empty_classes(problem: Problem) -> Problem:
    """Drop the classes that had only rows of weight 0."""
    if problem.classes is None:
        return problem
    present, target = np.unique(problem.target, return_inverse=True)
    if len(present) < 2:
        raise ApiError.at(422, "Only one class has rows with a weight above 0.", field="weight")
    return replace(
        problem, target=target.astype(np.int32), classes=tuple(problem.classes[index] for index in present)
    )
