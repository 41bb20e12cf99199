"""Fitted parts as plain dicts, scalars and arrays, and back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from models.data.frame import Feature
from models.features.categories import Category
from models.features.encoder import Encoder
from models.features.numbers import NumberEncoder
from models.features.pca import Projection
from models.features.text import Text

Part = TypeVar("Part")
State = dict[str, Any]

_WORTH_MAPPING = 1 << 16  # bytes


def state_of(part: Any) -> State:
    return {field.name: getattr(part, field.name) for field in fields(part) if field.init}


def restore(kind: type[Part], state: Mapping[str, Any]) -> Part:
    return kind(**{name: loaded(value) for name, value in state.items()})


def loaded(value: Any) -> Any:
    """A mapped array as a plain read-only one. A small one is copied, as each mapping holds a file open."""
    if not isinstance(value, np.memmap):
        return value
    array = np.asarray(value) if value.nbytes >= _WORTH_MAPPING else np.array(value)
    array.flags.writeable = False
    return array


def encoder_state(encoder: Encoder) -> State:
    return state_of(encoder) | {
        "features": [list(feature) for feature in encoder.features],
        "numbers": state_of(encoder.numbers),
        "categories": [state_of(category) for category in encoder.categories],
        "texts": [state_of(text) for text in encoder.texts],
        "projection": encoder.projection and state_of(encoder.projection),
    }


def restore_encoder(state: State) -> Encoder:
    parts = {
        "features": tuple(Feature(*feature) for feature in state["features"]),
        "numbers": restore(NumberEncoder, state["numbers"]),
        "categories": tuple(restore(Category, category) for category in state["categories"]),
        "texts": tuple(restore(Text, text) for text in state["texts"]),
        "projection": state["projection"] and restore(Projection, state["projection"]),
    }
    return restore(Encoder, state | parts)
