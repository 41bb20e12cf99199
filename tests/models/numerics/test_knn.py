import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.numerics.knn import distances, kdtree, screening
from models.numerics.knn.index import NeighborIndex, index_fields
from models.numerics.knn.left_out import Stretched, nearest_others
from models.numerics.runtime.deadline import OutOfTime, time_budget


def summed_in_order(terms):
    return np.cumsum(terms, axis=-1)[..., -1]


NAIVE = {
    distances.EUCLIDEAN: lambda gaps: np.sqrt(summed_in_order(gaps * gaps)),
    distances.MANHATTAN: lambda gaps: summed_in_order(np.abs(gaps)),
    distances.CHEBYSHEV: lambda gaps: np.abs(gaps).max(axis=-1),
    distances.HAMMING: lambda gaps: (gaps != 0).sum(axis=-1).astype(float),
}


def nearest_of(table, k):
    rows = np.argsort(table, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(table, rows, 1), rows


KINDS = {
    "smooth": lambda random, shape: random.normal(size=shape),
    "lattice": lambda random, shape: random.integers(0, 3, shape).astype(float),
    "decimals": lambda random, shape: random.integers(0, 6, shape) / 10,
    "duplicates": lambda random, shape: random.normal(size=(3, shape[1]))[random.integers(0, 3, shape[0])],
    "constant": lambda random, shape: np.full(shape, 0.1),
    "huge offset": lambda random, shape: 1.7e15 + random.integers(0, 40, shape),
    "tiny": lambda random, shape: random.normal(size=shape) * 1e-60,
    "mixed units": lambda random, shape: random.normal(size=shape) * 10 ** random.uniform(-9, 9, shape[1]),
    "far clusters": lambda random, shape: (
        random.normal(size=shape) + 1e4 * random.integers(0, 3, (shape[0], 1))
    ),
    "finer than float32": lambda random, shape: (
        random.integers(0, 2, shape) + random.normal(size=shape) * 1e-7
    ),
    "outliers": lambda random, shape: random.normal(size=shape) * 1e22 ** (random.random(shape) < 0.003),
    "heavy tails": lambda random, shape: np.exp(20 * random.normal(size=shape)),
}


@st.composite
def searches(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**30)))
    n = draw(st.sampled_from([1, 2, 30, 256, 257, 1100]))
    width, count = draw(st.sampled_from([1, 2, 3, 4, 7, 16, 33])), draw(st.sampled_from([1, 3, 12]))
    rows = KINDS[draw(st.sampled_from(list(KINDS)))](random, (n + count, width))
    X, queries = rows[:n], rows[n:]
    queries[0] = draw(st.sampled_from([queries[0], X[-1], queries[0] * 1e3, queries[0] + 1e30]))
    return X, queries, min(n, draw(st.sampled_from([1, 2, 5, 40, 1100])))


@settings(max_examples=800, derandomize=True, deadline=None)
@given(searches(), st.sampled_from([distances.EUCLIDEAN, *NAIVE]), st.sampled_from([5, 24, 200]))
def test_the_tree_finds_exactly_what_a_full_sort_finds(search, metric, leaf_size):
    X, queries, k = search
    found = kdtree.search(*kdtree.build(X, leaf_size), queries, k, metric, 2.0)
    np.testing.assert_array_equal(found, nearest_of(NAIVE[metric](queries[:, None] - X), k))


@settings(max_examples=600, derandomize=True, deadline=None)
@given(searches(), st.sampled_from([distances.EUCLIDEAN, distances.MANHATTAN, distances.CHEBYSHEV]))
def test_screening_finds_exactly_what_a_full_sort_finds(search, metric):
    X, queries, k = search
    found = screening.search(X, *screening.build(X, metric), queries, k, metric)
    np.testing.assert_array_equal(found, nearest_of(NAIVE[metric](queries[:, None] - X), k))


@pytest.mark.parametrize("filled", [0.01, 0.05, 1])
@pytest.mark.parametrize("k", [1, 7, 300])
def test_screening_is_exact_on_wide_rows_whether_sparse_and_tied_or_dense(filled, k):
    random = np.random.default_rng(0)
    X, queries = np.split(random.integers(1, 3, (720, 150)) * (random.random((720, 150)) < filled) / 1, [700])
    found = screening.search(X, *screening.build(X, distances.EUCLIDEAN), queries, k, distances.EUCLIDEAN)
    np.testing.assert_array_equal(found, nearest_of(NAIVE[distances.EUCLIDEAN](queries[:, None] - X), k))


def test_screening_is_exact_when_more_sparse_rows_tie_than_may_wait():
    X = np.eye(100)[np.random.default_rng(0).integers(0, 90, 9000)]
    X[-3:], queries = np.eye(100)[90:93], np.eye(100)[[0, 90, 91, 92, 99]]
    found = screening.search(X, *screening.build(X, distances.EUCLIDEAN), queries, 5, distances.EUCLIDEAN)
    np.testing.assert_array_equal(found, nearest_of(NAIVE[distances.EUCLIDEAN](queries[:, None] - X), 5))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    searches(),
    st.sampled_from([(distances.COSINE, 2.0), *((distances.MINKOWSKI, p) for p in (1.5, 3.0, 400.0))]),
)
def test_no_row_is_skipped_under_cosine_or_minkowski(search, measure):
    X, queries, k = search
    if measure[0] == distances.COSINE:
        X, queries = distances.unit_rows(X), distances.unit_rows(queries)
    index = NeighborIndex(**index_fields(X, *measure))
    table = [
        [distances.distance(queries, q, X, x, *measure) for x in range(len(X))] for q in range(len(queries))
    ]
    np.testing.assert_array_equal(index.search(queries, k), nearest_of(np.array(table), k))


@pytest.mark.parametrize("width", [2, 9])
@pytest.mark.parametrize("factor", [2.0**-900, 2.0**-520, 2.0**300])
@pytest.mark.parametrize("measure", [(distances.EUCLIDEAN, 2.0), (distances.MINKOWSKI, 7.0)])
def test_scales_whose_powers_underflow_or_overflow_change_no_neighbour(width, factor, measure):
    X, queries = np.split(np.random.default_rng(0).normal(size=(320, width)), [300])
    gaps, rows = NeighborIndex(**index_fields(X, *measure)).search(queries, 4)
    scaled_gaps, scaled_rows = NeighborIndex(**index_fields(X * factor, *measure)).search(queries * factor, 4)
    np.testing.assert_array_equal(scaled_rows, rows)
    np.testing.assert_allclose(scaled_gaps / factor, gaps, rtol=1e-12)


def test_a_row_is_not_its_own_neighbour_even_behind_its_duplicates():
    X = np.zeros((5, 1))
    index = NeighborIndex(**index_fields(X, distances.EUCLIDEAN, 2.0))
    assert nearest_others(index, X, np.arange(5), 2).rows.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]]


@pytest.mark.parametrize("width", [2, 8])
def test_each_left_out_row_may_stretch_the_columns_as_far_as_it_likes(width):
    random = np.random.default_rng(1)
    X, stretch = random.normal(size=(200, width)), np.exp(random.normal(size=(200, width)))
    stretch[::9, 0] = 0
    table = NAIVE[distances.EUCLIDEAN]((X[:, None] - X) * stretch[:, None])
    np.fill_diagonal(table, np.inf)
    index = NeighborIndex(**index_fields(X, distances.EUCLIDEAN, 2.0))
    groups = list(Stretched(index, X, stretch, np.zeros(200), np.empty(0)).nearest_others(np.arange(200), 3))
    assert sorted(np.concatenate([group.own for group in groups])) == list(range(200))
    for own, gaps, rows in groups:
        np.testing.assert_array_equal((gaps[:, :3], rows[:, :3]), nearest_of(table[own], 3))


def test_a_spent_time_budget_ends_a_search():
    X = np.random.default_rng(0).normal(size=(300, 8))
    index = NeighborIndex(**index_fields(X, distances.EUCLIDEAN, 2.0))
    with time_budget(0), pytest.raises(OutOfTime):
        index.map_blocks(lambda rows: index.search(X[rows], 1), len(X), 1)
