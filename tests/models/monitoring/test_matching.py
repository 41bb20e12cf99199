"""Matching outcomes to predictions, against a search through every pair."""

import numpy as np
import pytest

from models.monitoring.matching import Matcher


@pytest.mark.parametrize("seed", range(30))
def test_an_outcome_belongs_to_its_keys_last_prediction_and_the_last_outcome_stands(seed):
    rng = np.random.default_rng(seed)
    pool = np.append(rng.integers(-(2**63), 2**63 - 1, 20), [-(2**63), 2**63 - 1, -1, 0, 1])
    keys, times, serials = rng.choice(pool, 60), rng.integers(8, size=60), rng.permutation(60)
    outcome_keys, outcome_times = rng.choice(pool, 3 * seed), rng.integers(8, size=3 * seed)
    matcher = Matcher(outcome_keys, outcome_times)
    for start in (40, 0, 20):
        matcher.offer(*(values[start : start + 20] for values in (keys, times, serials, np.arange(60))))

    matched, standing = 0, {}
    for outcome in np.argsort(outcome_times, kind="stable"):
        earlier = np.flatnonzero((keys == outcome_keys[outcome]) & (times <= outcome_times[outcome]))
        if len(earlier):
            matched += 1
            standing[max(earlier, key=lambda row: (times[row], serials[row]))] = outcome
    assert matcher.count_matched() == matched
    assert dict(zip(*matcher.standing(), strict=True)) == standing
