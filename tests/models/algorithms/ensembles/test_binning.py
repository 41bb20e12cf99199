import numpy as np
import pytest

from models.numerics.ensembles.binning import fit_bins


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
