import re
import tracemalloc
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, PolynomialFeatures, StandardScaler

from models.data.encodings import UNSEEN_CODE
from models.data.frame import Feature, Frame
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.features.encoder import fit_encoder
from models.features.naming import meanings_of
from tests.models.features.frames import frame_of, frame_of_numbers

SCALERS = {"standard": StandardScaler(), "minmax": MinMaxScaler((-1, 1)), "none": FunctionTransformer()}


def encoded(table, scale="standard", encoding="one-hot", sparse=False, **options):
    if not isinstance(table, Frame):
        table = frame_of(table) if isinstance(table, dict) else frame_of_numbers(table)
    return fit_encoder(
        table, np.zeros(len(table), np.int32), Recipe("logistic", **options), scale, encoding, sparse
    )


def names(encoder):
    return list(meanings_of(encoder, (), np.arange(0)).names)


@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("rows", [8, 501, 120_000])
def test_numbers_are_imputed_and_scaled_as_scikit_learn_does(scale, rows):
    X = np.random.default_rng(rows).lognormal(size=(rows, 5)) * [1, 1e6, 1e-6, -3, 1] + [0, 0, 0, 0, 1e4]
    X[1::3, 1] = X[: rows // 2, 3] = np.nan
    oracle = make_pipeline(SimpleImputer(strategy="median"), SCALERS[scale])
    encoder, ours = encoded(X, scale)
    np.testing.assert_allclose(ours[:, :5], oracle.fit_transform(X), atol=1e-9)
    np.testing.assert_array_equal(ours[:, 5:], np.isnan(X[:, [1, 3]]))
    assert names(encoder)[4:] == ["x4", "x1 (missing)", "x3 (missing)"]


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize(("factor", "shift"), [(1, 1e14), (1e-180, 0), (1e90, 0)])
def test_scaling_undoes_any_unit_and_offset(scale, factor, shift):
    X = np.array([[0.0], [1], [5], [10]])
    np.testing.assert_allclose(encoded(X * factor + shift, scale)[1], encoded(X, scale)[1], atol=1e-12)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_column_constant_up_to_rounding_encodes_as_zero_whatever_it_later_holds(scale):
    encoder, X = encoded({"x": [0.1 + 0.2, 0.3, 0.3], "empty": [None] * 3}, scale)
    assert not X.any() and not encoder.encode(frame_of({"x": [1e308], "empty": [4]}))[0].any()


def test_a_first_gap_at_prediction_takes_the_median():
    gap = frame_of_numbers(np.array([[np.nan]]))
    assert encoded({"x0": [1, 2, 4, 100]}, "none")[0].encode(gap)[0].tolist() == [[3]]
    sampled = encoded(np.arange(50_000.0)[:, None] ** 2, "none")[0].encode(gap)[0]
    assert sampled.item() == pytest.approx(25_000**2, rel=0.06)


@pytest.mark.parametrize("rows", [1, 2, 333, 600])
def test_each_column_of_a_wide_table_gets_its_own_median_and_scaling(rows):
    X = np.random.default_rng(0).lognormal(size=(rows, 2000))
    gaps = frame_of_numbers(np.full((1, 2000), np.nan))
    np.testing.assert_array_equal(encoded(X, "none")[0].encode(gaps)[0][0], np.median(X, axis=0))
    np.testing.assert_allclose(encoded(X)[1], StandardScaler().fit_transform(X), atol=1e-9)


def test_unscaled_numbers_pass_as_they_are_unless_one_is_missing_or_too_large():
    encoder, _ = encoded({"a": [1, 2, 6], "b": [0, 1, 2]}, "none")
    assert encoder.encode(frame_of({"a": [7, 8], "b": [-1e100, 3]}))[0].tolist() == [[7, -1e100], [8, 3]]
    assert encoder.encode(frame_of({"a": [7, 8], "b": [5, None]}))[0].tolist() == [[7, 5], [8, 1]]
    with pytest.raises(InvalidInput, match="'b' is too large"):
        encoder.encode(frame_of({"a": [7, 8], "b": [5, -1e101]}))


def test_raw_encoding_keeps_gaps():
    _, X = encoded({"x": [1, None, 3], "c": ["b", None, "a"]}, encoding="raw")
    np.testing.assert_array_equal(X, [[-1, 1], [np.nan, 2], [1, 0]])


def test_a_number_too_large_is_refused_by_row_and_column():
    encoder, _ = encoded({"a": [1, 2], "b": [0, 1e-9]})
    for attempt in (encoded, lambda table: encoder.encode(frame_of(table))):
        with pytest.raises(InvalidInput, match="too large") as refusal:
            attempt({"a": [1, 2, None], "b": [0, 0, -1e308]})
        assert (refusal.value.row, refusal.value.column) == (2, "b")


@pytest.mark.parametrize(
    ("encoding", "columns", "trained", "new"),
    [
        ("one-hot", ["c=a", "c=b", "c=(missing)"], [[0, 1, 0], [1, 0, 0], [0, 0, 1]], [0, 0, 0]),
        ("reference", ["c=b", "c=(missing)"], [[1, 0], [0, 0], [0, 1]], [0, 0]),
        ("codes", ["c"], [[1], [0], [2]], [UNSEEN_CODE]),
    ],
)
def test_categories_in_each_encoding(encoding, columns, trained, new):
    encoder, X = encoded({"c": ["b", "a", None]}, encoding=encoding)
    assert (names(encoder), X.tolist()) == (columns, trained)
    assert encoder.level_counts.tolist() == ([3] if encoding == "codes" else [0] * len(columns))
    X, unseen = encoder.encode(frame_of({"c": ["new"]}))
    assert (X.tolist(), unseen) == ([new], {("level", "c"): 1})


def test_only_levels_in_the_rows_count():
    frame = frame_of({"c": ["a", "b", *map(str, range(400))], "d": ["x", "y"] * 201})
    encoder, X = encoded(frame.take(slice(2)))
    assert (names(encoder), X.tolist()) == (["c=a", "c=b", "d=x", "d=y"], [[1, 0, 1, 0], [0, 1, 0, 1]])
    assert encoder.encode(frame.take(slice(2)))[1] == {}
    assert encoder.encode(frame.take(slice(3)))[1] == {("level", "c"): 1}


def test_another_letter_case_matches_only_when_one_level_fits():
    encoder, _ = encoded({"c": ["Red", "us", "US"]}, encoding="codes")
    assert encoder.encode(frame_of({"c": ["RED", "US", "us", "Us"]}))[0].ravel().tolist() == [0, 1, 2, -1]


def test_rare_levels_of_a_large_vocabulary_share_a_column_with_new_ones():
    encoder, X = encoded({"c": ["common"] * 9 + [f"rare{index}" for index in range(150)]})
    assert names(encoder) == ["c=common", "c=(rare levels)"] and X.sum(axis=0).tolist() == [9, 150]
    assert encoder.encode(frame_of({"c": ["rare7", "new"]}))[0].tolist() == [[0, 1], [0, 1]]


def test_a_hundred_thousand_levels_take_bounded_memory():
    random = np.random.default_rng(0)
    codes = np.concatenate([np.arange(100_000), random.integers(0, 900, 100_000)]).astype(np.int32)
    levels = [f"level{index}" for index in range(100_000)]
    frame = Frame((Feature("c", "category"),), np.empty((len(codes), 0)), codes[:, None], (levels,))
    tracemalloc.start()
    try:
        _, X = encoded(frame, sparse=True, max_encoded_cells=200_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert X.shape == (200_000, 901) and (X.sum(axis=1) == 1).all() and peak < 40_000_000


def test_clashing_names_stay_distinct():
    assert len(set(names(encoded({"a=b": [1, 2], "a": ["b", "c"]})[0]))) == 3


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.datetimes(timezones=st.just(UTC)), min_size=1, max_size=8))
def test_dates_become_days_and_calendar_parts(moments):
    moments = [datetime(2024, 2, 29, 23, tzinfo=UTC), datetime(1969, 12, 31, tzinfo=UTC), *moments]
    seconds = [moment.replace(microsecond=0).timestamp() for moment in moments]
    encoder, X = encoded(frame_of({"d": seconds}, d="date"), "none", dates="seasons")
    np.testing.assert_allclose(X[:, 0], np.divide(seconds, 86_400))
    for moment, row in zip(moments, X[:, 1:], strict=True):
        expected = [f"d (month)={moment:%m}", f"d (weekday)={moment:%a}", f"d (hour)={moment:%H}"]
        assert np.array(names(encoder)[1:])[row == 1].tolist() == expected


def test_calendar_parts_that_never_vary_are_left_out_and_new_ones_raise_no_warning():
    encoder, _ = encoded(frame_of({"d": [0, 86_400]}, d="date"))
    assert names(encoder) == ["d (days since 1970)", "d (weekday)=Fri", "d (weekday)=Thu"]
    X, unseen = encoder.encode(frame_of({"d": [3 * 86_400, None]}, d="date"))
    assert (X.tolist(), unseen) == ([[1, 0, 0], [0, 0, 0]], {})


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_the_polynomial_map_is_scikit_learns(degree):
    X, oracle = np.random.default_rng(0).normal(size=(20, 3)), PolynomialFeatures(degree, include_bias=False)
    encoder, ours = encoded(X, "none", polynomial=degree)
    np.testing.assert_allclose(ours, oracle.fit_transform(X))
    assert names(encoder) == [name.replace(" ", "*") for name in oracle.get_feature_names_out()]


def test_products_that_add_nothing_are_left_out():
    encoder, _ = encoded({"x": [1, 2], "c": ["a", "b"]}, polynomial=2)
    assert names(encoder)[3:] == ["scaled(x)^2", "scaled(x)*c=a", "scaled(x)*c=b"]


@pytest.mark.parametrize("shape", [(5000, 6), (7, 30)])
def test_pca_is_scikit_learns(shape):
    X = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1) + 1e6
    encoder, ours = encoded(X, "none", pca=4)
    oracle = PCA(4, svd_solver="full").fit(X)
    np.testing.assert_allclose(ours, oracle.transform(X), atol=1e-6)
    np.testing.assert_allclose(encoder.projection.explained, oracle.explained_variance_ratio_)


def test_components_past_the_rank_are_zero():
    x = np.random.default_rng(0).normal(size=30)
    _, X = encoded(np.column_stack([x, 3 * x + 1, np.full(30, 0.1)]), pca=3)
    assert X[:, 0].std() == pytest.approx(2**0.5) and not X[:, 1:].any()


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        (1, {"pca": 41}, "pca must be at most 40"),
        (1, {"polynomial": 9}, "more than 20,000 products"),
        (1, {"max_encoded_cells": 1599}, "limit of 1,599 encoded cells"),
        (1e60, {"polynomial": 2}, "polynomial term exceeds"),
    ],
)
def test_what_cannot_be_encoded_is_refused(size, options, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        encoded(np.eye(40) * size, "none", **options)
