"""Chooses the features of a training table, and learns how each one is written."""

from collections.abc import Sequence

from models.data.frame import ColumnType, Feature, Frame
from models.errors import AnswerWarning
from models.numerics.runtime.threads import parallel_map
from service.errors import ApiError
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import listed, quoted
from service.tables.cells.values import levels_of
from service.tables.cells.vectors import learn_vectors
from service.tables.column import Column
from service.tables.options import Roles
from service.tables.predicting.typed_columns import assemble
from service.tables.schema import Style
from service.tables.table import Table
from service.tables.training.column_types import infer_type
from service.tables.training.identifiers import SURE_ROWS, counts_rows, is_identifier
from service.tables.training.styles import coded_style, learn_values
from service.tables.training.suspect_columns import similar_levels, unknown_spelling

_ROWS_A_THREAD = 20_000


def choose_features(
    table: Table, roles: Roles, target: Column, helpers: Sequence[Column], missing: frozenset[str]
) -> tuple[list[tuple[Column, ColumnType]], list[AnswerWarning]]:
    """Return the features with their types. `helpers` (weights, groups, times) are features only if named."""
    types = {table.column(name, "types"): kind for name, kind in (roles.types or {}).items()}
    excluded = set(table.select(roles.exclude or (), "exclude"))
    if roles.features is None:
        candidates = [column for column in table.columns if column is not target and column not in helpers]
    else:
        candidates = table.select(roles.features, "features")
        if target in candidates:
            raise ApiError.at(
                422, f"The target {quoted(target.name)} cannot also be a feature.", field="features"
            )
    candidates = [column for column in candidates if column not in excluded]
    kinds = parallel_map(  # Arrow's casts, which take most of the time, release the GIL
        lambda column: types.get(column.checked()) or infer_type(column, missing),
        candidates,
        most_threads=1 + len(table) // _ROWS_A_THREAD,
    )
    typed = list(zip(candidates, kinds, strict=True))
    left_out = _identifiers(typed, types) if roles.features is None else {}

    warnings = []
    for column, kind in typed:
        outcome = "was left out" if column in left_out else f"was read as {kind}"
        is_suspect = kind in ("category", "text") and column not in types
        if is_suspect and (misread := unknown_spelling(column, outcome)):
            warnings += misread
        elif column in left_out:
            message = (
                f"The column {quoted(column.name)} {left_out[column]}, like an identifier, and was "
                "left out. Name it in `features` or `types` to use it."
            )
            warnings.append(AnswerWarning("identifier_column", message))
    typed = [(column, kind) for column, kind in typed if column not in left_out]
    if not typed:
        reasons = " ".join(warning.message for warning in warnings[:3])
        raise ApiError.at(422, f"No column is left to learn from. {reasons}".strip(), field="features")
    return typed, warnings


def _identifiers(
    typed: list[tuple[Column, ColumnType]], given: dict[Column, ColumnType]
) -> dict[Column, str]:
    """Return the columns to leave out, each with the reason. Less sure ones stay if nothing else would."""
    inferred = [(column, kind) for column, kind in typed if column not in given]
    distinct = {column: "differs in every row" for column, kind in inferred if is_identifier(column, kind)}
    counters = {column: "counts the rows" for column, kind in inferred if counts_rows(column, kind)}
    if len(counters | distinct) < len(typed):
        return counters | distinct
    return {column: reason for column, reason in distinct.items() if len(column) >= SURE_ROWS}


def learn_features(
    typed: Sequence[tuple[Column, ColumnType]], conventions: Conventions, missing: frozenset[str]
) -> tuple[Frame, dict[str, Style], list[AnswerWarning]]:
    """Read the features' cells, and return them with each column's style and any warnings."""
    features = [Feature(column.name, kind) for column, kind in typed]
    values, coded, styles, warnings, empty = {}, [], {}, [], []
    for (column, kind), feature in zip(typed, features, strict=True):
        if kind == "vector":
            vectors, length = learn_vectors(column, missing)
            styles[column.name] = Style(may_say_total=False, length=length)
            coded.append(vectors)
        elif feature.is_coded:
            styles[column.name] = coded_style(column, kind, missing)
            coded.append(levels_of(column, kind, styles[column.name], missing))
            warnings += similar_levels(column.name, coded[-1]) if kind == "category" else []
            empty += [] if coded[-1].texts else [column.name]
        else:
            values[column], styles[column.name] = learn_values(column, kind, conventions, missing)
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
    return assemble(features, len(typed[0][0]), list(values.values()), coded), styles, warnings
