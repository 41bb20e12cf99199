"""Warnings about cells that an encoder could make nothing of. Each cause gets one, whatever it touches."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from scipy.special import bdtrc

from models.errors import AnswerWarning

# level: a category's level, or its missing cell, that training never saw
# terms: a text that holds no known term
# text:  a missing text, in a column where training had none
# vector: a missing vector, likewise
Kind = Literal["level", "terms", "text", "vector"]
Unknowns: TypeAlias = dict[tuple[Kind, str], int]  # how many rows, by kind and column name

_SURPRISING = 0.001  # the chance of so many new levels, if they came twice as often as expected
_MOST_NAMED = 5


def unknown_warnings(unknowns: Unknowns, rows: int, new_shares: Mapping[str, float]) -> list[AnswerWarning]:
    """Return the warnings for `rows` rows. `new_shares` says, by column, how often a new level is normal."""
    levels = [
        column
        for (kind, column), count in unknowns.items()
        if kind == "level" and _are_surprising(count, rows, new_shares[column])
    ]
    texts = [column for kind, column in unknowns if kind == "terms"]
    # A row with blank fields has one fault, whether they are categories or texts.
    (levels or texts).extend(column for kind, column in unknowns if kind == "text")
    warnings = []
    if levels:
        message = (
            f"{_columns_hold(levels)} a level, or a missing cell, that training never saw. "
            "It counts as none of the known levels, or as a rare one in a column of many."
        )
        warnings.append(AnswerWarning("unseen_category", message))
    if texts:
        message = (
            f"{_columns_hold(list(dict.fromkeys(texts)))} a text with no term that the model knows, so the "
            "answer for that row does not depend on its words."
        )
        warnings.append(AnswerWarning("no_known_terms", message))
    if vectors := [column for kind, column in unknowns if kind == "vector"]:
        message = (
            f"{_columns_hold(vectors)} a missing vector, which training never saw. It counts as the mean."
        )
        warnings.append(AnswerWarning("missing_vector", message))
    return warnings


def _are_surprising(new_levels: int, rows: int, usual_share: float) -> bool:
    """Return whether so many rows with a new level are far more than training foretold.

    A row alone is surprising only if none were foretold, and then it is so among any other rows. Single rows
    of different callers rely on that: they share a pass as long as that pass gives no warning.
    """
    rate = min(2 * max(usual_share, _SURPRISING), 1)
    return usual_share == 0 or bdtrc(new_levels - 1, rows, rate) < _SURPRISING


def _columns_hold(names: Sequence[str]) -> str:
    listed = ", ".join(map(repr, names[:_MOST_NAMED]))
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    return f"Column {listed} holds" if len(names) == 1 else f"Columns {listed} hold"
