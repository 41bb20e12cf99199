"""A population with a column of every type, to draw training rows and later rows from."""

from dataclasses import replace
from functools import cache

import numpy as np

from models import selection
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.monitoring.profile import profile_of
from models.pipeline import fit
from models.selection.scoring.scorecard import Answers

YEAR = 365 * 86_400
NUMBERS = ("normal", "uniform", "skewed", "count", "gappy", "joined")
FEATURES = (
    *(Feature(name, "date" if name == "joined" else "number") for name in NUMBERS),
    Feature("plan", "category"),
    Feature("shop", "category"),
    Feature("note", "text"),
)
PLANS = ["monthly", "yearly", "trial"]
SHOPS = [f"shop {number}" for number in range(3000)]


def notes(rng, count, stem="word"):
    return [" ".join(f"{stem}{rank}" for rank in ranks) for ranks in rng.zipf(1.3, (count, 6)).tolist()]


def customers(rows, seed, texts=True):
    rng = np.random.default_rng(seed)
    numbers = np.column_stack(
        [
            rng.normal(50, 10, rows),
            rng.uniform(18, 118, rows),
            rng.lognormal(3, 1, rows),
            rng.poisson(0.5, rows),
            np.where(rng.random(rows) < 0.002, np.nan, rng.normal(size=rows)),
            rng.uniform(53 * YEAR, 55 * YEAR, rows),
        ]
    )
    codes = [rng.choice(3, rows, p=[0.6, 0.3, 0.1]), rng.zipf(1.2, rows) % len(SHOPS), np.arange(rows)]
    width = 3 if texts else 2
    levels = (PLANS, SHOPS, notes(rng, rows)) if texts else (PLANS, SHOPS)
    frame = Frame(FEATURES[: 6 + width], numbers, np.column_stack(codes[:width]).astype(np.int32), levels)
    score = (numbers[:, 0] - 50) / 6 + (codes[0] == 0) - 1 + rng.logistic(size=rows)
    return Problem(frame, (score > 0).astype(np.int32), ("stays", "leaves"), np.arange(rows))


def changed(frame, name, change):
    numbers = frame.numbers.copy()
    numbers[:, NUMBERS.index(name)] = change(numbers[:, NUMBERS.index(name)])
    return replace(frame, numbers=numbers)


@cache
def released(classifier="logistic", rows=3000, seed=0, texts=True):
    """A model of the population and its profile."""
    problem, recipe = customers(rows, seed, texts), Recipe(classifier)
    fitted = fit(problem, recipe)
    found = selection.cross_validate(problem, recipe, selection.Plan(predictions=True))
    labels = np.array([problem.classes.index(label) for label in found["predictions"]])
    out_of_fold = Answers(labels, None, np.array(found["probabilities"]))
    return fitted, profile_of(problem, fitted, out_of_fold, problem.target)
