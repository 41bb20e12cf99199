"""A distribution as the shares of a few events, such as "above 70.4", "null" or "a new level".

Counts of events add up over batches, are compared by one test whatever the column's type, and can be put
into words. The events are chosen once, from the training rows.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from models.data.frame import Feature, Frame
from models.data.row_hashes import checksums

QUANTILES = np.array([0, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1])
MEDIAN = len(QUANTILES) // 2  # cuts before this one count the values below them; the rest, those above
_ROUNDING = 2e-7  # a number that has passed through single precision still equals its cut
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 20_000, 1_000, 4_000_000  # of the sample that describes numbers
_MOST_LEVELS, _RAREST_LEVEL = 30, 0.01  # of the levels that are events of their own
_MOST_TEXTS, _LONGEST_TEXT = 5_000, 500
_WORD = re.compile(r"[\u0e00-\u9fff]|\w+")  # from Thai to Chinese, where spaces may be absent: one character


def sample_rows(rows: int, most: int) -> np.ndarray | slice:
    """Choose at most `most` of the rows at random, and the same ones every time."""
    return slice(None) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, False))


@dataclass(frozen=True)
class Events:
    """The events of every column. Counts of them are arrays (2, events): the hits, and the rows tried.

    Each number or date has an event for each quantile and one for gaps. They come first, and then for each
    category or text: its common levels, an unknown level or word, and gaps.
    """

    features: tuple[Feature, ...]
    cuts: np.ndarray  # (quantiles, numbers and dates); NaN for a column that was always missing
    levels: tuple[tuple[str, ...], ...]  # the common ones of each category; none for a text
    known: tuple[np.ndarray, ...]  # the checksums of each category's levels, or of each text's words

    @classmethod
    def fit(cls, frame: Frame) -> tuple["Events", np.ndarray]:
        """Choose the events of these rows, and count them."""
        most = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // max(frame.numbers.shape[1], 1)))
        sample = frame.numbers[sample_rows(len(frame), most)]
        last = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0) - 1, 0)
        cuts = np.take_along_axis(np.sort(sample, axis=0), np.outer(QUANTILES, last).round().astype(int), 0)
        cuts[0], cuts[-1] = np.fmin.reduce(frame.numbers), np.fmax.reduce(frame.numbers)
        levels, known, coded_counts = [], [], []
        for column, feature in enumerate(feature for feature in frame.features if feature.is_coded):
            cells = _Cells(frame, column, feature)
            levels.append(cells.common_levels())
            known.append(np.unique(checksums(cells.rows_by_term)))
            # A term that one row alone holds would be new if that row came later (Good and Turing).
            singles = {term for term, rows in cells.rows_by_term.items() if rows == 1}
            coded_counts.append(cells.count(levels[-1], singles))
        events = cls(frame.features, cuts, tuple(levels), tuple(known))
        return events, np.hstack([events._count_numbers(sample), *coded_counts])

    def count(self, frame: Frame, new_levels: dict[str, Counter[str]] | None = None) -> np.ndarray:
        """Count the events in later rows, and add each category's commonest new levels to `new_levels`."""
        counts = [self._count_numbers(frame.numbers)]
        for column, feature in enumerate(self._coded):
            cells = _Cells(frame, column, feature)
            terms = np.array(list(cells.rows_by_term), object)
            unknown = set(terms[~np.isin(checksums(terms), self.known[column])])
            counts.append(cells.count(self.levels[column], unknown))
            if new_levels is not None and unknown and feature.type == "category":
                found = Counter({text: rows for text, rows in cells.rows if text.casefold() in unknown})
                new_levels.setdefault(feature.name, Counter()).update(dict(found.most_common(3)))
        return np.hstack(counts)

    @cached_property
    def spans(self) -> dict[Feature, slice]:
        """Where each column's events lie. The last of a column's events is always its gaps."""
        sizes = [len(QUANTILES) + 1] * len(self.numeric) + [len(levels) + 2 for levels in self.levels]
        ends = np.cumsum(sizes).tolist()
        slices = [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]
        return dict(zip(self.numeric + self._coded, slices, strict=True))

    def describe(self, feature: Feature) -> list[str]:
        """Name each of a column's events."""
        if feature.type == "text":
            return ["unfamiliar words", "null"]
        if feature.type == "category":
            levels = self.levels[self._coded.index(feature)]
            return [*(f"{level!r:.80}" for level in levels), "a new level", "null"]
        sides = ("before", "after") if feature.type == "date" else ("below", "above")
        cuts = self.cuts[:, self.spans[feature].start // (len(QUANTILES) + 1)].tolist()
        return [*(f"{sides[at >= MEDIAN]} {value_text(cut, feature)}" for at, cut in enumerate(cuts)), "null"]

    @cached_property
    def numeric(self) -> list[Feature]:
        return [feature for feature in self.features if not feature.is_coded]

    @cached_property
    def is_date(self) -> np.ndarray:
        return np.array([feature.type == "date" for feature in self.numeric], bool)

    @cached_property
    def _coded(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_coded]

    def _count_numbers(self, numbers: np.ndarray) -> np.ndarray:
        """Count each column's values beyond each of its cuts, and then its gaps."""
        counts = np.empty((2, numbers.shape[1], len(QUANTILES) + 1))
        columns = np.array(numbers.T, order="C")
        counts[0, :, -1], counts[1, :, -1] = np.count_nonzero(np.isnan(columns), axis=1), len(numbers)
        for column in np.flatnonzero(self.is_date):
            # Time passes. Dates soon after the training period are no change, and are left out.
            dates, first, last = columns[column], self.cuts[0, column], self.cuts[-1, column]
            dates[(dates > last) & (dates <= last + (last - first) / 2)] = np.nan
        counts[1, :, :-1] = np.count_nonzero(~np.isnan(columns), axis=1, keepdims=True)
        for at, cut in enumerate(self.cuts[:, :, None]):
            margin = _ROUNDING * np.abs(cut)
            beyond = columns < cut - margin if at < MEDIAN else columns - margin > cut
            counts[0, :, at] = np.bitwise_count(np.packbits(beyond, axis=1)).sum(axis=1)
        return counts.reshape(2, -1)


class _Cells:
    """The distinct cells of a category or a text, as terms in lower case: its level, or its words."""

    def __init__(self, frame: Frame, column: int, feature: Feature) -> None:
        codes, texts = frame.codes[:, column], frame.levels[column]
        self.is_text = feature.type == "text"
        self.size, self.gaps = len(codes), np.count_nonzero(codes < 0)
        if self.is_text:
            codes = codes[sample_rows(len(codes), _MOST_TEXTS)]
        counts = np.bincount(codes + 1)[1:]
        self.rows = [(texts[code], int(counts[code])) for code in np.flatnonzero(counts).tolist()]
        self.terms = [
            set(_WORD.findall(text[:_LONGEST_TEXT].casefold())) if self.is_text else {text.casefold()}
            for text, _ in self.rows
        ]
        self.rows_by_term: Counter[str] = Counter()
        for terms, (_, rows) in zip(self.terms, self.rows, strict=True):
            self.rows_by_term.update(terms if rows == 1 else dict.fromkeys(terms, rows))

    def common_levels(self) -> tuple[str, ...]:
        least = max(2, _RAREST_LEVEL * self.size)
        common = [] if self.is_text else sorted((-rows, text) for text, rows in self.rows if rows >= least)
        return tuple(text for _, text in common[:_MOST_LEVELS])

    def count(self, levels: Sequence[str], unknown: set[str]) -> np.ndarray:
        """Count the levels, the unknown terms and the gaps. A text counts by its share of unknown words."""
        present = sum(rows for _, rows in self.rows)
        novelty = sum(
            rows * len(terms & unknown) / len(terms)
            for terms, (_, rows) in zip(self.terms, self.rows, strict=True)
            if terms
        )
        hits = [*(self.rows_by_term[level.casefold()] for level in levels), novelty, self.gaps]
        return np.array([hits, [present] * (len(levels) + 1) + [self.size]], np.float64)


def value_text(value: float, feature: Feature) -> str:
    if feature.type == "date" and -6e10 < value < 2.5e11:  # the years that `datetime` can hold
        return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=value)).date().isoformat()
    return f"{value:.6g}"
