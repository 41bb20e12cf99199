import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from models.algorithms import ALGORITHMS
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.data.problem import Recipe
from models.features.encoder import fit_encoder
from models.features.naming import meanings_of
from models.pipeline import Blend, fit
from models.pipeline.explanations.sampled_shapley import References
from tests.models.features.frames import frame_of, mixed_problem, problem_of, texts_frame, wide_table

LINEAR = [
    Recipe("logistic"),
    Recipe("perceptron"),
    Recipe("linear-svm"),
    Recipe("lda"),
    Recipe("svm", {"kernel": "linear"}),
]
every_linear_model = pytest.mark.parametrize("recipe", LINEAR, ids=lambda recipe: recipe.classifier)


def explained(fitted, frame):
    return fitted.predict(frame, include=["explanations"]).extras["explanations"]


def messages(rows=120):
    random = np.random.default_rng(0)
    y = np.arange(rows) % 2
    texts = [
        f"{random.choice(list('abcde'))} {('hello', 'prize')[label]} n{row % 7}"
        for row, label in enumerate(y)
    ]
    return problem_of(texts_frame(texts), np.array(["ham", "spam"])[y])


@every_linear_model
@pytest.mark.parametrize("options", [{}, {"scale": "minmax"}, {"scale": "none"}, {"pca": 3}])
def test_each_tables_column_is_measured_from_its_training_mean(recipe, options):
    frame = wide_table(0, 150)
    fitted = fit(problem_of(frame, frame.codes[:, 1] == 0), replace(recipe, **options))
    explanations = explained(fitted, frame)
    parts = np.array([list(why["contributions"].values()) for why in explanations])
    assert set(explanations[0]["contributions"]) == {"x", "d", "t", "few", "many"}
    np.testing.assert_allclose(parts.mean(axis=0), 0, atol=1e-6 * np.abs(parts).max())
    totals = [why["intercept"] for why in explanations] + parts.sum(axis=1)
    np.testing.assert_allclose(
        totals, [why["score"] for why in explanations], atol=1e-6 * np.abs(totals).max()
    )


def test_a_level_that_nearly_all_share_is_no_reason():
    random = np.random.default_rng(0)
    income, is_local = random.normal(size=1000), random.random(1000) < 0.04
    refused = -income - 3 * is_local + random.logistic(size=1000) > 0
    problem = problem_of({"income": income, "foreign": np.where(is_local, "no", "yes")}, refused)
    explanations = explained(fit(problem, Recipe("logistic")), problem.frame)
    reasons = [
        max(why["contributions"], key=why["contributions"].get) for why in explanations if why["score"] > 0
    ]
    assert reasons.count("foreign") < 0.1 * len(reasons)


def test_each_part_comes_with_the_rows_value_or_says_that_it_was_missing():
    columns = {"x": [1.5, None], "d": [86_400.5, None], "c": ["a", None], "t": ["long " * 99, None]}
    frame = frame_of(columns, d="date", t="text")
    given, blank = explained(fit(problem_of(frame, [0, 1]), Recipe("perceptron")), frame)
    assert given["values"] == {"x": 1.5, "d": "1970-01-02T00:00:00Z", "c": "a", "t": "long " * 40 + "..."}
    assert blank["values"] == dict.fromkeys(columns)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_classifier_names_the_word_that_counted_and_warns_of_a_row_without_one(name):
    fitted = fit(messages(), Recipe(name, text={"ngrams": 1}))
    prediction = fitted.predict(texts_frame(["a prize", "hello n1"]), include=["explanations"])
    assert prediction.predictions.tolist() == [1, 0] and not prediction.warnings
    why, other = prediction.extras["explanations"]
    if name == "tree":  # either word alone parts the classes, and a rule names only a word that the row has
        assert "prize" in str(why) or "hello" in str(other)
    else:
        assert "prize" in [term["term"] for term in why["terms"]]
    for text in ("zzz", None):
        assert [warning.code for warning in fitted.predict(texts_frame([text])).warnings] == [
            "no_known_terms"
        ]
    assert fitted.terms == {"t": 14}


@pytest.mark.parametrize("pca", [None, 5])
def test_a_linear_model_lists_the_rows_own_terms_strongest_first(pca):
    (why,) = explained(fit(messages(), Recipe("logistic", pca=pca)), texts_frame(["a prize unheard"]))
    assert "prize" in why["terms"][0]["term"] and why["terms"][0]["contribution"] > 0
    assert {term["term"] for term in why["terms"]} == {"a", "prize", "a prize"}


def test_inspect_lists_each_classes_strongest_terms_and_stays_small():
    frame = frame_of({"x": range(5000), "t": [f"w{row:04}" for row in range(5000)]}, t="text")
    encoder, _ = fit_encoder(frame, np.zeros(5000, np.int32), Recipe("logistic"), "none", "one-hot", True)
    weights = np.tile(np.arange(5001.0) - 1000, (77, 1))
    described = Hyperplanes(weights, np.zeros(77)).describe(meanings_of(encoder, range(77), np.arange(0)))
    plane = described["hyperplanes"][0]
    assert plane["terms"][0] == {"column": "t", "term": "w4999", "weight": 4000}
    assert plane["terms_against"][0] == {"column": "t", "term": "w0000", "weight": -999}
    assert list(plane["weights"]) == ["x", *(f"t:w{row}" for row in range(4900, 5000))]
    assert plane["weights_left_out"] == 4900 and len(json.dumps(described)) < 1_000_000


def test_a_blends_words_are_on_the_scale_of_its_probability():
    frame = texts_frame(["red apple pie", "green pear tart", "blue plum jam"] * 10)
    outvoted = fit(problem_of(frame, ["b", "c", "a"] * 10), Recipe("logistic"))
    heavy = fit(problem_of(frame, ["a", "b", "c"] * 10), Recipe("logistic", text={"max_terms": 9}))
    assert outvoted.terms["t"] > heavy.terms["t"]
    blend = Blend((heavy, outvoted), (0.9, 0.1), 1.0, heavy.rule, References.of(frame))
    found = blend.predict(frame.take(slice(3)), include=["explanations"]).extras["explanations"]
    assert [each["class"] for each in found] == ["a", "b", "c"]
    whole, *shortened = blend.predict(
        texts_frame(["red apple pie", "apple pie", "red pie", "red apple"])
    ).probabilities[:, 0]
    losses = {word: whole - rest for word, rest in zip(("red", "apple", "pie"), shortened, strict=True)}
    assert {term["term"]: term["contribution"] for term in found[0]["terms"]} == pytest.approx(losses)
    assert blend.predict(frame.take(slice(0)), include=["explanations"]).extras == {"explanations": []}


@pytest.mark.parametrize("classifier", ["logistic", "boosting", "forest"])
@pytest.mark.parametrize("positive", ["a", "b"])
def test_two_classes_are_explained_by_the_positive_one(classifier, positive):
    problem = mixed_problem()
    answer = fit(problem, Recipe(classifier, positive=positive)).predict(
        problem.frame, include=["explanations"]
    )
    explanations = answer.extras["explanations"]
    assert {each["class"] for each in explanations} == {positive}
    scores, chances = [each["score"] for each in explanations], answer.probabilities[:, "ab".index(positive)]
    np.testing.assert_allclose(scores if classifier == "forest" else expit(scores), chances)
