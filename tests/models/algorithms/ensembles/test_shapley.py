"""Explanations against Shapley's own formula, over every subset of the table's columns."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

from models.data.problem import Recipe
from models.pipeline import fit
from tests.models.features.frames import frame_of, problem_of

SMALL = {"boosting": {"rounds": 3, "max_leaves": 12, "row_share": 0.8}, "forest": {"trees": 3}}


def expected_sum(ensemble, bins, output, known):
    """The output's sum if only the `known` features are followed, and the rest averaged by their covers."""
    trees = ensemble.trees

    def beneath(root, node):
        feature, low, high, left = trees.links[node]
        if not left:
            span = slice(*trees.value_starts[node : node + 2])
            return trees.values[span][trees.outputs[span] == output].sum()
        if known[feature]:
            return beneath(root, root + left + (not low <= bins[feature] <= high))
        children = root + left, root + left + 1
        return sum(trees.covers[child] * beneath(root, child) for child in children) / trees.covers[node]

    return ensemble.baseline[output] + sum(beneath(root, root) for root in trees.roots[:-1])


def mixed_table(n_classes, rows=150):
    """The shop makes several features, and so is one player with many."""
    random = np.random.default_rng(0)
    age, income, shop = random.normal(size=rows), random.normal(size=rows), random.integers(0, 40, rows)
    signal = age * income + shop % 3 + random.normal(size=rows)
    columns = {
        "age": [None if value > 1.2 else value for value in age.tolist()],
        "income": income.tolist(),
        "shop": [f"shop {each}" for each in shop],
        "plan": random.choice(["a", "b", "c"], rows).tolist(),
    }
    y = signal.argsort().argsort() * n_classes // rows if n_classes else signal
    return problem_of(columns, y, random.uniform(1, 3, rows), regression=not n_classes)


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_contributions_are_the_shapley_values_of_the_tables_columns(name, n_classes):
    problem = mixed_table(n_classes)
    model, frame = fit(problem, Recipe(name, SMALL[name])), problem.frame.take(slice(3))
    ensemble, columns = model.model, ["age", "income", "shop", "plan"]
    sources = np.array(model.meanings.sources)[ensemble.binning.columns]
    explanations = model.predict(frame, include=["explanations"]).extras["explanations"]
    for bins, found in zip(
        ensemble.binning.apply(model.encoder.encode(frame)[0]).T, explanations, strict=True
    ):
        output = model.meanings.classes.index(found["class"]) if len(ensemble.baseline) > 1 else 0
        worth = {
            frozenset(known): expected_sum(ensemble, bins, output, np.isin(sources, known))
            for size in range(5)
            for known in combinations(columns, size)
        }
        shapley = {
            column: sum(
                (worth[known | {column}] - worth[known]) / (4 * comb(3, len(known)))
                for known in worth
                if column not in known
            )
            for column in columns
        }
        assert found["contributions"] == pytest.approx(shapley, abs=1e-12)
        assert found["intercept"] == pytest.approx(worth[frozenset()], abs=1e-12)
        assert found["score"] == pytest.approx(worth[frozenset(columns)], abs=1e-12)


def test_contributions_sum_to_the_probability_in_trees_of_great_depth():
    random = np.random.default_rng(0)
    problem = problem_of((random.random((400, 300)) < 0.005) * 1.0, random.integers(0, 2, 400))
    model = fit(problem, Recipe("forest", {"trees": 3}))
    assert model.inspect()["mean_depth"] > 50
    prediction = model.predict(problem.frame.take(slice(20)), include=["explanations"])
    sums = [
        each["intercept"] + sum(each["contributions"].values()) for each in prediction.extras["explanations"]
    ]
    np.testing.assert_allclose(sums, prediction.probabilities[:, 1], atol=1e-10)


@pytest.mark.parametrize("name", SMALL)
def test_an_explanation_names_only_the_rows_own_words(name):
    texts = [f"{word} about order {row % 7}" for row, word in enumerate(["complaint", "praise"] * 40)]
    model = fit(problem_of(frame_of({"note": texts}, note="text"), np.arange(80) % 2), Recipe(name))
    asked = frame_of({"note": ["praise indeed"]}, note="text")
    [found] = model.predict(asked, include=["explanations"]).extras["explanations"]
    assert "praise" in str(found["terms"]) and "complaint" not in str(found)
    assert found["intercept"] + found["contributions"]["note"] == pytest.approx(found["score"])
    assert "complaint" in str(model.inspect()["terms"])
