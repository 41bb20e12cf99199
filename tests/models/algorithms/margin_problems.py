"""Two-class problems of awkward kinds, for both support vector machines."""

import numpy as np

from models.data.problem import Recipe
from models.pipeline import fit
from tests.models.features.frames import frame_of_numbers, problem_of

DISTORTIONS = {
    "plain": lambda X, random: X,
    "mixed units": lambda X, random: X * 10 ** random.uniform(-3, 5, X.shape[1]),
    "huge offset": lambda X, random: X + 1.7e9,
    "tiny": lambda X, random: X * 1e-8,
    "duplicates": lambda X, random: np.round(X),
    "collinear": lambda X, random: np.column_stack([X, 2 * X + 1, np.ones(len(X))]) * 100,
}


def two_classes(seed, rows, width, noise=1.0, kind="plain"):
    """Rows and their signs; with no noise and no duplicates, a hyperplane separates them."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width))
    scores = X @ random.normal(size=width) + noise * random.normal(size=rows)
    signs = np.where(scores > np.quantile(scores, random.uniform(0.3, 0.8)), 1.0, -1.0)
    return DISTORTIONS[kind](X, random), signs


def mostly_zero(seed, rows, width):
    random = np.random.default_rng(seed)
    X = random.random((rows, width)) * (random.random((rows, width)) < 0.03)
    return X, np.where(X @ random.normal(size=width) + 0.3 * random.normal(size=rows) > 0.2, 1.0, -1.0)


def train(classifier, X, y, params, weights=None, scale="none"):
    X = np.array(X, np.float64).reshape(len(y), -1)
    return fit(problem_of(X, y, weights), Recipe(classifier, params, scale=scale))


def ask(fitted, X, extra):
    return fitted.predict(frame_of_numbers(np.array(X, np.float64)), include=(extra,)).extras[extra]
