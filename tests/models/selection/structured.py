"""Simulated tables with and without a clock, entities or copies."""

import uuid
from dataclasses import replace

import numpy as np

from models.data.frame import Feature, Frame
from tests.models.selection.problems import problem_of

DAY = 86_400.0
YEAR_2024 = 1_704_067_200.0


def plain(rows=600, seed=0, regression=False):
    """Independent rows, whose first column tells something of the target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    signal = X[:, 0] + rng.logistic(size=rows)
    return problem_of(X, signal if regression else signal > 0, regression)


def of_entities(count=60, rows_each=10, seed=0, regression=False):
    """Each entity has a fingerprint in the columns, and its own pull on the target."""
    rng = np.random.default_rng(seed)
    entities = np.repeat(
        np.arange(count), rng.integers(max(rows_each // 2, 2), rows_each * 3 // 2 + 1, count)
    )
    X = rng.normal(size=(count, 4))[entities] + 0.2 * rng.normal(size=(len(entities), 4))
    signal = 4 * rng.normal(size=count)[entities] + rng.logistic(size=len(entities))
    return problem_of(X, signal if regression else signal > 0, regression), entities


def drifting(rows=900, seed=0):
    """Rows in order of time. A column and the target both wander, so a neighbour gives the target away."""
    rng = np.random.default_rng(seed)
    spells = np.arange(rows) // 30
    X = np.column_stack(
        [rng.normal(size=rows), rng.normal(size=(rows, 2))[spells] + rng.normal(size=(rows, 2)) / 50]
    )
    return problem_of(X, 4 * rng.normal(size=rows)[spells] + rng.logistic(size=rows) > 0)


def dates(days):
    return YEAR_2024 + DAY * np.asarray(days, float)


def spelled(entities, style, seed=0):
    """The entities' numbers as IDs of some style."""
    rng = np.random.default_rng(seed)
    count = entities.max() + 1
    names = {
        "rising numbers": lambda: np.arange(count) + 1.0,
        "random numbers": lambda: rng.choice(10**9, count, replace=False).astype(float),
        "words": lambda: np.array(["".join(rng.choice(list("abcdefghij"), 9)) for _ in range(count)]),
        "uuids": lambda: np.array([str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(count)]),
    }[style]()
    return names[entities]


def with_column(problem, name, values, kind=None):
    """Words become a category, and other values a number, unless `kind` says otherwise."""
    frame, values = problem.frame, np.asarray(values)
    if values.dtype.kind == "U":
        levels, codes = np.unique(values, return_inverse=True)
        features = (*frame.features, Feature(name, kind or "category"))
        codes = np.column_stack([frame.codes, codes]).astype(np.int32)
        return replace(problem, frame=Frame(features, frame.numbers, codes, (*frame.levels, levels.tolist())))
    features = (*frame.features, Feature(name, kind or "number"))
    numbers = np.column_stack([frame.numbers, values])
    return replace(problem, frame=Frame(features, numbers, frame.codes, frame.levels))


def in_order(problem, order):
    rows = np.arange(len(problem))
    orders = {"sorted": rows, "reversed": rows[::-1], "shuffled": np.random.default_rng(1).permutation(rows)}
    return problem.take(orders[order])
