"""A blend answers as its members do apart, and encodes a frame once for those that would do so alike."""

from dataclasses import replace

import numpy as np
import pytest

from models.data.problem import Recipe
from models.features.encoder import Encoder
from models.pipeline import Blend, fit, restore_predictor
from models.pipeline import fitted as fitted_module
from models.pipeline.explanations.sampled_shapley import References
from tests.models.features.frames import problem_of, wide_table

WEIGHTS = (0.4, 0.3, 0.2, 0.1)


@pytest.mark.parametrize("block_cells", [1 << 21, 5000])
def test_members_with_equal_encoders_share_a_matrix_and_no_others_do(monkeypatch, block_cells):
    monkeypatch.setattr(fitted_module, "_BLOCK_CELLS", block_cells)
    problem = problem_of(wide_table(0), np.random.default_rng(0).integers(0, 2, 400))
    relabelled = replace(problem, target=problem.target[::-1].copy())  # only its target means differ
    members = (
        fit(problem, Recipe("boosting", {"rounds": 5})),
        fit(problem, Recipe("logistic")),
        fit(problem, Recipe("boosting", {"rounds": 9, "max_leaves": 4})),
        fit(relabelled, Recipe("boosting", {"rounds": 5})),
    )
    stored = Blend(members, WEIGHTS, 1.0, members[0].rule, References.of(problem.frame)).to_state()
    later = wide_table(1)
    apart = np.average([member.predict(later).probabilities for member in members], 0, WEIGHTS)
    encoded_rows = []
    encode = Encoder.encode

    def counting(encoder, frame):
        encoded_rows.append(len(frame))
        return encode(encoder, frame)

    monkeypatch.setattr(Encoder, "encode", counting)
    np.testing.assert_allclose(restore_predictor(stored).predict(later).probabilities, apart, rtol=1e-12)
    assert sum(encoded_rows) == 3 * len(later)
    assert (len(encoded_rows) > 3) == (block_cells == 5000)
