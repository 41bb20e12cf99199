"""Which columns of a training table are features, and how each is written."""

from collections.abc import Sequence
from functools import partial
from unicodedata import normalize

import numpy as np

from models.data.frame import ColumnType, Feature, Frame
from models.errors import AnswerWarning
from service.errors import ApiError
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import boolean_levels, listed, quoted
from service.tables.cells.values import levels_of, values_of
from service.tables.column import Coded, Column, read_ahead
from service.tables.options import Roles
from service.tables.predicting.typed_columns import assemble
from service.tables.schema import Style
from service.tables.table import Table
from service.tables.training.column_types import common_unit, infer_type, is_identifier

_LEVELS_WORTH_COMPARING = 1000


def choose_features(
    table: Table, roles: Roles, target: Column, helpers: Sequence[Column], missing: frozenset[str]
) -> tuple[list[tuple[Column, ColumnType]], list[AnswerWarning]]:
    """`helpers` are the columns of weights, groups and times, which are features only if named so."""
    types = {table.column(name, "types"): kind for name, kind in (roles.types or {}).items()}
    excluded = {table.column(name, "exclude") for name in roles.exclude or ()}
    if roles.features is None:
        candidates = [column for column in table.columns if column is not target and column not in helpers]
    else:
        candidates = list(dict.fromkeys(table.column(name, "features") for name in roles.features))
        if target in candidates:
            raise ApiError.at(
                422, f"The target {quoted(target.name)} cannot also be a feature.", field="features"
            )
    candidates = [column for column in candidates if column not in excluded]
    read_ahead(candidates, None if roles.task == "regression" else target)
    kinds = [types.get(column.checked()) or infer_type(column, missing) for column in candidates]

    typed, warnings = [], []
    for column, kind in zip(candidates, kinds, strict=True):
        if roles.features is None and column not in types and is_identifier(column, kind):
            message = (
                f"The column {quoted(column.name)} differs in every row, like an identifier, and was "
                "left out. Name it in `features` or `types` to use it."
            )
            warnings.append(AnswerWarning("identifier_column", message))
        else:
            typed.append((column, kind))
    if not typed:
        reasons = " ".join(warning.message for warning in warnings[:3])
        raise ApiError.at(422, f"No column is left to learn from. {reasons}".strip(), field="features")
    return typed, warnings


def learn_features(
    typed: Sequence[tuple[Column, ColumnType]], conventions: Conventions, missing: frozenset[str]
) -> tuple[Frame, dict[str, Style], list[AnswerWarning]]:
    features = [Feature(column.name, kind) for column, kind in typed]
    values, coded, styles, warnings, empty = [], [], {}, [], []
    for (column, kind), feature in zip(typed, features, strict=True):
        if feature.is_coded:
            booleans = boolean_levels(column.coded.without(missing).texts) if kind == "category" else ()
            styles[column.name] = Style(booleans=booleans)
            coded.append(levels_of(column, kind, styles[column.name], missing))
            warnings += similar_levels(column.name, coded[-1]) if kind == "category" else []
            empty += [] if coded[-1].texts else [column.name]
        else:
            numbers, styles[column.name] = learn_values(column, kind, conventions, missing)
            values.append(numbers)
    for column, kind in typed:
        # A column of whole numbers shows no decimal mark of its own; a later column may have.
        if kind in ("number", "date") and not styles[column.name].convention:
            styles[column.name] = styles[column.name]._replace(
                convention=conventions.known(column.name, kind)
            )
    if empty:
        warnings.append(
            AnswerWarning("empty_column", f"There are no values to learn from in {listed(empty)}.")
        )
    return assemble(features, len(typed[0][0]), values, coded), styles, warnings


def learn_values(
    column: Column, kind: str, conventions: Conventions, missing: frozenset[str]
) -> tuple[np.ndarray, Style]:
    """A training column of numbers or dates."""
    unit = common_unit(column) if kind == "number" else ""
    values = values_of(column, kind, conventions, Style(unit=unit), missing)
    convention = conventions.of(column.written if kind == "number" else column, kind)
    beyond_one = kind == "number" and any((np.abs(part) > 1).any() for part in (values[:1000], values))
    return values, Style(convention, unit, beyond_one)


def similar_levels(name: str, levels: Coded) -> list[AnswerWarning]:
    """Levels that differ only in letter case, width or a final full stop may be one, mistyped; or not.

    The warning gives rows and quotes no cell, since any key may read a model's record.
    """
    if len(levels.texts) > _LEVELS_WORTH_COMPARING:
        return []
    folded = [text.casefold().rstrip(".") for text in map(partial(normalize, "NFKC"), levels.texts)]
    seen: dict[str, int] = {}
    for code, level in enumerate(folded) if len(set(folded)) < len(folded) else ():
        if (twin := seen.setdefault(level, code)) != code:
            first, second = sorted(map(levels.first_row, (twin, code)))
            message = (
                f"In {quoted(name)}, rows {first} and {second} differ only in letter case, width or a "
                "final full stop, and count as different values."
            )
            return [AnswerWarning("similar_levels", message)]
    return []
