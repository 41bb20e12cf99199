"""Finds rows that were copied, as by a join or by oversampling a rare class.

Rows of a few categories also repeat, but later rows will repeat them just as often, so those are no copies.
They are told apart by shuffling each column on its own, which keeps coincidences and destroys copies.
"""

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem
from models.data.row_hashes import hash_rows
from models.selection.planning.folds import by_first_appearance
from models.selection.randomness import generator
from models.selection.structure.findings import Finding, columns_of

LEAST_SHARE = 0.2  # of one class's rows, or of all in regression; fewer are only warned of
FEWEST_COPIES = 20
TIMES_CHANCE = 10  # columns that go together coincide several times as often as shuffled ones
LONG_TEXT = 40  # characters


def find_copies(problem: Problem) -> Finding | None:
    hashes = hash_rows(problem.frame)
    if _repeats(hashes) < FEWEST_COPIES:
        return None
    if problem.classes is None:
        strata = [np.arange(len(problem))]
    else:
        strata = np.split(np.argsort(problem.target), np.cumsum(np.bincount(problem.target))[:-1])
    for rows in strata:
        repeats = _repeats(hashes[rows])
        if repeats < max(LEAST_SHARE * len(rows), FEWEST_COPIES):
            continue
        if repeats >= TIMES_CHANCE * _coincidences(problem.frame.take(rows), len(rows) - repeats):
            groups = by_first_appearance(np.unique(hashes, return_inverse=True)[1])
            return Finding("groups", None, groups, certain=True)
    return None


def _repeats(hashes: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)) == 0))


def _coincidences(frame: Frame, distinct_rows: int) -> int:
    """Return how many rows would repeat another by chance, if the columns were independent."""
    for column in columns_of(frame):
        if column.type == "text" and column.levels:
            texts = [column.levels[code] for code in np.unique(column.cells) if code >= 0]
            if len(texts) >= 0.9 * distinct_rows and np.mean(list(map(len, texts))) >= LONG_TEXT:
                return 0  # nobody writes a row's own long text twice by chance
    rng = generator()
    numbers = rng.permuted(frame.numbers, axis=0)
    codes = rng.permuted(frame.codes, axis=0)
    return _repeats(hash_rows(Frame(frame.features, numbers, codes, frame.levels)))
