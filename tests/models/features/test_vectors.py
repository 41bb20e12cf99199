"""Vector columns in the encoder, in every classifier, in ONNX, in the search for structure and in drift."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.monitoring.drift import Drift
from models.monitoring.profile import Profile, profile_of
from models.monitoring.ties import Ties
from models.pipeline import Blend, fit, restore_predictor
from models.pipeline.explanations.sampled_shapley import References
from models.pipeline.state import restore, state_of
from models.selection.planning.plan import Plan
from models.selection.structure.choice import choose_folds
from tests.models.export.runtime import assert_same_answer, exported, run
from tests.models.features.frames import frame_of, problem_of, vector_cells

QUICK = {"forest": {"trees": 10}, "boosting": {"rounds": 20}}


def draw(rows, seed, length=12, gaps=0.0):
    """Vectors whose numbers differ in spread, a number beside them, and a label that follows both."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    vectors = 3 + (random.normal(size=(rows, length)) + 1.5 * y[:, None]) * np.linspace(0.5, 2, length)
    vectors[random.random(rows) < gaps] = np.nan
    return vectors, random.normal(size=rows) + y / 2, y


def frame_with(vectors, **others):
    return frame_of({"v": vector_cells(vectors), **others}, v="vector", t="text")


def test_logistic_is_scikit_learns_on_vectors_scaled_as_a_whole():
    vectors, x, y = draw(200, 0, gaps=0.1)
    is_missing = np.isnan(vectors[:, 0])
    spread = np.sqrt(np.nanvar(vectors, axis=0).sum() / np.sqrt(12))
    scaled = np.nan_to_num((vectors - np.nanmean(vectors, axis=0)) / spread)
    X = np.column_stack([(x - x.mean()) / x.std(), scaled, is_missing])
    frame = frame_with(vectors, x=x)
    fitted = fit(problem_of(frame, y), Recipe("logistic", {"C": 1.0}))
    np.testing.assert_allclose(fitted.encoder.encode(frame)[0], X, atol=1e-12)
    expected = LogisticRegression(tol=1e-10, max_iter=1000).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(fitted.predict(frame).probabilities, expected, atol=1e-3)
    usual_deviation = np.sqrt(np.nanvar(vectors, axis=0).mean())
    assert fitted.encoder.blocks[1].usual_deviation == pytest.approx(usual_deviation)


@pytest.mark.parametrize(("metric", "scale"), [("euclidean", None), ("cosine", "none")])
def test_neighbours_are_those_of_the_vectors_as_they_were_sent(metric, scale):
    vectors, _, y = draw(200, 0)
    later = draw(50, 1)[0]
    fitted = fit(problem_of(frame_with(vectors), y), Recipe("knn", {"k": 5, "metric": metric}, scale))
    expected = KNeighborsClassifier(5, metric=metric).fit(vectors, y).predict_proba(later)
    np.testing.assert_allclose(fitted.predict(frame_with(later)).probabilities, expected)


def test_a_fold_learns_its_scale_from_its_own_rows():
    vectors, _, y = draw(60, 0)
    half = problem_of(frame_with(vectors), y).take(np.arange(30))
    [block] = fit(half, Recipe("logistic")).encoder.blocks
    np.testing.assert_allclose(block.scale.mean, vectors[:30].mean(axis=0))


@pytest.mark.parametrize("classifier", ALGORITHMS)
def test_every_classifier_learns_is_stored_explains_and_exports(classifier):
    vectors, x, y = draw(200, 0, gaps=0.05)
    later, later_x, truth = draw(100, 1, gaps=0.05)
    trained = fit(problem_of(frame_with(vectors, x=x), y), Recipe(classifier, QUICK.get(classifier, {})))
    fitted = restore_predictor(trained.to_state())
    answer = fitted.predict(frame_with(later, x=later_x), include=["explanations"])
    assert np.mean(answer.predictions == truth) > 0.8 and not answer.warnings
    assert set(answer.extras["explanations"][0].get("contributions", "vx")) == {"v", "x"}
    if classifier != "knn":
        outputs = run(exported(fitted), {"v": later, "x": later_x})
        assert_same_answer(outputs, answer.predictions.tolist(), answer.probabilities)


@pytest.mark.parametrize("options", [{}, {"pca": 3}, {"polynomial": 2}, {"scale": "none"}])
def test_vectors_export_beside_many_levels_and_under_every_option(options):
    vectors, x, y = draw(600, 0)
    shops = np.array([f"s{row % 150}" for row in range(600)], object)
    fitted = fit(problem_of(frame_with(vectors, x=x, shop=shops), y), Recipe("logistic", **options))
    vectors[0] = np.nan
    answer = fitted.predict(frame_with(vectors, x=x, shop=shops))
    assert [warning.code for warning in answer.warnings] == ["missing_vector"]
    outputs = run(exported(fitted), {"v": vectors, "x": x, "shop": shops})
    assert_same_answer(outputs, answer.predictions.tolist(), answer.probabilities)


def test_a_vector_stands_in_sparse_rows_beside_a_text():
    vectors, _, y = draw(60, 0, gaps=0.1)
    frame = frame_with(vectors, t=[f"word{row % 7} and more" for row in range(60)])
    beside = fit(problem_of(frame, y), Recipe("logistic")).encoder.encode(frame)[0]
    alone = fit(problem_of(frame_with(vectors), y), Recipe("logistic")).encoder.encode(frame_with(vectors))[0]
    np.testing.assert_allclose(beside.toarray()[:, :13], alone, atol=1e-12)


def test_a_vector_that_scaling_makes_too_large_is_refused():
    vectors, _, y = draw(20, 0)
    fitted = fit(problem_of(frame_with(vectors * 1e-50), y), Recipe("logistic"))
    with pytest.raises(InvalidInput, match="'v'"):
        fitted.predict(frame_with(vectors * 1e90))


def test_a_blend_explains_a_vector_as_one_column_from_the_mean_vector():
    vectors, x, y = draw(100, 0)
    problem = problem_of(frame_with(vectors, x=x), y)
    members = (fit(problem, Recipe("logistic")), fit(problem, Recipe("lda")))
    blend = Blend(members, (0.5, 0.5), 1.0, members[0].rule, References.of(problem.frame))
    frame = frame_with([vectors.mean(axis=0), vectors[0]], x=x[:2])
    answer = restore_predictor(blend.to_state()).predict(frame, include=["explanations"])
    of_mean, of_row = answer.extras["explanations"]
    assert of_mean["contributions"]["v"] == pytest.approx(0, abs=1e-9)
    assert abs(of_row["contributions"]["v"]) > abs(of_row["contributions"]["x"])
    assert of_row["score"] == pytest.approx(answer.probabilities[1, 1])
    assert of_row["values"]["v"].startswith(f"[{vectors[0, 0]:.4g}, ")


def groups_chosen(vectors, y, **others):
    return choose_folds(problem_of(frame_with(vectors, **others), y), Plan()).problem.groups


def test_oversampled_vectors_are_copies():
    vectors, _, y = draw(300, 0)
    rows = np.random.default_rng(0).permutation(np.r_[0:300, np.flatnonzero(y).repeat(2)])
    groups = groups_chosen(vectors[rows], y[rows])
    assert len(set(zip(groups, rows, strict=True))) == len(set(groups)) == 300


def test_vectors_that_repeat_for_other_reasons_tie_no_rows():
    random = np.random.default_rng(0)
    products = random.normal(size=(150, 2))
    y = random.integers(2, size=900)
    assert groups_chosen(products[random.integers(150, size=900)], y) is None
    assert groups_chosen(products.repeat(6, axis=0), y, x=random.normal(size=900)) is None
    flags = random.integers(2, size=(900, 8))
    assert groups_chosen(flags, flags[:, 0]) is None


def topics(rows, seed, shares=(0.25, 0.25, 0.25, 0.25, 0)):
    """Unit vectors around five topics, as sentence embeddings are."""
    random = np.random.default_rng(seed)
    centres = np.random.default_rng(99).normal(size=(5, 64))
    vectors = centres[random.choice(5, rows, p=shares)] + random.normal(size=(rows, 64))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def profile_for(vectors, groups=None):
    problem = replace(problem_of(frame_with(vectors), vectors[:, 0] > 0), groups=groups)
    return restore(Profile, state_of(profile_of(problem, fit(problem, Recipe("lda")))))


def change_in(profile, vectors, ties=Ties()):  # noqa: B008
    drift = Drift(profile)
    drift.add(frame_with(vectors), ties)
    [change] = drift.columns()
    return change


def test_unchanged_vectors_do_not_drift():
    for seed, rows in enumerate((10, 50, 200, 1000, 3000)):
        trained = topics(rows, seed)
        profile = profile_for(trained)
        for later in (trained, trained.astype(np.float32), topics(2000, 100 + seed)):
            assert not change_in(profile, later)["drifted"]


def test_new_entities_with_vectors_like_the_old_ones_do_not_drift():
    def visits(seed):
        noise = np.random.default_rng(seed).normal(0, 0.01, (2000, 64))
        return topics(40, seed).repeat(50, axis=0) + noise

    groups = np.arange(40, dtype=np.int32).repeat(50)
    profile = profile_for(visits(0), groups)
    for seed in range(1, 6):
        assert not change_in(profile, visits(seed), Ties((groups.astype(np.int64) + 1,)))["drifted"]


def test_changed_vectors_drift_as_one_column():
    profile = profile_for(topics(2000, 0))
    emptied = topics(1000, 1)
    emptied[:200] = np.nan
    for later, words in (
        (topics(1000, 1, (0.55, 0.15, 0.15, 0.15, 0)), "main axis"),
        (topics(1000, 1, (0.22, 0.22, 0.22, 0.22, 0.12)), "unusual direction"),
        (topics(1000, 1) * 2, "far from the mean"),
        (emptied, "null in 20"),
    ):
        change = change_in(profile, later)
        assert change["drifted"] and words in change["message"]
