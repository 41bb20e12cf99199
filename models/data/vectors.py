"""Vectors in a frame. Such a column is coded, and each of its levels is one vector's bytes as Latin-1.

So whatever takes, shuffles, hashes or stores cells treats a vector as the one cell that it is. Latin-1
maps bytes to characters by a plain copy, where Base64 would take longer to decode than the row to predict.
"""

from collections.abc import Sequence

import numpy as np

from models.data.frame import Frame

LONGEST_VECTOR = 4096

_STORED_NUMBER = np.dtype("<f8")
_DERIVED = "vectors"


def level_of_vector(vector: np.ndarray) -> str:
    # Adding 0 turns -0 into 0, so that equal vectors are one level.
    return str(np.add(vector, 0.0, dtype=_STORED_NUMBER).data, "latin-1")


def vector_of_level(level: str) -> np.ndarray:
    return np.frombuffer(level.encode("latin-1"), _STORED_NUMBER)


def counted_vectors(frame: Frame, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's levels as (levels, length), and how many rows have each.

    The levels are decoded once for all folds and candidates.
    """
    vectors = frame.derive(column, _DERIVED, _matrix_of)
    counts = np.bincount(frame.codes[:, column] + 1, minlength=len(vectors) + 1)[1:]
    return vectors, counts


def vectors_at(frame: Frame, column: int, codes: np.ndarray) -> np.ndarray:
    """Return the vectors, (codes, length), for one or more of a column's codes. None may be missing."""
    if (of_levels := frame.already_derived(column, _DERIVED)) is not None:
        return of_levels[codes]
    used, places = np.unique(codes, return_inverse=True)
    return _matrix_of([frame.levels[column][code] for code in used.tolist()])[places]


def _matrix_of(levels: Sequence[str]) -> np.ndarray:
    length = len(vector_of_level(levels[0]))
    return np.fromiter(map(vector_of_level, levels), np.dtype((np.float64, (length,))), len(levels))
