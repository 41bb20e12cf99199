"""What surrounds the block of embeddings, with a small encoder that needs no download."""

from zlib import crc32

import numpy as np
import pytest

from models.data.problem import Recipe
from models.features import sentence_encoder
from models.pipeline import Blend, fit
from models.pipeline.explanations.sampled_shapley import References
from models.selection.evaluation import evaluate
from tests.models.features.frames import frame_of, problem_of

BY_MEANING = {"text": {"embedding": True}, "sentence_encoder": "hashed"}


class HashedWords:
    """Gives a text the counts of its words' hashes, and counts the texts that it is given."""

    embedded = 0

    def embed(self, texts, progress=None):
        self.embedded += len(texts)
        vectors = np.zeros((len(texts), 32), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.split():
                vector[crc32(word.encode()) % 32] += 1
        return vectors


@pytest.fixture
def encoder(monkeypatch):
    encoder = HashedWords()
    monkeypatch.setitem(sentence_encoder._remembered, "hashed", encoder)
    return encoder


def reviews(rows, seed):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    texts = [f"{'good' if label else 'bad'} item{row}" for row, label in enumerate(y)]
    noise = {name: random.normal(size=rows) for name in "abc"}
    return problem_of(frame_of({"review": texts, **noise}, review="text"), y)


@pytest.mark.parametrize("is_blend", [False, True])
def test_importance_embeds_each_sampled_row_once(encoder, is_blend):
    training = reviews(200, 0)
    model = fit(training, Recipe("logistic", **BY_MEANING))
    if is_blend:
        members = (model, fit(training, Recipe("lda", **BY_MEANING)))
        model = Blend(members, (0.5, 0.5), 1.0, model.rule, References.of(training.frame))
    encoder.embedded = 0
    evaluate(model, reviews(300, 1))
    for_scores = encoder.embedded

    encoder.embedded = 0
    first, *others = evaluate(model, reviews(300, 1), importance=True)["importance"]
    assert encoder.embedded - for_scores == 200
    assert first["column"] == "review" and first["importance"] == pytest.approx(0.5, abs=0.1)
    assert all(abs(other["importance"]) < 0.05 for other in others)


def test_an_explanation_names_a_categorys_words_beside_an_embedded_texts(encoder):
    y = np.arange(120) % 2
    shops = [f"{'lyft' if label else 'deli'} {row}" for row, label in enumerate(y)]
    notes = [f"note {row % 7}" for row in range(120)]
    frame = frame_of({"shop": shops, "note": notes}, shop="category", note="text")
    model = fit(problem_of(frame, y), Recipe("logistic", both_ways=["shop"], **BY_MEANING))
    [explanation] = model.predict(frame.take(np.array([1])), include=["explanations"]).extras["explanations"]
    strongest = explanation["terms"][0]
    assert (strongest["column"], strongest["term"]) == ("shop", "lyft") and strongest["contribution"] > 0
    assert "note" in {term["column"] for term in explanation["terms"]}
