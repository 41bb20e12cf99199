"""Small frames and problems from plain columns."""

import numpy as np

from models.data.frame import MISSING_CODE, Feature, Frame
from models.data.problem import Problem
from models.data.vectors import level_of_vector


def frame_of(columns, **types):
    """A column that holds a string is a category unless `types` says otherwise; None is missing."""
    features, numbers, codes, levels = [], [], [], []
    rows = len(next(iter(columns.values())))
    for name, cells in columns.items():
        inferred = "category" if any(isinstance(cell, str) for cell in cells) else "number"
        features.append(Feature(name, types.get(name, inferred)))
        if features[-1].is_coded:
            known = {cell: code for code, cell in enumerate(dict.fromkeys(cells).keys() - {None})}
            codes.append([known.get(cell, MISSING_CODE) for cell in cells])
            levels.append(list(known))
        else:
            numbers.append(np.array(cells, np.float64))
    return Frame(
        tuple(features),
        np.array(numbers, np.float64).reshape(len(numbers), rows).T.copy(),
        np.array(codes, np.int32).reshape(len(codes), rows).T.copy(),
        tuple(levels),
    )


def vector_cells(matrix):
    """Cells for `frame_of`, for a column of the type vector. A row of NaN is missing."""
    return [None if np.isnan(row).all() else level_of_vector(row) for row in np.asarray(matrix, np.float64)]


def frame_of_numbers(matrix):
    """Its columns are named x0, x1..."""
    numbers = np.ascontiguousarray(matrix, dtype=np.float64)
    features = tuple(Feature(f"x{index}", "number") for index in range(numbers.shape[1]))
    return Frame(features, numbers, np.empty((len(numbers), 0), np.int32))


def problem_of(table, labels, weights=None, regression=False):
    """`table` is a frame, a matrix or a dict of columns."""
    if not isinstance(table, Frame):
        table = frame_of(table) if isinstance(table, dict) else frame_of_numbers(table)
    row_numbers = np.arange(len(table))
    if regression:
        return Problem(table, np.array(labels, np.float64), None, row_numbers, weights)
    classes, target = np.unique(labels, return_inverse=True)
    return Problem(table, target.astype(np.int32), tuple(classes.tolist()), row_numbers, weights)


def mixed_problem(rows=90, classes=2, seed=0):
    """Numbers with and without gaps, and a category with some; all three bear on the label."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    colours = np.array(["red", "green", "blue", None])[(y + (random.random(rows) < 0.4) * y[::-1] * 2) % 4]
    colours[random.random(rows) < 0.3] = None
    columns = {
        "height": 170 + 10 * (2 * y + random.normal(size=rows)),
        "colour": colours,
        "age": np.where(random.random(rows) < 0.15, np.nan, 40 - 5 * (y + random.normal(size=rows))),
        "noise": random.normal(size=rows) / 100,
    }
    return problem_of(columns, np.array(list("abcdefgh"))[y])


def texts_frame(texts):
    return frame_of({"t": texts}, t="text")


def wide_table(seed, rows=400):
    """Columns of every type, with a text and a category of many levels."""
    random = np.random.default_rng(seed)
    columns = {
        "x": np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 3, rows)),
        "d": random.uniform(0, 1e9, rows),
        "t": [" ".join(random.choice(list("abcdefg"), random.integers(0, 6))) or None for _ in range(rows)],
        "few": random.choice(["p", "q", None], rows),
        "many": [f"level{code}" for code in random.integers(0, 140, rows)],
    }
    return frame_of(columns, t="text", d="date")
