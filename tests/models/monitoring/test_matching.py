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
    assert matcher.matched().sum() == matched
    assert dict(zip(*matcher.standing(), strict=True)) == standing


@pytest.mark.parametrize("seed", range(30))
def test_each_version_gets_the_outcome_and_an_earlier_round_keeps_its_own(seed):
    rng = np.random.default_rng(seed)
    keys, times, versions = rng.integers(6, size=50), rng.permutation(50) * 2, rng.integers(3, size=50)
    outcome_keys, outcome_times = rng.integers(7, size=30), rng.permutation(50)[:30] * 2 + 1
    matcher = Matcher(outcome_keys, outcome_times)
    for version in range(3):
        own = np.flatnonzero(versions == version)
        matcher.offer(keys[own], times[own], own, own)
        matcher.end_version()

    standing, matched = {}, set()
    for key in range(7):
        story = [(times[row], "prediction", row) for row in np.flatnonzero(keys == key)]
        story += [(outcome_times[row], "outcome", row) for row in np.flatnonzero(outcome_keys == key)]
        open_round, previous = {}, None
        for _, kind, row in sorted(story):
            if kind == "prediction":
                open_round = ({} if previous == "outcome" else open_round) | {versions[row]: row}
            elif open_round:
                standing |= dict.fromkeys(open_round.values(), row)
                matched.add(row)
            previous = kind
    assert set(np.flatnonzero(matcher.matched())) == matched
    assert dict(zip(*matcher.standing(), strict=True)) == standing
