import numpy as np
import pytest

from models.algorithms.shared.contract import Training
from models.numerics.ensembles.binning import fit_bins
from models.numerics.ensembles.edges import choose_edges
from tests.models.algorithms.ensembles.tables import fitted


def binned(X):
    return fit_bins(X, np.zeros(X.shape[1], np.int32), 0)


@pytest.mark.parametrize("seed", range(5))
def test_bins_are_those_of_a_search_among_the_edges(seed):
    random = np.random.default_rng(seed)
    X = np.round(random.standard_cauchy((3000, 4)), 3) * (random.random((3000, 4)) < [1, 0.9, 0.5, 0.01])
    X[random.random(X.shape) < 0.05] = np.nan
    found = binned(X)
    for values, edges, bins in zip(X.T, found.binning.edges, found.bins, strict=True):
        np.testing.assert_array_equal(bins, np.where(np.isnan(values), 0, np.searchsorted(edges, values)))


def test_a_few_values_get_a_bin_each_even_if_they_are_adjacent_floats():
    values = [-1e100, 1.0, np.nextafter(1, 2), np.nextafter(np.nextafter(1, 2), 2), 1e100]
    assert binned(np.array(values)[:, None]).bins.tolist() == [[1, 2, 3, 4, 5]]


def test_a_common_value_gets_a_bin_of_its_own_and_leaves_the_rest_to_the_others():
    values = np.append(np.zeros(20_000), np.random.default_rng(0).normal(size=2540))
    [bins] = binned(values[:, None]).bins
    counts = np.sort(np.bincount(bins)[1:])
    assert len(counts) > 250 and counts[-1] == 20_000 and counts[-2] <= 20


def with_rare_rows(kind, random):
    """Returns 8,000 values whose first 12 are unlike the rest, and an ordinary value close to those."""
    values = random.uniform(0, 100, 8000)
    if kind == "code below whole numbers":
        values = values.round()
    if kind == "island in a gap":
        values[values > 50] += 20
    values[:12] = {"code above": 100.001, "island in a gap": 60 + random.random(12)}.get(kind, -1)
    return values, {"code above": 99.5, "island in a gap": 49.5}.get(kind, 1)


@pytest.mark.parametrize("kind", ["code below", "code below whole numbers", "code above", "island in a gap"])
@pytest.mark.parametrize("splits", ["random", "best"])
def test_a_few_rows_beyond_a_break_get_an_answer_of_their_own(kind, splits):
    random = np.random.default_rng(0)
    values, ordinary = with_rare_rows(kind, random)
    y = np.append(np.ones(12), random.random(7988) < 0.05).astype(np.int32)
    training = Training(values[:, None], y, 2, np.zeros(1, np.int32))
    model = fitted("boosting", training, rounds=100, learning_rate=0.1, splits=splits)
    of_rare, of_ordinary = model.predict(np.array([[values[0]], [ordinary]])).probabilities[:, 1]
    assert of_rare > 0.85 and of_ordinary < 0.25


def test_the_outermost_rows_get_small_bins():
    [bins] = binned(np.arange(20_000.0)[:, None]).bins
    counts = np.bincount(bins)[1:]
    assert counts[:4].tolist() == counts[:-5:-1].tolist() == [5, 5, 10, 20]


@pytest.mark.parametrize("seed", range(30))
def test_edges_ascend_and_fit_their_allowance_whatever_the_values(seed):
    random = np.random.default_rng(seed)
    distinct = np.cumsum(random.pareto(0.4, random.integers(1, 600)))
    values = distinct.repeat(random.choice([1, 7, 60], len(distinct)))
    for most_bins in (3, 16, 40, 255):
        edges, breaks = choose_edges(values, most_bins)
        assert len(edges) < most_bins and (np.diff(edges) > 0).all() and (breaks < len(edges)).all()
