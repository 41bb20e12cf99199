import numpy as np
import pandas as pd
import pytest

from models.data.problem import Recipe
from models.features.encoder import fit_encoder
from models.pipeline import fit
from tests.models.export.runtime import assert_agrees
from tests.models.features.frames import frame_of, problem_of
from tests.models.features.test_encoder import names


def shops(codes):
    return frame_of({"shop": [f"s{code}" for code in codes]})


def with_means(frame, target, weights=None, **options):
    return fit_encoder(frame, target, Recipe("boosting", **options), "none", "means", False, weights)


def weighted_sales(rows=600):
    random = np.random.default_rng(0)
    codes = random.integers(0, 40, rows)
    weights = random.uniform(1, 3, rows)
    return codes, random.normal(size=40)[codes] + random.normal(size=rows), weights / weights.mean()


def test_a_later_row_gets_its_levels_count_and_shrunk_mean():
    codes, y, weights = weighted_sales()
    encoder, _ = with_means(shops(codes), y, 7 * weights)
    X, unknowns = encoder.encode(shops([*range(40), "new"]))
    sums = np.bincount(codes, weights * (y - np.average(y, weights=weights)))
    np.testing.assert_array_equal(X[:, 0], [*np.bincount(codes), 0])
    np.testing.assert_allclose(X[:, 1], [*sums / (np.bincount(codes, weights) + 2), 0])
    assert unknowns == {("level", "shop"): 1} and encoder.sources == ["shop", "shop"]


def test_a_training_rows_mean_comes_from_the_rows_before_it_in_a_shuffle():
    codes, y, weights = weighted_sales()
    _, X = with_means(shops(codes), y, weights)
    np.testing.assert_array_equal(X[:, 0], np.bincount(codes)[codes] - 1)
    centred = y - np.average(y, weights=weights)
    sums = np.zeros(40)
    totals = np.full(40, 2.0)
    for row in np.random.default_rng(0).permutation(len(y)):
        assert X[row, 1] == pytest.approx(sums[codes[row]] / totals[codes[row]], abs=1e-12)
        sums[codes[row]] += weights[row] * centred[row]
        totals[codes[row]] += weights[row]


@pytest.mark.parametrize(
    ("levels", "classes", "has_codes", "means"),
    [(32, 2, True, 0), (33, 2, False, 1), (33, 16, False, 16), (255, 17, True, 0), (256, 17, True, 16)],
)
def test_means_replace_the_codes_of_many_levels_unless_some_class_has_none(levels, classes, has_codes, means):
    rows = np.arange(3 * levels, dtype=np.int32)
    encoder, _ = with_means(shops(rows % levels), rows % classes)
    assert ("shop" in names(encoder)) == has_codes
    assert sum("target mean" in name for name in names(encoder)) == means


@pytest.mark.parametrize("name", ["boosting", "forest"])
@pytest.mark.parametrize(("levels", "n_classes"), [(6, 2), (60, 2), (60, 4), (40, 20)])
def test_a_category_that_decides_the_class_is_learned(name, levels, n_classes):
    random = np.random.default_rng(0)
    class_of = random.permutation(levels) % n_classes
    codes = random.permutation(1200) % levels
    params = {"rounds": 30, "learning_rate": 0.2} if name == "boosting" else {"trees": 20}
    model = fit(problem_of(shops(codes), class_of[codes]), Recipe(name, params))
    assert model.predict(shops(range(levels))).predictions.tolist() == class_of.tolist()


def test_no_row_sees_its_own_label_through_a_category():
    """Each level has two rows, whose labels are as often opposite as the same."""
    y = np.tile([0, 1, 1, 0, 0, 0, 1, 1], 110)
    _, X = with_means(shops(np.arange(len(y)) // 2), y.astype(np.int32))
    assert np.count_nonzero(X[:, 1]) == len(y) // 2
    assert abs(np.corrcoef(X[:, 1], y)[0, 1]) < 0.05


def test_a_level_that_only_one_training_row_has_looks_like_a_new_one():
    encoder, X = with_means(shops(range(150)), np.arange(150.0))
    assert not X.any() and not encoder.encode(shops(["new"]))[0].any()


def visits(seed, rows, levels=40):
    """Three categories with gaps. The label depends on the first two together, and on neither alone."""
    codes = np.random.default_rng(seed).integers(0, [levels + 2, levels + 1, levels], (rows, 3))
    cells = {
        name: [f"{name}{code}" if code else None for code in codes[:, at]] for at, name in enumerate("abc")
    }
    return cells, (codes[:, 0] + codes[:, 1]) % 2


def test_a_pair_of_levels_gets_its_count_and_shrunk_mean():
    cells, y = visits(0, 2000)
    later, _ = visits(1, 300, levels=45)
    encoder, _ = with_means(frame_of(cells), y.astype(np.int32), pairs=True)
    X = pd.DataFrame(encoder.encode(frame_of(later))[0], columns=names(encoder))
    for pair in (["a", "b"], ["a", "c"], ["b", "c"]):
        seen = pd.DataFrame(cells).fillna("").assign(y=y - y.mean()).groupby(pair).y.agg(["size", "sum"])
        expected = pd.DataFrame(later).fillna("").join(seen, on=pair).fillna(0)
        title = "*".join(pair)
        np.testing.assert_array_equal(X[f"{title} (count)"], expected["size"])
        np.testing.assert_allclose(X[f"{title} (target mean 1)"], expected["sum"] / (expected["size"] + 2))


def test_pairs_show_trees_what_neither_category_does_and_are_explained_and_exported():
    problem = problem_of(*visits(0, 6000))
    later = problem_of(*visits(1, 500))
    params = {"rounds": 20, "learning_rate": 0.3}
    plain = fit(problem, Recipe("boosting", params))
    paired = fit(problem, Recipe("boosting", params, pairs=True))
    assert np.mean(plain.predict(later.frame).predictions == later.target) < 0.7
    answer = paired.predict(later.frame, include=["explanations"])
    assert np.mean(answer.predictions == later.target) > 0.9
    assert list(answer.extras["explanations"][0]["contributions"]) == ["a", "b", "c"]
    assert_agrees(paired, frame_of(visits(2, 300, levels=45)[0]))
