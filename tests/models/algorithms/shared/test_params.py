import math

import pytest

from models.algorithms.shared.params import Param, resolve
from models.errors import InvalidInput

DECLARED = (
    Param("k", "integer", 5, "Neighbours.", minimum=1, maximum=9),
    Param("C", "number", 1.0, "Cost.", above=0),
    Param("lambda", "number", None, "Penalty.", above=0, replaces="C"),
    Param("kernel", "choice", "rbf", "Kernel.", choices=("rbf", "linear")),
    Param("gamma", "number", 0.5, "Width.", choices=("auto",), requires={"kernel": ("rbf",)}),
    Param("shuffle", "boolean", True, "Order."),
)
DEFAULTS = {"k": 5, "C": 1.0, "lambda": None, "kernel": "rbf", "gamma": 0.5, "shuffle": True}


@pytest.mark.parametrize(
    ("given", "changes"),
    [
        ({}, {}),
        ({"lambda": None}, {}),
        ({"k": 1, "shuffle": False}, {"k": 1, "shuffle": False}),
        ({"gamma": "auto"}, {"gamma": "auto"}),
        ({"lambda": 0.1}, {"lambda": 0.1, "C": None}),
        ({"kernel": "linear"}, {"kernel": "linear", "gamma": None}),
    ],
)
def test_defaults_fill_in_and_what_does_not_apply_is_unset(given, changes):
    assert resolve(DECLARED, given) == DEFAULTS | changes


def test_numbers_take_the_declared_type():
    resolved = resolve(DECLARED, {"k": 9.0, "C": 2})
    assert (type(resolved["k"]), type(resolved["C"])) == (int, float)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("k", value) for value in (0, 10, 1.5, "3", True, None, [1], 10**400)),
        *(("C", value) for value in (0, -1, math.inf, math.nan, "auto", 10**400)),
        ("kernel", "RBF"),
        ("kernel", 1),
        ("shuffle", 1),
        ("shuffle", "true"),
    ],
    ids=lambda value: f"{value!r:.12}",
)
def test_a_bad_value_is_refused_with_what_is_allowed(name, value):
    with pytest.raises(InvalidInput, match=f"{name} must be .*; got") as refusal:
        resolve(DECLARED, {name: value})
    assert refusal.value.field == f"params.{name}"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kernal": "rbf"}, "Did you mean 'kernel'"),
        ({"c": 1}, "Did you mean 'C'"),
        ({"k": 0}, "an integer, at least 1 and at most 9; got 0"),
        ({"C": 1, "lambda": 1}, "C or lambda, not both"),
        ({"kernel": "linear", "gamma": 1}, "gamma does not apply when kernel is 'linear'"),
    ],
)
def test_refusals_show_the_way_out(given, message):
    with pytest.raises(InvalidInput, match=message):
        resolve(DECLARED, given)
