import pytest

from service.operations.learning.training import extra_seconds
from service.tables import Roles, build_problem
from tests.service.tables.helpers import LIMITS, read


@pytest.mark.parametrize(("kind", "cells"), [("category", 2), ("text", 11), ("vector", 4)])
def test_the_default_budget_grows_with_what_a_column_holds(kind, cells):
    lines = [f'{row},"[{row}, 1, 2]",{"uvw"[row % 3]}\n' for row in range(6)]
    roles = Roles(target="y", types={"a": "number", "b": kind})
    problem, schema, _ = build_problem(read("a,b,y\n" + "".join(lines)), roles, LIMITS)
    assert extra_seconds(problem, schema) == pytest.approx(6 * cells * 2 / 100_000)
