"""Runs every compiled function once, so that no request waits for the compiler."""

import gc

import numpy as np

from models import selection
from models.algorithms import ALGORITHMS
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from service.compile_cache import load_package


def warm_up() -> None:
    """Small fits reach most kernels; a module with others offers a `warm_up` of its own."""
    load_package("models")
    load_package("service.tables")
    for name, algorithm in ALGORITHMS.items():
        for classes in (2, 3, 0) if algorithm.regression else (2, 3):
            problem = _problem(classes)
            fitted = selection.train(problem, Recipe(name), selection.Plan(folds=2)).fitted
            fitted.predict(problem.frame, include=tuple(fitted.offers - {"transform"}))
    gc.collect()
    gc.freeze()  # what is loaded now stays, so the collector need not walk it again


def _problem(classes: int, rows: int = 24) -> Problem:
    random = np.random.default_rng(0)
    features = (Feature("a", "number"), Feature("b", "number"), Feature("c", "category"))
    codes = random.integers(0, 3, (rows, 1), dtype=np.int32)
    frame = Frame(features, random.normal(size=(rows, 2)), codes, (["x", "y", "z"],))
    target = (np.arange(rows) % classes).astype(np.int32) if classes else random.normal(size=rows)
    return Problem(frame, target, tuple(range(classes)) or None, np.arange(rows))
