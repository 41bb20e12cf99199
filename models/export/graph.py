"""Builds an ONNX graph from expressions that read like numpy's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import AttributeProto, NodeProto, TensorProto, helper, numpy_helper

from models.errors import InvalidInput

OPSETS = {"": 21, "ai.onnx.ml": 5}
BOOL, DOUBLE, INT64 = TensorProto.BOOL, TensorProto.DOUBLE, TensorProto.INT64

_ML_OPERATORS = ("LabelEncoder", "TreeEnsemble")
_MOST_BYTES = 1 << 30  # of arrays; a whole file must stay under the 2 GB that protobuf can hold


def _operator(name: str) -> Callable[["Tensor", Any], "Tensor"]:
    def apply(self: "Tensor", other: Any) -> "Tensor":
        if not isinstance(other, Tensor) and np.size(other) == 1 and _is_nearly_neutral(np.ravel(other)[0]):
            other = self.graph.add("Expand", other, self.apply("Shape"))  # no longer a constant
        return self.apply(name, other)

    return apply


def _is_nearly_neutral(number: float) -> bool:
    """Return whether a float32 may round it to 0 or 1. onnxruntime drops arithmetic with such a constant."""
    return 0 < abs(number) < 1e-37 or 0 < abs(number - 1) < 1e-7


@dataclass(frozen=True)
class Tensor:
    """A value in a graph. As an operand, a Python number stands for a double, and an array for itself."""

    graph: "Graph"
    name: str

    __add__ = _operator("Add")
    __sub__ = _operator("Sub")
    __mul__ = _operator("Mul")
    __truediv__ = _operator("Div")
    __pow__ = _operator("Pow")
    __lt__ = _operator("Less")
    __le__ = _operator("LessOrEqual")
    __ge__ = _operator("GreaterOrEqual")
    equals = _operator("Equal")

    def __neg__(self) -> "Tensor":
        return self.apply("Neg")

    def __floordiv__(self, divisor: float) -> "Tensor":
        return (self / divisor).apply("Floor")

    def __mod__(self, divisor: float) -> "Tensor":
        return self - self // divisor * divisor

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> "Tensor":
        return self.graph.add(operator, self, *operands, **attributes)

    def cast(self, element_type: int) -> "Tensor":
        return self.apply("Cast", to=element_type)

    def choose(self, if_true: Any, if_false: Any) -> "Tensor":
        return self.apply("Where", if_true, if_false)

    def take(self, indices: Any, axis: int = 1) -> "Tensor":
        return self.apply("Gather", np.asarray(indices, np.int64), axis=axis)

    def index_into(self, table: np.ndarray) -> "Tensor":
        """Return table[self]."""
        return self.graph.add("Gather", table, self)

    def with_axis(self, axis: int) -> "Tensor":
        return self.apply("Unsqueeze", np.array([axis]))

    def sum(self, axis: int, keepdims: bool = True) -> "Tensor":
        return self.apply("ReduceSum", np.array([axis]), keepdims=int(keepdims))

    def for_each_row(self, row: np.ndarray) -> "Tensor":
        """Return a matrix that has a copy of `row` for each row of this matrix."""
        return self.graph.add("Expand", row[None], self.take([0]).apply("Shape"))


def side_by_side(matrices: Sequence[Tensor]) -> Tensor:
    return matrices[0].apply("Concat", *matrices[1:], axis=1)


class Graph:
    def __init__(self, inputs: Iterable[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        taken = set(inputs)
        self._names = (name for name in map("_{}".format, count()) if name not in taken)
        self._bytes = 0

    def add(self, operator: str, *operands: Any, **attributes: Any) -> Tensor:
        """Add a node, and return its output. An attribute that is an array becomes a tensor."""
        inputs = [each.name if isinstance(each, Tensor) else self.constant(each).name for each in operands]
        domain = "ai.onnx.ml" if operator in _ML_OPERATORS else None
        node = helper.make_node(operator, inputs, [next(self._names)], domain=domain)
        node.attribute.extend(self._attribute(*each) for each in attributes.items())
        self.nodes.append(node)
        return Tensor(self, node.output[0])

    def constant(self, value: np.ndarray | float) -> Tensor:
        array = value if isinstance(value, np.ndarray) else np.array(value, np.float64)
        self.constants.append(self._stored(array, next(self._names)))
        return Tensor(self, self.constants[-1].name)

    def loop(
        self, steps: int, start: Tensor, advance: Callable[[Tensor, Tensor], Tensor], state_type: int = DOUBLE
    ) -> Tensor:
        """Return the state after `state = advance(state, step)` for each step, beginning with `start`."""
        step, goes_on, state = (Tensor(self, next(self._names)) for _ in range(3))
        outer, self.nodes = self.nodes, []
        declare = helper.make_tensor_value_info
        inputs = [
            declare(step.name, INT64, ()),
            declare(goes_on.name, BOOL, ()),
            declare(state.name, state_type, None),
        ]
        outputs = [
            declare(goes_on.apply("Identity").name, BOOL, ()),
            declare(advance(state, step).name, state_type, None),
        ]
        body, self.nodes = helper.make_graph(self.nodes, "step", inputs, outputs), outer
        return self.add("Loop", np.array(steps), np.array(True), start, body=body)

    def _attribute(self, name: str, value: Any) -> AttributeProto:
        if isinstance(value, list) and isinstance(value[0], int):  # the helper would check each of millions
            return AttributeProto(name=name, type=AttributeProto.INTS, ints=value)
        return helper.make_attribute(name, self._stored(value) if isinstance(value, np.ndarray) else value)

    def _stored(self, array: np.ndarray, name: str | None = None) -> TensorProto:
        self._bytes += array.nbytes
        if self._bytes > _MOST_BYTES:
            raise InvalidInput("This model is too large for one ONNX file. Train a smaller one.")
        return numpy_helper.from_array(array, name)
