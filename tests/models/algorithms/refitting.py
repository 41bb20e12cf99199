"""Fits through the pipeline, and leave-one-out the slow way, to hold the shortcuts against."""

import numpy as np
import pandas as pd

from models import pipeline
from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve
from models.data.problem import Recipe
from tests.data import data_file
from tests.models.features.frames import problem_of


def published(name, target):
    table = pd.read_csv(data_file(f"published/{name}.csv"))
    return table.drop(columns=target).to_numpy(float), table[target].to_numpy()


def training_of(X, y, weights=None, regression=False):
    X = np.ascontiguousarray(X, float).reshape(len(y), -1)
    levels = np.zeros(X.shape[1], np.int32)
    if regression:
        return Training(X, np.array(y, float), 0, levels, weights)
    classes, y = np.unique(y, return_inverse=True)
    names, positions = tuple(map(str, classes)), tuple(range(len(classes)))
    return Training(X, y.astype(np.int32), len(classes), levels, weights, names, positions)


def fitted(algorithm, X, y, row_weights=None, regression=False, **params):
    return algorithm.fit(training_of(X, y, row_weights, regression), resolve(algorithm.params, params))


def through_pipeline(algorithm, table, labels, scale="none", **params):
    return pipeline.fit(problem_of(table, labels), Recipe(algorithm.name, params, scale))


def assert_same_outputs(got, expected, rows=slice(None), tolerance=1e-7):
    for mine, theirs in zip(got, expected, strict=True):
        assert (mine is None) == (theirs is None)
        if mine is not None:
            np.testing.assert_allclose(mine[rows], theirs, rtol=tolerance, atol=tolerance)


def check_leave_one_out(algorithm, problem, scale, candidates):
    """Holds the shortcut to a refit without each row that it answers for; returns the share of such rows."""
    recipe = Recipe(algorithm.name, scale=scale)
    candidates = [resolve(algorithm.params, params) for params in candidates]
    rule, encoding = pipeline.decision_rule(problem, recipe), algorithm.encoding(candidates[0])
    whole = pipeline.prepare(problem, recipe, encoding, rule)
    rescaling = pipeline.leave_one_out_rescale(problem, recipe, whole)
    left_out = rescaling and algorithm.leave_one_out(whole.training, rescaling[0], candidates)
    if not left_out:
        return 0.0
    answered = np.flatnonzero(~(left_out.refit | rescaling[1]))
    for row in answered:
        fold = pipeline.prepare(problem.take(np.delete(np.arange(len(problem)), row)), recipe, encoding, rule)
        X = fold.encode(problem.frame.take(np.array([row])))
        for params, outputs in zip(candidates, left_out.outputs, strict=True):
            assert_same_outputs(outputs, algorithm.fit(fold.training, params).predict(X), [row])
    return len(answered) / len(problem)
