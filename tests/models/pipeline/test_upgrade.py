import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from models.pipeline import Fitted
from models.pipeline.upgrade import upgrade
from tests.models.features.frames import texts_frame


def test_a_format_1_text_model_keeps_its_words_counts_and_centre():
    texts = ["मैला win win win", "मिला prize", "see you, win"]
    oracle = TfidfVectorizer(token_pattern=r"\w+").fit(texts)  # which also drops combining marks
    weights = np.arange(len(oracle.idf_), dtype=np.float64)[None]
    none = np.empty(0)
    encoder = {
        "features": [["t", "text"]],
        "encoding": "one-hot",
        "scale": "standard",
        "numbers": {"fill": none, "gaps": np.empty(0, np.int64), "offset": none, "divisor": none},
        "categories": [],
        "texts": [{"column": 0, "terms": oracle.get_feature_names_out().tolist(), "idf": oracle.idf_}],
        "products": np.empty((0, 2), np.int64),
        "projection": None,
    }
    progress = {"converged": True, "epochs": 1, "updates": 1, "loss": [0]}
    state = {
        "classifier": "perceptron",
        "params": {},
        "classes": ["a", "b"],
        "order": [0, 1],
        "rule": {"positive": 1, "threshold": None},
        "encoder": encoder,
        "model": {"weights": weights, "intercepts": np.array([-2.0]), **progress},
        "training_rows": 3,
        "calibration": None,
    }
    fitted = Fitted.from_state(upgrade({"fitted": state}, 1)["fitted"])
    explanations = fitted.predict(texts_frame(texts), include=["explanations"]).extras["explanations"]
    np.testing.assert_allclose(
        [why["score"] for why in explanations], oracle.transform(texts) @ weights[0] - 2
    )
    assert [why["intercept"] for why in explanations] == [-2] * 3
