"""An exported graph answers in onnxruntime as its model does."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.export import graph
from models.pipeline import Blend, Calibration, Rule, fit
from models.pipeline.blend import Constant
from models.pipeline.explanations.sampled_shapley import References
from models.selection import train
from tests.models.export.runtime import assert_agrees, columns_of, exported, run
from tests.models.features.frames import frame_of, frame_of_numbers, mixed_problem, problem_of

TREES = ["tree", "forest", "boosting"]
PARAMS = {
    "logistic": [{}, {"penalty": "none"}],
    "perceptron": [{"epochs": 5}],
    "linear-svm": [{}],
    "svm": [{}, {"kernel": "polynomial", "coef0": 1.0}, {"kernel": "linear", "C": 0.1}],
    "lda": [{}],
    "ridge": [{}],
    "tree": [{}, {"max_depth": 3}],
    "forest": [{"trees": 10}, {"trees": 6, "min_samples_leaf": 5, "splits": "random"}],
    "boosting": [{"rounds": 8}, {"rounds": 8, "splits": "best"}],
}
EVERY_SETTING = [(name, params) for name in PARAMS for params in PARAMS[name]]


def table(random, rows, levels, is_new=False):
    """Columns of every type with gaps. New rows have unseen levels, and gaps where training had none."""

    def with_gaps(cells, gap, share=0.1):
        return np.where(random.random(rows) < share, gap, cells)

    years = 400 if is_new else 3
    return {
        "amount": with_gaps(random.normal(50, 20, rows), np.nan),
        "count": with_gaps(random.integers(0, 12, rows) / (1 + is_new), np.nan, 0.1 * is_new),
        "constant": random.normal(7, is_new, rows),
        "plan": with_gaps(random.choice(["a", "b", "é", "new"][: 3 + is_new], rows), None),
        "shop": with_gaps(
            [f"s{n}" for n in random.integers(0, levels + 3 * is_new, rows)], None, 0.1 * is_new
        ),
        "when": with_gaps(np.round(random.uniform(-years, years, rows) * 365) * 86_400, np.nan)
        + random.choice([0, 3599.5, 3600, 86_399], rows),
    }


def problem(random, classes, levels=5, rows=300, names=None):
    columns = table(random, rows, levels)
    signal = (
        np.nan_to_num(columns["amount"] / 20 - 2.5, nan=1) + (columns["plan"] == "a") * columns["count"] / 4
    )
    signal += [int(shop[1:]) % 3 - 1 for shop in columns["shop"]] + random.normal(size=rows)
    target = np.argsort(np.argsort(signal)) * classes // rows if classes else signal * 1000
    new = table(random, rows, levels, is_new=True)
    both = {name: np.concatenate([columns[name], new[name]]) for name in names or columns}
    frame = frame_of(both, when="date")
    return problem_of(frame.take(slice(rows)), target, regression=not classes), frame


@pytest.mark.parametrize("name", PARAMS)
@pytest.mark.parametrize("seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 40))])
def test_random_recipes_agree(name, seed):
    random = np.random.default_rng([seed, *name.encode()])

    def pick(*choices):
        return choices[random.integers(len(choices))]

    classes = (2, 4, 0 if ALGORITHMS[name].regression else 3)[seed % 3]
    options = pick({}, {}, {"pca": 3}, {"polynomial": 2}, {"polynomial": 3, "pca": 2})
    names = ["amount", "count", "plan"] if "polynomial" in options else None
    learned, frame = problem(random, classes, pick(5, 40, 160), names=names)
    options["scale"] = pick("standard", "minmax", "none" if name in [*TREES, "lda"] else None)
    if classes:
        options["calibrate"] = pick(False, True)
    if classes == 2:
        options["positive"] = pick(0, 1)
        if options["calibrate"] or ALGORITHMS[name].probabilistic:
            options["threshold"] = pick(None, 0.3, {"recall": 0.8})
    assert_agrees(train(learned, Recipe(name, pick(*PARAMS[name]), **options), None).fitted, frame)


@pytest.mark.parametrize(("name", "params"), EVERY_SETTING)
@pytest.mark.parametrize("names", [["shop"], ["amount", "shop", "plan"]])
def test_a_category_of_many_levels_agrees(name, params, names):
    learned, frame = problem(np.random.default_rng(0), 3, 160, names=names)
    assert_agrees(fit(learned, Recipe(name, params)), frame)


@pytest.mark.parametrize("name", ["logistic", pytest.param("svm", marks=pytest.mark.slow)])
def test_products_of_sparse_rows_agree(name):
    learned, frame = problem(np.random.default_rng(0), 2, 130, rows=600, names=["amount", "shop"])
    fitted = fit(learned, Recipe(name, polynomial=2))
    assert fitted.encoder.sparse
    assert_agrees(fitted, frame)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_blend_agrees(classes):
    learned, frame = problem(np.random.default_rng(classes), classes)
    names, rule = [*TREES, "svm", "logistic"] if classes else TREES, Rule(0, 0.4) if classes == 2 else Rule()
    recipes = [
        Recipe(name, PARAMS[name][0], positive=rule.positive, calibrate=name == "svm") for name in names
    ]
    members = tuple(train(learned, recipe, None).fitted for recipe in recipes)
    weights = np.random.default_rng(0).dirichlet(np.ones(len(members))).tolist()
    blend = Blend(members, tuple(weights), 0.8, rule, References.of(learned.frame))
    assert_agrees(blend, frame)
    estimate = np.arange(1, classes + 1) / sum(range(classes + 1)) if classes else np.array(700.0)
    for share in (0.4, 1.0):
        rest = tuple(weight * (1 - share) for weight in weights)
        assert_agrees(replace(blend, weights=rest, constant=Constant(estimate, share)), frame)
    if classes:
        assert_agrees(replace(members[0], calibration=Calibration(None, None, rule.positive, 1.3)), frame)


@pytest.mark.parametrize("name", TREES)
def test_values_on_a_split_and_next_to_it_go_the_same_way(name):
    random = np.random.default_rng(0)
    learned = problem_of(1e6 + random.random((80, 1)), random.normal(size=80), regression=True)
    fitted = fit(learned, Recipe(name, PARAMS[name][0]))
    splits = fitted.model.thresholds if name == "tree" else fitted.model.binning.edges
    splits = splits[np.isfinite(splits)]
    assert len(splits) > 50
    around = [splits, np.nextafter(splits, np.inf), np.nextafter(splits, -np.inf), [np.nan]]
    assert_agrees(fitted, frame_of_numbers(np.concatenate(around)[:, None]))


@pytest.mark.parametrize("name", PARAMS)
@pytest.mark.parametrize("pca", [None, 5])
@pytest.mark.parametrize("classes", [2, 3])
def test_ties_are_broken_alike(name, pca, classes):
    """Random labels on a full design leave votes tied, and components equal but for their last bits."""
    rows = list(itertools.product("abc", repeat=3)) * 2
    columns = dict(zip("xyz", zip(*rows, strict=True), strict=True))
    learned = problem_of(columns, np.random.default_rng(0).integers(classes, size=len(rows)))
    assert_agrees(fit(learned, Recipe(name, PARAMS[name][0], pca=pca)), learned.frame)


@pytest.mark.parametrize(("name", "pca"), [("tree", 2), ("forest", None)])
def test_components_and_votes_are_added_to_the_same_bits(name, pca):
    """Rows that differ in their last bits make a tree split between components that are adjacent doubles."""
    random = np.random.default_rng(0)
    X = random.normal(size=(5, 11)).repeat(40, axis=0) * (1 + 3e-16 * random.normal(size=(200, 11)))
    learned = problem_of(X, random.integers(2, size=200))
    fitted = fit(learned, Recipe(name, {"min_samples_leaf": 3}, pca=pca))
    probabilities = run(exported(fitted), columns_of(learned.frame))["probabilities"]
    np.testing.assert_array_equal(probabilities, fitted.predict(learned.frame).probabilities)


@pytest.mark.parametrize(("name", "params"), [("lda", {}), ("svm", {"gamma": 1.0})])
def test_a_huge_offset_costs_no_digits(name, params):
    X = np.random.default_rng(0).normal(size=(60, 2))
    learned = problem_of(X + 1e11, X.sum(axis=1) + np.resize([1, -1], 60) > 0)
    assert_agrees(
        train(learned, Recipe(name, params, scale="none", calibrate=True), None).fitted, learned.frame
    )


@pytest.mark.parametrize("deviation", [1 + 4e-8, 1e-60])
def test_a_lone_column_keeps_a_scaling_that_float32_would_take_for_none(deviation):
    x = np.random.default_rng(0).normal(size=(60, 1))
    learned = problem_of(x / x.std() * deviation, x[:, 0] + np.resize([1, -1], 60) > 0)
    assert_agrees(fit(learned, Recipe("logistic")), learned.frame)


def test_every_day_of_four_centuries_has_its_month_and_weekday():
    days = np.arange(-75_000, 75_000) * 86_400.0
    learned = problem_of(frame_of({"day": days[::997]}, day="date"), np.arange(151) % 5 < 2)
    assert_agrees(fit(learned, Recipe("logistic")), frame_of({"day": [*days, *days - 0.001]}, day="date"))


@pytest.mark.parametrize("name", PARAMS)
def test_a_model_that_learned_nothing_agrees_for_any_number_of_rows(name):
    learned = problem_of({"x": ["same"] * 9}, [0, 0, 1] * 3)
    fitted = fit(learned, Recipe(name, PARAMS[name][-1]))
    for rows in (0, 1, 9):
        assert_agrees(fitted, learned.frame.take(slice(rows)))


@pytest.mark.parametrize(
    ("classes", "expected"),
    [((False, True), bool), ((3, 7), np.int64), ((0.5, 2), np.float64), (("no", "sí"), object)],
)
def test_labels_keep_their_type(classes, expected):
    learned = replace(mixed_problem(), classes=classes)
    labels = run(exported(fit(learned, Recipe("lda"))), columns_of(learned.frame))["label"]
    assert labels.dtype == expected and set(labels.tolist()) == set(classes)


def test_columns_keep_their_names_whatever_the_graph_calls_its_own_values():
    cells = np.random.default_rng(0).normal(size=(4, 30))
    learned = problem_of(dict(zip(["label", "label_", "_0", "a b/ç"], cells, strict=True)), cells[0] > 0)
    outputs = run(exported(fit(learned, Recipe("tree"))), columns_of(learned.frame))
    assert list(outputs) == ["label__", "probabilities"]
    assert outputs["label__"].tolist() == (cells[0] > 0).tolist()


def test_a_model_too_large_for_a_file_is_refused(monkeypatch):
    monkeypatch.setattr(graph, "_MOST_BYTES", 1000)
    with pytest.raises(InvalidInput, match="too large"):
        exported(fit(mixed_problem(), Recipe("forest")))
