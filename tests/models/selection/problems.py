"""Small problems for the tests of this package."""

from dataclasses import replace

import numpy as np

from models.data.frame import Feature, Frame
from models.data.problem import Problem
from tests.models.features.frames import frame_of_numbers


def problem_of(X, labels, regression=False, **per_row):
    frame = frame_of_numbers(np.asarray(X, float).reshape(len(labels), -1))
    rows = np.arange(len(labels))
    if regression:
        return Problem(frame, np.asarray(labels, float), None, rows, **per_row)
    classes, target = np.unique(labels, return_inverse=True)
    return Problem(frame, target.astype(np.int32), tuple(classes.tolist()), rows, **per_row)


def blobs(rows=120, classes=2, columns=3, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(rows) % classes)
    centres = np.random.default_rng(classes).normal(size=(classes, columns))
    return problem_of(centres[labels] + spread * rng.normal(size=(rows, columns)), labels)


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    return problem_of(rng.normal(size=(rows, columns)), rng.permutation(np.arange(rows) % 2))


def line(rows=100, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return problem_of(X, X[:, 0] + X[:, 1] + 0.3 * rng.normal(size=rows), regression=True)


def with_category(problem, name, codes):
    frame = problem.frame
    widened = Frame(
        (*frame.features, Feature(name, "category")),
        frame.numbers,
        np.column_stack([frame.codes, codes]).astype(np.int32),
        (*frame.levels, [f"level {code}" for code in range(max(codes) + 1)]),
    )
    return replace(problem, frame=widened)


def warning_codes(answer):
    return [warning["code"] for warning in answer["warnings"]]
