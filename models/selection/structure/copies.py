"""Finds rows that were copied, as by a join or by oversampling a rare class.

Rows also repeat by coincidence, but later rows will then repeat them just as often, so those are no copies.
Two things tell them apart. Coincidences survive when each column is shuffled on its own. And where columns
go together, coincidences come with near misses: rows that differ in one column alone.
"""

from dataclasses import replace

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem
from models.data.row_hashes import hash_rows
from models.data.vectors import vectors_at
from models.selection.planning.folds import by_first_appearance
from models.selection.randomness import generator
from models.selection.structure.findings import Finding, columns_of, spread_over

LEAST_SHARE = 0.2  # of one class's rows, or of all in regression; fewer are only warned of
FEWEST_COPIES = 20
TIMES_CHANCE = 5
FEW_LONE_ROWS = 0.1  # of the distinct rows; coincidence always leaves many rows that occur once
MOST_COLUMNS_TRIED = 20  # for near misses
LONG_TEXT = 40  # characters
FEWEST_OWN_VECTORS = 100  # fewer may each stand for a level, such as a product


def find_copies(problem: Problem) -> Finding | None:
    frame = _without_serial_numbers(problem.frame)
    hashes = hash_rows(frame)
    if _repeats(hashes) < FEWEST_COPIES:
        return None
    if frame is not problem.frame and not _share_their_target(hashes, problem.target):
        return None  # then what differs is no key, but an amount
    if problem.classes is None:
        strata = [np.arange(len(problem))]
    else:
        strata = np.split(np.argsort(problem.target), np.cumsum(np.bincount(problem.target))[:-1])
    has_own_vectors = _has_own_vectors(problem, hashes)
    for rows in strata:
        is_repetitive = _repeats(hashes[rows]) >= max(LEAST_SHARE * len(rows), FEWEST_COPIES)
        if is_repetitive and (has_own_vectors or _are_copied(frame.take(rows), hashes[rows])):
            groups = by_first_appearance(np.unique(hashes, return_inverse=True)[1])
            return Finding("groups", None, groups, certain=True)
    return None


def _without_serial_numbers(frame: Frame) -> Frame:
    """Blank the whole numbers that differ in every row, as each copy may have been given a key of its own."""
    sample = frame.numbers[spread_over(len(frame))]
    whole = np.flatnonzero((sample == np.floor(sample)).all(axis=0))
    serial = [at for at in whole if not _repeats(sample[:, at]) and not _repeats(frame.numbers[:, at])]
    if not serial:
        return frame
    numbers = frame.numbers.copy()
    numbers[:, serial] = 0
    return replace(frame, numbers=numbers)


def _share_their_target(hashes: np.ndarray, target: np.ndarray) -> bool:
    _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return bool(np.array_equal(target[first_rows][groups], target))


def _repeats(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)) == 0))


def _are_copied(frame: Frame, hashes: np.ndarray) -> bool:
    """Return whether these rows repeat far more often than coincidence would have them."""
    _, first_rows, occurrences = np.unique(hashes, return_index=True, return_counts=True)
    distinct = frame.take(first_rows)
    if _has_own_texts(distinct):
        return True
    most_by_chance = (len(frame) - len(distinct)) / TIMES_CHANCE
    rng = generator()
    shuffled = replace(
        frame, numbers=rng.permuted(frame.numbers, axis=0), codes=rng.permuted(frame.codes, axis=0)
    )
    if _repeats(hash_rows(shuffled)) > most_by_chance:
        return False
    return bool(np.mean(occurrences == 1) < FEW_LONE_ROWS or _near_misses(distinct) <= most_by_chance)


def _has_own_texts(distinct: Frame) -> bool:
    """Return whether nearly every row has a long text of its own, which nobody writes twice by chance."""
    for column in columns_of(distinct):
        if column.type == "text" and column.levels:
            lengths = [len(column.levels[code]) for code in np.unique(column.cells) if code >= 0]
            if len(lengths) >= 0.9 * len(distinct) and np.mean(lengths) >= LONG_TEXT:
                return True
    return False


def _has_own_vectors(problem: Problem, hashes: np.ndarray) -> bool:
    """Return whether nearly every distinct row has a measured vector of its own, and its repeats one target.

    Vectors of counts or flags can be equal by chance, and so can those of a thing that has many outcomes.
    """
    for column in problem.frame.places("vector").values():
        codes = problem.frame.codes[:, column]
        used = np.unique(codes[codes >= 0])
        targets = np.unique(problem.target, return_inverse=True)[1].astype(np.uint64)
        distinct = len(np.unique(hashes + targets))
        are_many = len(used) >= max(0.9 * distinct, FEWEST_OWN_VECTORS)
        if are_many and (vectors_at(problem.frame, column, used[:FEWEST_OWN_VECTORS]) % 1).any():
            return True
    return False


def _near_misses(distinct: Frame) -> int:
    """Count the rows that would repeat another if one column were ignored, each column in turn."""
    columns = columns_of(distinct)
    misses = 0
    for column in columns[spread_over(len(columns), MOST_COLUMNS_TRIED)]:
        cells = column.cells.copy()
        column.cells[:] = cells[0]  # in place, as the frame is a copy of our own
        misses += _repeats(hash_rows(distinct))
        column.cells[:] = cells
    return misses
