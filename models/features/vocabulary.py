"""Which levels of a category, or terms of a text, get a column of their own."""

from collections.abc import Sequence

import numpy as np

SMALL_VOCABULARY = 100  # up to this size, every word is kept


def most_frequent(words: Sequence[str], counts: np.ndarray, allowance: int, least: int) -> list[int]:
    """The indices of the words to keep, in alphabetical order.

    A large vocabulary keeps its `allowance` commonest words among those counted `least` times or more.
    Equal counts go by the alphabet, so the order of `words` never matters.
    """
    kept = np.flatnonzero(counts)
    is_large = len(kept) > SMALL_VOCABULARY
    if is_large:
        cut = np.partition(counts, -allowance)[-allowance] if len(counts) > allowance else 0
        kept = np.flatnonzero(counts >= max(cut, least))
    kept = np.array(sorted(kept.tolist(), key=words.__getitem__), np.int64)
    if is_large:
        kept = kept[np.sort(np.argsort(-counts[kept], kind="stable")[:allowance])]
    return kept.tolist()


def occurrences(codes: np.ndarray, level_count: int) -> tuple[np.ndarray, int]:
    """How many of a column's rows have each level, and how many are missing."""
    counts = np.bincount(codes + 1, minlength=level_count + 1)
    return counts[1:], int(counts[0])


def used_levels(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, Sequence[str]]:
    """The same column without the levels that do not occur in it."""
    used = np.unique(codes[codes >= 0])
    return np.where(codes >= 0, np.searchsorted(used, codes), codes), [levels[code] for code in used.tolist()]
