"""The artifact format: an uncompressed joblib file of plain dicts, lists, scalars and arrays."""

from pathlib import Path
from typing import Any, BinaryIO

import joblib
import numpy as np

from service.errors import ApiError
from service.settings import MB

FORMAT = 3

# A mapping holds a file descriptor, so only large arrays keep one: at most 256 for each GB of cache.
MAPPED_FROM_BYTES = 4 * MB


def dump(state: Any, file: BinaryIO) -> None:
    joblib.dump({"format": FORMAT, "state": state}, file, protocol=5)


def load(path: Path) -> Any:
    """Return the state in the current format, with read-only arrays.

    Unpickling runs code, so verify the file's checksum first.
    """
    artifact = joblib.load(path, mmap_mode="r" if path.stat().st_size >= MAPPED_FROM_BYTES else None)
    if artifact["format"] > FORMAT:
        raise ApiError(
            503,
            f"The model was stored in format {artifact['format']} by a newer release of classifyd; "
            f"this one reads up to format {FORMAT}. Upgrade classifyd.",
        )
    state = artifact["state"]
    if artifact["format"] < FORMAT:
        # Imported here so that commands which only manage the store do not load the algorithms.
        from models.pipeline.upgrade import upgrade

        state = upgrade(state, artifact["format"])
    return _with_plain_arrays(state)


def _with_plain_arrays(value: Any) -> Any:
    """Replace each np.memmap, which slows every operation on it, by a plain read-only array."""
    if isinstance(value, np.ndarray):
        array = np.asarray(value) if value.nbytes >= MAPPED_FROM_BYTES else np.array(value)
        array.flags.writeable = False
        return array
    if type(value) is dict:
        return {key: _with_plain_arrays(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_with_plain_arrays, value))
    return value
