"""Finds the column that says whom or what each row is about, such as a patient or a machine.

It has many values, which repeat. It is certain if the rows of a value stand together in the file, and
doubtful if they are scattered. A scattered column, or a number by which the file is sorted, also needs an
ID's name, or must act as an ID.
"""

from collections.abc import Sequence

import numpy as np

from models.selection.planning.folds import by_first_appearance
from models.selection.structure import names
from models.selection.structure.findings import (
    MOST_MISSING,
    Column,
    Finding,
    go_one_way,
    ranks_of,
    spread_over,
)

FEWEST_NAMED = 10  # values, under an ID's name
FEWEST_UNNAMED = 20
FEWEST_ROWS_EACH = 1.5  # on average
LARGEST_SHARE = 0.2  # of the rows, for one value; a category or a count has a few values that dominate
LONGEST_ID = 64  # characters
MOST_RUNS_EACH = 1.1  # on average, for rows that stand together
MOSTLY_ADJACENT = 0.8  # of the repeats, which is enough under an ID's name, as when files were appended
MOST_UNEVEN = 2.5  # the size of a random row's group, over the mean size; a category's levels are less even
JUDGED_ROWS = 10_000  # of a scattered column without an ID's name; each whole-number column may be one
FEWEST_VARYING = 15  # rows of a trait; a rarer flag can fall within one group by chance
BEYOND_CHANCE = 5.0  # standard deviations, as many columns are tried
LEAST_SHARED = 0.05  # of a column's variance
LEAST_JUMP = 0.5  # of the difference between any two groups


def find_entities(columns: Sequence[Column], traits: Sequence[np.ndarray]) -> list[Finding]:
    """Return the columns of entities, the likeliest first.

    `traits` are columns of numbers that an entity's rows may share. The first is the target, if any.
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
    if column.type in ("date", "vector"):
        return False
    sample = column.values(spread_over(len(column.cells)))
    filled = sample[~np.isnan(sample)]
    if len(filled) < (1 - MOST_MISSING) * len(sample) or (filled % 1).any():
        return False
    distinct, sizes = np.unique(filled, return_counts=True)
    if column.levels and max(len(column.levels[int(code)]) for code in distinct[:100]) > LONGEST_ID:
        return False
    return bool(len(sizes) >= FEWEST_NAMED and sizes.max() <= LARGEST_SHARE * len(filled))


def _judged(column: Column, traits: Sequence[np.ndarray]) -> Finding | None:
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
    stands_together = runs <= MOST_RUNS_EACH * count
    # A file that is sorted by a measurement, such as age, has its equal values together too.
    may_be_measured = column.levels is None and go_one_way(np.diff(filled))
    if (may_be_measured or not stands_together) and not _acts_as_id(column, slice(None), traits):
        return None
    return _finding(column, certain=stands_together and not is_kind)


def _is_scattered_id(column: Column, traits: Sequence[np.ndarray]) -> bool:
    """Return whether the column's values repeat about equally often, and the target follows them as IDs."""
    rows = slice(JUDGED_ROWS)
    values = column.values(rows)
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if len(sizes) < FEWEST_UNNAMED or sizes.mean() < FEWEST_ROWS_EACH:
        return False
    is_even = np.average(sizes, weights=sizes) <= MOST_UNEVEN * sizes.mean()
    return bool(is_even) and _acts_as_id(column, rows, traits[:1])


def _acts_as_id(column: Column, rows: slice, traits: Sequence[np.ndarray]) -> bool:
    """Return whether the rows of one value share a trait, and a number's neighbours in value do not.

    Rows of one age are alike too, but hardly more than those of the next age. Patient 17 says nothing of 18.
    """
    values = column.values(rows)
    known = ~np.isnan(values)
    _, groups, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    own_ranks = ranks_of(groups)
    jumps = []
    for trait in traits:
        ranks = ranks_of(trait[rows][known])  # so that no outlier decides
        varying_rows = np.count_nonzero(ranks != np.median(ranks))
        if varying_rows >= FEWEST_VARYING and not np.array_equal(ranks, own_ranks):
            jumps.append(_jumps_between_groups(ranks, groups, sizes))
    jumps = [jump for jump in jumps if jump is not None]
    return bool(jumps) and (column.levels is not None or jumps.count(True) > jumps.count(False))


def _jumps_between_groups(trait: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> bool | None:
    """Return whether the trait differs between consecutive groups about as much as between any two.

    Return None if a one-way analysis of variance finds that the groups hardly differ at all.
    """
    means = np.bincount(groups, trait) / sizes
    within = np.sum((trait - means[groups]) ** 2) / (len(trait) - len(sizes))
    between = sizes @ (means - trait.mean()) ** 2 / (len(sizes) - 1)
    shared = (between - within) / sizes.mean()  # the variance of the groups' true means
    # If the groups are alike, `between` and `step` both estimate `within`, give or take about this much.
    by_chance = within * np.sqrt(2 / (len(sizes) - 1) + 2 / (len(trait) - len(sizes)))
    if between - within <= BEYOND_CHANCE * by_chance or shared <= LEAST_SHARED * trait.var():
        return None
    precision = 1 / (1 / sizes[1:] + 1 / sizes[:-1])  # of each difference between consecutive means
    step = np.mean(precision * np.diff(means) ** 2)
    true_squared_step = (step - within) / precision.mean()  # between unrelated groups, twice `shared`
    return bool(step - within > BEYOND_CHANCE * by_chance and true_squared_step >= LEAST_JUMP * 2 * shared)


def _finding(column: Column, certain: bool) -> Finding:
    """Number the column's entities. A row without an ID is one of its own."""
    values = column.values()
    groups = np.unique(values, return_inverse=True, equal_nan=False)[1]
    has_gaps = bool(np.isnan(values).any())
    return Finding("groups", column.name, by_first_appearance(groups), certain, has_gaps)
