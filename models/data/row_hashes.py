"""Hashes of texts and rows. Stored profiles hold them, so they must never change."""

import zlib
from collections.abc import Iterable

import numpy as np

from models.data.frame import Frame
from models.numerics.runtime.threads import blocks

_HASHED_CELLS = 1 << 17  # at a time, so that they stay in the cache


def checksums(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter((zlib.crc32(text.encode(errors="replace")) for text in texts), np.uint32)


def hash_rows(frame: Frame) -> np.ndarray:
    """Return a 64-bit hash of each row's cells, which is the same in any table and any process."""
    of_levels = [frame.derive(column, "checksums", _by_code) for column in range(len(frame.levels))]
    width = frame.numbers.shape[1]
    factors = 2 * np.arange(1, len(frame.features) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + 1
    hashes = np.empty(len(frame), np.uint64)
    for block in blocks(len(frame), max(_HASHED_CELLS // len(factors), 1)):
        numbers = frame.numbers[block]
        cells = np.empty((len(numbers), len(factors)), np.uint64)
        # Adding 0 turns -0 into 0, and every gap gets the same bits.
        cells[:, :width] = np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.uint64)
        for column, table in enumerate(of_levels):
            cells[:, width + column] = table[frame.codes[block, column]]
        cells ^= cells >> 32
        cells *= factors
        cells ^= cells >> 29
        hashes[block] = cells @ factors
    return hashes


def _by_code(levels: Iterable[str]) -> np.ndarray:
    """Return each level's checksum, and then a 0 for the code of a missing cell, -1."""
    return np.append(checksums(levels), np.uint32(0)).astype(np.uint64)
