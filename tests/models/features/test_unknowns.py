import numpy as np
import pytest

from models.data.problem import Recipe
from models.pipeline import Blend, fit
from models.pipeline import fitted as fitted_module
from models.pipeline.explanations.sampled_shapley import References
from tests.models.features.frames import frame_of, problem_of, texts_frame


def codes(fitted, frame):
    return [warning.code for warning in fitted.predict(frame).warnings]


def test_a_row_of_blanks_gets_one_warning_that_names_the_columns():
    columns = {f"c{index}": ["a", "b"] for index in range(7)} | {"t": ["one two", "three"]}
    fitted = fit(problem_of(frame_of(columns, t="text"), [0, 1]), Recipe("perceptron"))
    blank = frame_of({name: [None] for name in columns}, **dict.fromkeys(columns, "category"))
    (warning,) = fitted.predict(blank).warnings
    assert warning.code == "unseen_category" and "'c0', 'c1', 'c2', 'c3', 'c4' and 3 more" in warning.message


def test_a_missing_text_is_no_surprise_where_training_had_some():
    fitted = fit(problem_of(frame_of({"t": ["one", None]}, t="text"), [0, 1]), Recipe("perceptron"))
    assert codes(fitted, frame_of({"t": [None]}, t="text")) == []


def test_new_levels_of_a_long_tail_warn_only_when_far_more_than_training_foretold(monkeypatch):
    monkeypatch.setattr(fitted_module, "_BLOCK_CELLS", 64)
    cities = np.array([f"city{code}" for code in np.random.default_rng(0).zipf(1.5, 6000)])
    fitted = fit(problem_of({"c": cities[:3000]}, np.arange(3000) % 2), Recipe("perceptron"))
    assert not set(cities[3000:]) <= set(cities[:3000])
    assert codes(fitted, frame_of({"c": cities[3000:]})) == codes(fitted, frame_of({"c": ["new"]})) == []
    assert codes(fitted, frame_of({"c": np.char.add("x", cities[:100])})) == ["unseen_category"]


@pytest.mark.parametrize("lone_levels", [0, 1, 5, 500])
def test_a_row_that_warns_alone_warns_among_any_others(lone_levels):
    cities = [f"city{row if row < lone_levels else 1000 + row % 200}" for row in range(20_000)]
    fitted = fit(problem_of({"c": cities}, np.arange(20_000) % 2), Recipe("perceptron", {"epochs": 1}))
    for others in (0, 1, 15, 1000):
        rows = frame_of({"c": ["new", *["city1000"] * others]})
        assert codes(fitted, rows) == ([] if lone_levels else ["unseen_category"])


def test_a_column_gone_missing_does_not_move_the_scores_far():
    random = np.random.default_rng(0)
    x, y = random.normal(size=3000), random.random(3000) < 0.3
    x[np.flatnonzero(~y)[:5]] = np.nan
    fitted = fit(problem_of({"x": x}, y), Recipe("logistic"))
    assert fitted.predict(frame_of({"x": [None]})).probabilities[0, 1] > 0.1


def test_a_blend_knows_no_term_only_if_none_of_its_members_does():
    problem = problem_of(
        texts_frame(["win win prize", "win now", "see you at dinner", "see me"] * 5), [1, 1, 0, 0] * 5
    )
    members = (fit(problem, Recipe("boosting", text={"max_terms": 2})), fit(problem, Recipe("logistic")))
    blend = Blend(members, (0.5, 0.5), 1.0, members[0].rule, References.of(problem.frame))
    assert members[0].predict(texts_frame(["dinner"])).warnings
    assert not blend.predict(texts_frame(["dinner"])).warnings
    assert [warning.code for warning in blend.predict(texts_frame(["supper"])).warnings] == ["no_known_terms"]


def test_a_text_that_is_also_known_whole_may_be_new_and_is_never_shown():
    problem = problem_of(texts_frame(["my card is lost", "my parcel is late"] * 10), [0, 1] * 10)
    boosted = fit(problem, Recipe("boosting", both_ways=["t"]))
    assert boosted.encoder.level_counts[0] == 2 and not boosted.encoder.categories
    assert not boosted.predict(texts_frame(["lost card"])).warnings
    for model in (boosted, fit(problem, Recipe("logistic", both_ways=["t"]))):
        assert "my card is lost" not in str(model.inspect())
