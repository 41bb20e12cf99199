from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.data.encodings import Matrix
from models.data.problem import Recipe
from models.pipeline import Fitted, fit
from models.pipeline.state import restore, state_of
from tests.models.algorithms.test_contract import assert_plain
from tests.models.features.frames import mixed_problem


class Span(NamedTuple):
    start: int
    name: str


@dataclass(frozen=True)
class Leaf:
    rows: Matrix
    span: Span | None = None


@dataclass(frozen=True)
class Grove:
    leaves: tuple[Leaf, ...]
    by_name: dict[str, Leaf]
    members: list[Fitted]
    spare: Leaf | None


def test_nested_parts_are_stored_without_their_classes_and_come_back_with_them():
    problem = mixed_problem()
    fitted, dense = fit(problem, Recipe("perceptron")), Leaf(np.eye(2), Span(1, "a"))
    state = state_of(Grove((dense, Leaf(csr_array(np.eye(3)))), {"a": dense}, [fitted], None))
    assert_plain(state, arrays=True)
    grove = restore(Grove, state)
    assert type(grove.leaves) is tuple and grove.by_name["a"].span.name == "a" and grove.spare is None
    assert grove.leaves[0].rows is dense.rows
    np.testing.assert_array_equal(grove.leaves[1].rows.toarray(), np.eye(3))
    assert grove.members[0].inspect() == fitted.inspect()


def test_a_field_that_a_state_lacks_takes_its_default():
    assert restore(Leaf, {"rows": np.eye(1)}).span is None
