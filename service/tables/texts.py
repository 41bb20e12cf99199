"""Many texts, cleaned and told apart without a Python string for each."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import MISSING_CODE
from models.numerics.runtime.threads import parallel_map
from service.tables.cells.spelling import MAY_NEED_CLEANING, clean_all
from service.tables.scan.grid import bytes_of
from service.tables.scan.spans import Spans


class PackedTexts(Sequence[str]):
    """They stay in Arrow's memory, and become Python strings a chunk at a time, as they are used."""

    def __init__(self, strings: pa.ChunkedArray) -> None:
        self._strings = strings

    def __len__(self) -> int:
        return len(self._strings)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[index] for index in range(len(self))[at]]
        return self._strings[at].as_py()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(listed_cells, self._strings.chunks))

    def hold(self, character: str) -> bool:
        """Whether any has this ASCII character."""
        return any(ord(character) in _spans_of(chunk).data for chunk in self._strings.chunks)


def listed_cells(cells: pa.Array) -> list[Any]:
    """Several times sooner than `to_pylist`, but only right without nulls."""
    return cells.to_numpy(zero_copy_only=False).tolist()


def packed_texts(strings: pa.ChunkedArray, codes: np.ndarray) -> tuple[PackedTexts, np.ndarray]:
    """As `Coded.of` the cleaned strings, which are not null: equal ones merge, empty ones become missing."""
    chunks, hashes = zip(*parallel_map(_cleaned_with_hashes, strings.chunks), strict=True)
    cleaned = pa.chunked_array(chunks)
    if not (suspects := _repeated_or_zero(np.concatenate(hashes))):
        return PackedTexts(cleaned), codes
    places = np.arange(len(cleaned))
    firsts, seen = places.copy(), {"": MISSING_CODE}
    firsts[suspects] = [seen.setdefault(cleaned[at].as_py(), at) for at in suspects]
    is_kept = firsts == places
    renumbered = np.append(is_kept.cumsum() - 1, MISSING_CODE)[np.append(firsts, MISSING_CODE)]
    masks = np.split(is_kept, np.cumsum(list(map(len, chunks[:-1])), dtype=int))
    kept = [chunk if mask.all() else chunk.filter(mask) for chunk, mask in zip(chunks, masks, strict=True)]
    return PackedTexts(pa.chunked_array(kept)), renumbered.astype(np.int32)[codes]


def _cleaned_with_hashes(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    hashes, are_bare = _spans_of(strings).hashes()
    doubtful = ~are_bare
    matches = pc.match_substring_regex(strings.filter(doubtful), MAY_NEED_CLEANING)
    doubtful[doubtful] = matches.to_numpy(zero_copy_only=False)
    texts = listed_cells(strings.filter(doubtful))
    if (cleaned := clean_all(texts)) == texts:
        return strings, hashes
    replacements = pa.array(cleaned, pa.string())
    hashes[doubtful] = _spans_of(replacements).hashes()[0]
    return pc.replace_with_mask(strings, doubtful, replacements), hashes


def _repeated_or_zero(hashes: np.ndarray) -> list[int]:
    """Their places."""
    ordered = np.sort(np.append(hashes, 0))
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(pc.is_in(hashes, pa.array(repeated))).tolist() if len(repeated) else []


def _spans_of(strings: pa.Array) -> Spans:
    _, offsets, data = strings.buffers()
    edges = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return Spans(bytes_of(data)[edges[0] : edges[-1]], edges[:-1] - edges[0], edges[1:] - edges[0] + 1)
