"""Frozen dataclasses as plain nested dicts, lists, scalars and arrays, and back.

A stored state names no class, so code can move and be renamed without harm to stored models. On the way
back, the fields' type hints say what to build. These hints are followed: a dataclass, a named tuple,
`csr_array`, `tuple[X, ...]`, `list[X]`, `dict[str, X]` and `X | None`. Any other value is kept as it is.
An encoder's block is stored with its `kind`, which says what sort of block to build.
"""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

from models.features.block import Block
from models.features.blocks import BLOCKS

State = dict[str, Any]

_SPARSE_PARTS = ("data", "indices", "indptr")


def state_of(value: Any) -> Any:
    """Return the plain form of a value. Arrays are shared, not copied."""
    if isinstance(value, csr_array):
        return {name: getattr(value, name) for name in _SPARSE_PARTS} | {"shape": list(value.shape)}
    if is_dataclass(value):
        state = {field.name: state_of(getattr(value, field.name)) for field in fields(value) if field.init}
        return {"kind": value.kind, "fields": state} if isinstance(value, Block) else state
    if isinstance(value, dict):
        return {key: state_of(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else state_of(item) for item in value]
    return value


def are_equal(state: Any, other: Any) -> bool:
    """Return whether two plain forms hold the same values. NaN equals NaN."""
    if type(state) is not type(other):
        return False
    if isinstance(state, dict):
        return state.keys() == other.keys() and all(are_equal(state[key], other[key]) for key in state)
    if isinstance(state, list):
        return len(state) == len(other) and all(map(are_equal, state, other))
    if isinstance(state, np.ndarray):
        return np.array_equal(state, other, equal_nan=state.dtype.kind == "f")
    return bool(state == other)


def restore(kind: Any, state: Any) -> Any:
    """Build a value of the type `kind` from its plain form.

    A class whose hints cannot say what it holds has a `from_state` class method, which is called instead.
    """
    if state is None:
        return None
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return restore(_alternative(arguments, state), state)
    if origin in (list, tuple):
        return origin(state if arguments[0] is str else (restore(arguments[0], item) for item in state))
    if origin is dict:
        return {key: restore(arguments[1], item) for key, item in state.items()}
    if kind is csr_array:
        return csr_array(tuple(state[name] for name in _SPARSE_PARTS), shape=tuple(state["shape"]))
    if kind is Block:
        return restore({block.kind: block for block in BLOCKS}[state["kind"]], state["fields"])
    if is_dataclass(kind):
        return kind.from_state(state) if hasattr(kind, "from_state") else restore_fields(kind, state)
    if hasattr(kind, "_fields"):
        return kind(*map(restore, _hints(kind).values(), state))
    return state


def restore_fields(kind: Any, state: State, **field_types: Any) -> Any:
    """Build a dataclass field by field. `field_types` stand in for the hints of the fields they name."""
    types = _hints(kind) | field_types
    return kind(**{name: restore(types[name], item) for name, item in state.items()})


_hints = cache(get_type_hints)


def _alternative(kinds: tuple[Any, ...], state: Any) -> Any:
    """Choose the member of a union that a state stands for. At most one of them may be stored as a dict."""
    possible = [kind for kind in kinds if kind is not NoneType]
    if len(possible) > 1:
        possible = [kind for kind in possible if isinstance(state, dict) and _is_stored_as_dict(kind)]
    return possible[0] if possible else Any


def _is_stored_as_dict(kind: Any) -> bool:
    return kind is csr_array or is_dataclass(kind)
