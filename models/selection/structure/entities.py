"""Finds the column that says whom or what each row is about, such as a patient or a machine.

It has many values, which repeat. It is certain if the rows of a value stand together in the file, and
doubtful if they are scattered. A file may also be sorted by a measurement or a category, so a column that is
neither named nor spelled like an ID must act as one.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.data.gaps import MOST_MISSING
from models.selection.planning.folds import by_first_appearance
from models.selection.structure import names
from models.selection.structure.findings import (
    NEARLY,
    Column,
    Finding,
    go_one_way,
    ranks_of,
    spread_over,
)

FEWEST_DOUBTED = 5  # values that are named or spelled like IDs; so few may as well be a category's levels
FEWEST_MARKED = 10  # and for such values to be certain
FEWEST_UNMARKED = 20
MOST_LEVELS = 40  # that are taken for a category however few rows each has
FEWEST_REPEATS = 20  # of a value, in all; fewer pairs of rows can be alike by chance
FEWEST_ROWS_EACH = 1.2  # on average
FEWEST_SCATTERED_EACH = 1.5  # without an ID's name; measurements coincide now and then
LARGEST_SHARE = 0.6  # of the rows, for one value
MOST_WORDS = 3.5  # in the average ID, which may be a person's name
MOST_RUNS_EACH = 1.1  # on average, for rows that stand together
MOSTLY_ADJACENT = 0.8  # of the repeats, which is enough under an ID's name, as when files were appended
MOST_UNEVEN = 2.5  # the size of a random row's group, over the mean size; a category's levels are less even
JUDGED_ROWS = 10_000  # of a scattered column without an ID's name; each whole-number column may be one
FEWEST_VARYING = 15  # rows of a trait; a rarer flag can fall within one group by chance
BEYOND_CHANCE = 5.0  # standard deviations, as many columns are tried
LEAST_SHARED = 0.05  # of a column's variance
LEAST_JUMP = 0.5  # of the difference between any two groups
TELLING_SHARE = 0.5  # of a column's variance that lies between the entities, if it tells them apart
FEWEST_TELLING = 1 / 3  # of the columns

_CODE = re.compile(r"@|[^\W\d_][\W_]?\d|^[\d-]+$")  # ann@example.org, P-17, a UUID, 0017


def find_entities(columns: Sequence[Column], traits: Sequence[np.ndarray]) -> list[Finding]:
    """Return the columns of entities, the likeliest first.

    `traits` are columns of numbers that an entity's rows may share. The first is the target.
    """
    findings = [_judged(column, traits) for column in columns if _may_be_id(column)]
    return sorted(filter(None, findings), key=lambda finding: _rank(finding, traits[0]))


def _rank(finding: Finding, target: np.ndarray) -> tuple[float, ...]:
    """Return a key that sorts the likeliest entity first."""
    assert finding.values is not None and finding.column is not None
    if not finding.certain:  # only the first doubts are measured, so those go first that the target follows
        return (3, -_share_between(target, finding.values))
    count = int(finding.values.max())
    if names.says_entity(finding.column):  # of nested IDs, the coarsest keeps the others' rows together too
        return (0 if names.says_who(finding.column) else 1, count)
    return (2, -count)  # the finest is the entity, and the coarser ones are its attributes


def _may_be_id(column: Column) -> bool:
    """Return whether a sample has several short texts or whole numbers, of which none dominates."""
    if column.type in ("date", "vector"):
        return False
    sample = column.values(spread_over(len(column.cells)))
    filled = sample[~np.isnan(sample)]
    if len(filled) < (1 - MOST_MISSING) * len(sample) or (filled % 1).any():
        return False
    if column.levels and np.mean([len(level.split()) for level in _some_levels(column)]) > MOST_WORDS:
        return False
    sizes = np.unique(filled, return_counts=True)[1]
    return bool(len(sizes) >= FEWEST_DOUBTED and sizes.max() <= LARGEST_SHARE * len(filled))


def _some_levels(column: Column) -> Sequence[str]:
    return column.levels[spread_over(len(column.levels), 100)] if column.levels else []


def _is_spelled_as_id(column: Column) -> bool:
    levels = _some_levels(column)
    return bool(levels) and sum(bool(_CODE.search(level)) for level in levels) >= NEARLY * len(levels)


def _judged(column: Column, traits: Sequence[np.ndarray]) -> Finding | None:
    is_named = names.says_entity(column.name)
    is_kind = names.says_kind(column.name)
    is_marked = is_named or (_is_spelled_as_id(column) and not is_kind)
    values = column.values()
    filled = values[~np.isnan(values)]
    adjacent_repeats = int(np.count_nonzero(filled[1:] == filled[:-1]))
    runs = len(filled) - adjacent_repeats
    if not is_named and len(filled) < FEWEST_ROWS_EACH * runs:  # scattered, or hardly repeated
        is_doubtful = not is_kind and _is_scattered_id(column, traits[0], is_marked)
        return _finding(column, certain=False) if is_doubtful else None

    count = len(np.unique(filled))
    if count < (FEWEST_DOUBTED if is_marked else FEWEST_UNMARKED) or len(filled) < FEWEST_ROWS_EACH * count:
        return None
    if is_named:
        is_adjacent = adjacent_repeats >= MOSTLY_ADJACENT * (len(filled) - count)
        return _finding(column, certain=is_adjacent and count >= FEWEST_MARKED)
    if len(filled) - count < FEWEST_REPEATS:
        return None
    stands_together = runs <= MOST_RUNS_EACH * count
    # A file that is sorted by a measurement, such as age, has its equal values together too.
    may_be_measured = column.levels is None and go_one_way(np.diff(filled))
    if (may_be_measured or not stands_together) and not _acts_as_id(column, slice(None), traits):
        return None
    finding = _finding(column, certain=stands_together and not is_kind and count >= FEWEST_MARKED)
    if not finding.certain or column.levels is None or (is_marked and count >= FEWEST_UNMARKED):
        return finding
    # So has one that is sorted by a category. But its levels are few for its rows, which are not alike.
    has_many_levels = column.type == "category" and count > max(MOST_LEVELS, len(filled) / count)
    return replace(finding, certain=has_many_levels or _is_recognisable(finding, traits[1:]))


def _is_recognisable(finding: Finding, traits: Sequence[np.ndarray]) -> bool:
    """Return whether enough of the traits tell one entity's rows from another's."""
    assert finding.values is not None
    telling = [_share_between(trait, finding.values) >= TELLING_SHARE for trait in traits]
    return bool(telling) and bool(np.mean(telling) >= FEWEST_TELLING)


def _share_between(trait: np.ndarray, groups: np.ndarray) -> float:
    """Return the share of the variance of the trait's ranks that does not lie within the groups."""
    ranks = ranks_of(trait)
    return 1 - _variance_within(ranks, groups) / ranks.var(ddof=1) if np.ptp(ranks) else 0.0


def _variance_within(trait: np.ndarray, groups: np.ndarray) -> float:
    sizes = np.bincount(groups)
    means = np.bincount(groups, trait) / sizes
    return float(np.sum((trait - means[groups]) ** 2) / (len(trait) - len(sizes)))


def _is_scattered_id(column: Column, target: np.ndarray, is_marked: bool) -> bool:
    """Return whether the target follows the values as IDs. Unmarked ones must be many, and about even."""
    rows = slice(JUDGED_ROWS)
    values = column.values(rows)
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if len(sizes) < (FEWEST_DOUBTED if is_marked else FEWEST_UNMARKED):
        return False
    is_even = np.average(sizes, weights=sizes) <= MOST_UNEVEN * sizes.mean()
    if sizes.mean() < FEWEST_SCATTERED_EACH or not (is_marked or is_even):
        return False
    return _acts_as_id(column, rows, [target])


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
    within = _variance_within(trait, groups)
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
    return Finding("groups", column.name, by_first_appearance(groups), certain)
