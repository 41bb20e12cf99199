"""Which of a table's string columns are used both whole and by their words, and with what defaults."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from models.data.frame import ColumnType
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.features.vocabulary import occurrences
from models.selection.planning.plan import Plan
from models.selection.randomness import generator
from models.selection.structure.doubts import FOLDS, affordable_rows, row_losses

# The share of rows whose string no other row has is also, by Good and Turing, that of later rows whose
# string will be new. To those a whole string says nothing.
MOSTLY_KNOWN = 0.5  # below this share, a text is worth knowing whole
OFTEN_NEW = 0.1  # from this share on, a category's words are worth trying
FEWEST_NEW = 20  # such rows; fewer cannot show a gain

# Linear models, whose time hardly grows with the words.
QUICK_CLASSIFIER = Recipe("logistic", {"C": 3})
QUICK_REGRESSION = Recipe("ridge", {"alpha": 1})
LEAST_GAIN = 0.05  # of the loss. Words slow every answer and prevent an export, so they must pay well.
BEYOND_CHANCE = 3.0  # standard errors of the difference


def choose_both_ways(problem: Problem, fixed: Collection[str] = ()) -> list[str]:
    """Return the texts to use whole too, and the categories to use by their words too, except `fixed`."""
    texts = [name for name, share in _new_shares(problem, "text").items() if share < MOSTLY_KNOWN]
    least_share = max(OFTEN_NEW, FEWEST_NEW / len(problem))
    categories = [
        name
        for name, share in _new_shares(problem, "category").items()
        if share >= least_share and name not in fixed
    ]
    if categories and not _words_help(problem, categories):
        categories = []
    return [name for name in texts if name not in fixed] + categories


def _new_shares(problem: Problem, type: ColumnType) -> dict[str, float]:
    frame = problem.frame
    shares = {}
    for name, column in frame.places(type).items():
        counts, _ = occurrences(frame.codes[:, column], len(frame.levels[column]))
        shares[name] = int(np.count_nonzero(counts == 1)) / len(frame)
    return shares


def _words_help(problem: Problem, categories: list[str]) -> bool:
    """Return whether these columns' words clearly lower a quick model's loss on the problem's folds."""
    rows = np.sort(generator().permutation(len(problem))[: affordable_rows(problem)])
    sample = problem.take(rows)
    recipe = QUICK_REGRESSION if problem.classes is None else QUICK_CLASSIFIER
    try:
        whole = row_losses(sample, Plan(FOLDS), recipe)
        with_words = row_losses(sample, Plan(FOLDS), replace(recipe, both_ways=categories))
    except InvalidInput:  # such folds cannot be made, or the quick model cannot be fitted
        return False
    is_scored = ~np.isnan(whole + with_words)
    gains = (whole - with_words)[is_scored]
    if len(gains) < FEWEST_NEW:
        return False
    is_clear = gains.mean() > BEYOND_CHANCE * gains.std() / np.sqrt(len(gains))
    return bool(is_clear and gains.mean() > LEAST_GAIN * whole[is_scored].mean())


def defaults_for_text(problem: Problem, both_ways: Collection[str]) -> dict[str, dict[str, Any]]:
    """Return `Recipe.defaults`: the parameters whose usual defaults do not suit terms."""
    features = problem.frame.features
    with_terms = sum(feature.type == "text" or feature.name in both_ways for feature in features)
    defaults: dict[str, dict[str, Any]] = {}
    if with_terms:
        # By Euclid's distance, a text with no known term is nearer to any other than most related texts are.
        defaults["knn"] = {"metric": "cosine"}
    if 2 * with_terms >= len(features) and problem.classes:
        # A text's terms together are only as long as one scaled number, so their weights must be far larger,
        # and the more so the more classes the right one has to outweigh.
        defaults["logistic"] = {"C": float(min(10 * (len(problem.classes) - 1), 100))}
    return defaults
