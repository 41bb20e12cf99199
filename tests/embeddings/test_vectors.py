"""A text's vector is what the encoder's makers publish, whatever else is in its batch."""

import numpy as np
import pytest

from models.features.sentence_encoder import SentenceEncoder

pytestmark = pytest.mark.embeddings

TEXTS = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


@pytest.fixture(scope="module")
def encoder(folder):
    return SentenceEncoder((folder / "model.onnx").read_bytes(), (folder / "tokenizer.json").read_text())


def test_similarities_are_those_in_the_quickstart_of_sentence_transformers(encoder):
    vectors = encoder.embed(TEXTS)
    published = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, published, atol=2e-4)


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    texts = [
        *TEXTS,
        "",
        " ",
        "服务很慢 🙂",
        "\0",
        "word " * 100_000,
        *(f"order {at} is late" for at in range(300)),
    ]
    together = encoder.embed(texts)
    alone = np.vstack([encoder.embed([text]) for text in texts[:12]])
    np.testing.assert_allclose(together[:12], alone, atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert encoder.embed([]).shape == (0, 384)
