import numpy as np
import pytest

from models.numerics.ensembles.binning import fit_bins


def binned(X, level_counts=None, y=None):
    level_counts = np.zeros(X.shape[1], np.int32) if level_counts is None else level_counts
    return fit_bins(X, level_counts, np.zeros(len(X)) if y is None else y, 0, np.ones(len(X)), 0)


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


def test_levels_are_ranked_by_their_shrunk_means():
    random = np.random.default_rng(0)
    codes = random.integers(0, 40, 600)
    y = random.normal(size=40)[codes] + random.normal(size=600)
    binning = binned(codes[:, None] * 1.0, np.int32([40]), y).binning
    means = np.append(0, np.bincount(codes, y - y.mean()) / (np.bincount(codes) + 10))
    bins = binning.apply(np.arange(-1.0, 40)[:, None])
    np.testing.assert_array_equal(bins[1], np.searchsorted(binning.edges[1], means))
    np.testing.assert_array_equal(
        bins[0], np.searchsorted(binning.edges[0], np.append(0, np.bincount(codes)))
    )
