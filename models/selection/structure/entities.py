"""Finds the column that says whom or what each row is about, such as a patient or a machine.

It has many values, which repeat. It is certain if the rows of a value stand together in the file, and
doubtful if they are scattered. Unless its name says that it is an ID, the rows must show that it acts as one.
"""

from collections.abc import Sequence

import numpy as np

from models.selection.planning.folds import by_first_appearance
from models.selection.structure import names
from models.selection.structure.findings import MOST_MISSING, Column, Finding, spread_over

FEWEST_NAMED = 10  # values, under an ID's name
FEWEST_UNNAMED = 20
FEWEST_ROWS_EACH = 1.5  # on average
LARGEST_SHARE = 0.2  # of the rows, for one value; a category or a count has a few values that dominate
LONGEST_ID = 64  # characters
MOST_RUNS_EACH = 1.1  # on average, for rows that stand together
MOSTLY_ADJACENT = 0.8  # of the repeats, which is enough under an ID's name, as when files were appended
MOST_UNEVEN = 2.5  # the size of a random row's group, over the mean size; a category's levels are less even
JUDGED_ROWS = 10_000  # of a scattered column without an ID's name; each whole-number column may be one
BEYOND_CHANCE = 5.0  # standard deviations; many columns are tried, and their tails are heavy
LEAST_SHARED = 0.05  # of a column's variance
LEAST_JUMP = 0.5  # of the difference between any two groups


def find_entities(columns: Sequence[Column], traits: np.ndarray) -> list[Finding]:
    """Return the columns of entities, the likeliest first.

    `traits` is (rows, some): numbers that an entity's rows may share. The first is the target, if any.
    """
    ranked = []
    for column in columns:
        if _may_be_id(column) and (finding := _judged(column, traits)):
            assert finding.values is not None
            is_named = names.says_entity(column.name)
            # Of nested IDs, the coarsest keeps the others' rows together too. Among other columns the finest
            # is the entity, and the coarser ones are its attributes.
            count = int(finding.values.max())
            ranked.append(((not finding.certain, not is_named, count if is_named else -count), finding))
    return [finding for _, finding in sorted(ranked, key=lambda pair: pair[0])]


def _may_be_id(column: Column) -> bool:
    """Return whether a sample has many short words or whole numbers, of which none dominates."""
    sample = column.values(spread_over(len(column.cells)))
    filled = sample[~np.isnan(sample)]
    if column.type == "date" or len(filled) < (1 - MOST_MISSING) * len(sample) or (filled % 1).any():
        return False
    distinct, sizes = np.unique(filled, return_counts=True)
    if column.levels and max(len(column.levels[int(code)]) for code in distinct[:100]) > LONGEST_ID:
        return False
    return bool(len(sizes) >= FEWEST_NAMED and sizes.max() <= LARGEST_SHARE * len(filled))


def _judged(column: Column, traits: np.ndarray) -> Finding | None:
    is_named = names.says_entity(column.name)
    is_kind = names.says_kind(column.name)
    values = column.values()
    filled = values[~np.isnan(values)]
    adjacent_repeats = int(np.count_nonzero(filled[1:] == filled[:-1]))
    runs = len(filled) - adjacent_repeats
    if not is_named and len(filled) < FEWEST_ROWS_EACH * runs:  # scattered, or hardly repeated
        is_doubtful = not is_kind and _is_scattered_id(column, traits)
        return _finding(column, certain=False) if is_doubtful else None

    count = len(np.unique(filled))
    if count < (FEWEST_NAMED if is_named else FEWEST_UNNAMED) or len(filled) < FEWEST_ROWS_EACH * count:
        return None
    if is_named:
        return _finding(column, certain=adjacent_repeats >= MOSTLY_ADJACENT * (len(filled) - count))
    if not _acts_as_id(column, slice(None), traits):
        return None
    return _finding(column, certain=runs <= MOST_RUNS_EACH * count and not is_kind)


def _is_scattered_id(column: Column, traits: np.ndarray) -> bool:
    """Return whether the column's values repeat about equally often, and the target follows them as IDs."""
    rows = slice(JUDGED_ROWS)
    values = column.values(rows)
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if len(sizes) < FEWEST_UNNAMED or sizes.mean() < FEWEST_ROWS_EACH:
        return False
    is_even = np.average(sizes, weights=sizes) <= MOST_UNEVEN * sizes.mean()
    return bool(is_even) and _acts_as_id(column, rows, traits[:, :1])


def _acts_as_id(column: Column, rows: slice, traits: np.ndarray) -> bool:
    """Return whether the rows of one value share a trait, and a number's neighbours in value do not.

    Rows of one age are alike too, but hardly more than those of the next age. Patient 17 says nothing of 18.
    """
    values = column.values(rows)
    known = ~np.isnan(values)
    _, groups, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    jumps = []
    for trait in traits[rows][known].T:
        if np.ptp(trait) == 0 or abs(np.corrcoef(trait, values[known])[0, 1]) > 0.999:
            continue  # a constant, or the column itself
        means = np.bincount(groups, trait) / sizes
        # A one-way analysis of variance.
        within = np.sum((trait - means[groups]) ** 2) / (len(trait) - len(sizes))
        between = sizes @ (means - trait.mean()) ** 2 / (len(sizes) - 1)
        shared = (between - within) / sizes.mean()  # the variance of the groups' true means
        by_chance = within * np.sqrt(2 / (len(sizes) - 1) + 2 / (len(trait) - len(sizes)))
        if between - within > BEYOND_CHANCE * by_chance and shared > LEAST_SHARED * trait.var():
            # Half the squared step between unrelated means would be `shared`, once their noise is taken off.
            precision = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
            step = (precision @ np.diff(means) ** 2 - within * len(precision)) / precision.sum()
            jumps.append(step / 2 / shared)
    return bool(jumps) and (column.levels is not None or bool(np.median(jumps) >= LEAST_JUMP))


def _finding(column: Column, certain: bool) -> Finding:
    """Number the column's entities. A row without an ID is one of its own."""
    values = column.values()
    groups = np.unique(values, return_inverse=True, equal_nan=False)[1]
    has_gaps = bool(np.isnan(values).any())
    return Finding("groups", column.name, by_first_appearance(groups), certain, has_gaps)
