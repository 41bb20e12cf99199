"""Logged vectors. A batch holds them as a frame's levels; files and answers hold lists of numbers."""

import pyarrow as pa

from models.data.vectors import level_of_vector, vector_of_level


def lists_of_levels(levels: pa.Array) -> pa.Array:
    vectors = [None if level is None else vector_of_level(level) for level in levels.to_pylist()]
    return pa.array(vectors, pa.list_(pa.float64()))


def levels_of_lists(lists: pa.Array) -> pa.DictionaryArray:
    vectors = lists.to_numpy(zero_copy_only=False)
    levels = [None if vector is None else level_of_vector(vector) for vector in vectors]
    return pa.array(levels, pa.string()).dictionary_encode()
