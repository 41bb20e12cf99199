"""The express lane and Flask answer alike, refusals included."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.http.calls import CHURN, CUSTOMER, fit, predict

THROUGH_FLASK = {"Content-Encoding": "identity"}  # changes nothing, but the lane takes no encoded body

numbers = st.none() | st.integers(-100, 100) | st.floats(-1e3, 1e3) | st.sampled_from(["12", "NA", " 1.5 "])
levels = st.none() | st.sampled_from(["One year", "Two year", "one YEAR", "Ten years", "", 7])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*CUSTOMER, "other"]), inner),
    max_leaves=5,
)
arrays = st.tuples(numbers, numbers, levels)
objects = st.fixed_dictionaries(
    {"tenure": numbers, "MonthlyCharges": numbers, "Contract": levels}, optional={"other": anything}
)
tables = st.one_of(
    st.lists(arrays, min_size=1, max_size=4),
    st.lists(objects, min_size=1, max_size=4),
    st.lists(arrays, min_size=1, max_size=2).map(lambda rows: rows * 150),
    st.lists(arrays | objects | st.tuples(anything, anything, anything) | anything, max_size=3),
    anything,
)
headers = st.fixed_dictionaries(
    {},
    optional={
        "Content-Type": st.sampled_from(
            [
                "application/json",
                "application/json; charset=utf-8",
                "application/x-www-form-urlencoded",
                "text/xml",
            ]
        ),
        "Accept": st.sampled_from(["application/json", "*/*", "text/csv", "Text/CSV"]),
    },
)


@pytest.fixture(scope="module")
def models(server, churn):
    paths = [
        churn,
        fit(server, "svm", CHURN, target="Churn"),
        fit(server, "tree", CHURN, labels=list(range(400)), exclude=["Churn"], task="regression"),
    ]
    for path in paths:
        predict(server, path, [CUSTOMER])  # the lane serves only what is loaded
    return paths


def seen(response):
    return response.status_code, response.headers["Content-Type"], response.content


def test_the_two_requests_take_different_ways(server, models):
    def came_from_flask(headers):
        response = server.post(f"{models[0]}/predict", json={"rows": [CUSTOMER]}, headers=headers)
        return "X-Content-Type-Options" in response.headers

    assert came_from_flask(THROUGH_FLASK)
    assert any(not came_from_flask({}) for _ in range(20))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2), tables, headers, st.sampled_from([None] * 8 + ["", "wrong"]))
def test_both_ways_give_the_same_bytes(server, models, which, rows, headers, key):
    path, body = f"{models[which]}/predict", json.dumps({"rows": rows})
    express = server.post(path, data=body, headers=headers, key=key)
    assert seen(express) == seen(server.post(path, data=body, headers=headers | THROUGH_FLASK, key=key))
    assert express.status_code < 500
