"""A distribution as the shares of a few events, such as "above 70.4", "null" or "a new level".

Counts of events add up over batches, are compared by one test whatever the column's type, and can be put
into words. The events are chosen once, from the training rows.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from models.data.frame import Feature, Frame
from models.data.row_hashes import checksums
from models.monitoring.shares import share
from models.monitoring.vector_events import VectorEvents

QUANTILES = np.array([0, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1])
MEDIAN = len(QUANTILES) // 2  # cuts before this one count the values below them; the rest, those above
_ROUNDING = 2e-7  # a number that has passed through single precision still equals its cut

# The sample that describes numbers. A wide table gets fewer rows, to keep within the cells.
_MOST_ROWS = 20_000
_FEWEST_ROWS = 1_000
_MOST_CELLS = 4_000_000

_MOST_LEVELS = 30  # of a category, that are events of their own
_RAREST_LEVEL = 0.01  # the least share of the rows for such a level
_VARIED = 0.2  # a column is varied if no one value fills this share of the rows
_MOST_TEXTS = 5_000  # that are read of one column in one batch
_LONGEST_TEXT = 500  # characters that are read of each
_WORD = re.compile(r"[\u0e00-\u9fff]|\w+")  # from Thai to Chinese, where spaces may be absent: one character


def sample_rows(rows: int, most: int) -> np.ndarray | slice:
    """Choose at most `most` of the rows at random, and the same ones every time."""
    return slice(None) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, False))


@dataclass
class Leaders:
    """By column, the rows of the commonest levels that are no events of their own. Each batch adds a few."""

    new: dict[str, Counter[str]] = field(default_factory=dict)  # the levels that training never saw
    rare: dict[str, Counter[str]] = field(default_factory=dict)  # those that it saw seldom, and whole texts

    def add(self, name: str, new: Counter[str], rare: Counter[str]) -> None:
        for leaders, found in ((self.new, new), (self.rare, rare)):
            leaders.setdefault(name, Counter()).update(dict(found.most_common(3)))


@dataclass(frozen=True)
class Events:
    """The events of every column. Counts of them are arrays (2, events): the hits, and the rows tried.

    Each number or date has an event for each quantile and one for gaps. They come first, and then for each
    category or text: its common levels, an unknown level or word, and gaps. A vector has the events of
    `VectorEvents` in the place of levels.
    """

    features: tuple[Feature, ...]
    cuts: np.ndarray  # (quantiles, numbers and dates); NaN for a column that was always missing
    levels: tuple[tuple[str, ...], ...]  # the common ones of each category; none for a text
    known: tuple[np.ndarray, ...]  # the checksums of each category's levels, or of each text's words
    # The share of each one's commonest level or text outside `levels`. Profiles of 0.3.0 lack them.
    ceilings: tuple[float, ...] | None = None
    vectors: dict[str, VectorEvents] = field(default_factory=dict)  # by column name

    @classmethod
    def fit(cls, frame: Frame, groups: np.ndarray | None = None) -> tuple["Events", np.ndarray]:
        """Choose the events of these rows, and count them. `groups` numbers their entities, if any."""
        most = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // max(frame.numbers.shape[1], 1)))
        sample = frame.numbers[sample_rows(len(frame), most)]
        last = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0) - 1, 0)
        cuts = np.take_along_axis(np.sort(sample, axis=0), np.outer(QUANTILES, last).round().astype(int), 0)
        cuts[0], cuts[-1] = np.fmin.reduce(frame.numbers), np.fmax.reduce(frame.numbers)
        levels: list[tuple[str, ...]] = []
        known, ceilings, coded_counts = [], [], []
        vectors = {}
        for column, feature in enumerate(feature for feature in frame.features if feature.is_coded):
            if feature.type == "vector":
                vectors[feature.name], counts = VectorEvents.fit(frame, column, groups)
                levels.append(())
                known.append(checksums(()))
                ceilings.append(1.0)
                coded_counts.append(counts)
                continue
            cells = _Cells(frame, column, feature)
            levels.append(cells.common_levels())
            known.append(np.unique(checksums(cells.rows_by_term)))
            most = max(cells.other_levels(levels[-1]).values(), default=0)
            ceilings.append(most / max(cells.present, 1))
            # A term that one entity alone holds would be new if that entity came later (Good and Turing).
            holders = cells.rows_by_term if groups is None else cells.entities_by_term(groups)
            singles = {term for term, count in holders.items() if count == 1}
            coded_counts.append(cells.count(levels[-1], singles))
        events = cls(frame.features, cuts, tuple(levels), tuple(known), tuple(ceilings), vectors)
        return events, np.hstack([events._count_numbers(sample, 0), *coded_counts])

    def count(self, frame: Frame, leaders: Leaders | None = None, elapsed: float = 0) -> np.ndarray:
        """Count the events in rows that came `elapsed` seconds after training's, and add to `leaders`."""
        counts = [self._count_numbers(frame.numbers, elapsed)]
        for column, feature in enumerate(self.coded):
            if feature.type == "vector":
                counts.append(self.vectors[feature.name].count(frame, column))
                continue
            cells = _Cells(frame, column, feature)
            terms = np.array(list(cells.rows_by_term), object)
            unknown = set(terms[~np.isin(checksums(terms), self.known[column])])
            counts.append(cells.count(self.levels[column], unknown))
            if leaders is not None:
                others, new = cells.other_levels(self.levels[column]), Counter[str]()
                if feature.type == "category" and unknown:
                    new.update({text: rows for text, rows in others.items() if text.casefold() in unknown})
                leaders.add(feature.name, new, others - new)
        return np.hstack(counts)

    def count_far(self, frame: Frame) -> np.ndarray:
        """Count each number's values that lie outside its training range by more than that range is wide."""
        lowest, highest = self.cuts[0], self.cuts[-1]
        span = highest - lowest
        is_far = (frame.numbers < lowest - span) | (frame.numbers > highest + span)
        return np.count_nonzero(is_far, axis=0) * ~self.is_date

    def ceiling(self, column: int) -> float:
        """Return a share that none of a category's other levels, or none of a column's texts, exceeded."""
        if self.ceilings is not None:
            return self.ceilings[column]
        return 1 if self.coded[column].type == "text" else 1 / _MOST_LEVELS

    def is_varied(self, counts: np.ndarray) -> np.ndarray:
        """Mark the columns, dates apart, in which no one value filled a fifth of the training rows."""
        deciles = np.delete(self.cuts, MEDIAN, axis=0)[2:-2]
        has_spread = (np.diff(deciles, axis=0) > 0).all(axis=0) & ~self.is_date
        shares = share(*counts)
        spans = list(self.spans.values())
        has_few_gaps = np.array([shares[span.stop - 1] < _VARIED for span in spans])
        has_levels = [shares[span][:-2].max(initial=0) < _VARIED for span in spans[len(self.numeric) :]]
        return np.append(has_spread, np.array(has_levels, bool)) & has_few_gaps

    def tests_of(self, feature: Feature) -> int:
        """Count the events that a column might have been flagged for. Any level could have been one."""
        if not feature.is_coded:
            return len(QUANTILES) + 1
        if feature.type == "vector":
            return len(self.describe(feature))
        return 2 + (len(self.known[self.coded.index(feature)]) if feature.type == "category" else 1)

    @cached_property
    def subjects(self) -> np.ndarray:
        """What each event is about: its column's position, plus the number of columns if it counts gaps."""
        ends = np.array([span.stop for span in self.spans.values()])
        subjects = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        subjects[ends - 1] += len(ends)
        return subjects

    @cached_property
    def spans(self) -> dict[Feature, slice]:
        """Where each column's events lie. The last of a column's events is always its gaps."""
        sizes = [len(QUANTILES) + 1] * len(self.numeric)
        for feature, levels in zip(self.coded, self.levels, strict=True):
            sizes.append(len(self.describe(feature)) if feature.type == "vector" else len(levels) + 2)
        ends = np.cumsum(sizes).tolist()
        slices = [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]
        return dict(zip(self.numeric + self.coded, slices, strict=True))

    def describe(self, feature: Feature) -> list[str]:
        """Name each of a column's events."""
        if feature.type == "text":
            return ["unfamiliar words", "null"]
        if feature.type == "vector":
            return [*self.vectors[feature.name].names, "null"]
        if feature.type == "category":
            levels = self.levels[self.coded.index(feature)]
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
    def coded(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_coded]

    def _count_numbers(self, numbers: np.ndarray, elapsed: float) -> np.ndarray:
        """Count each column's values beyond each of its cuts, and then its gaps."""
        counts = np.empty((2, numbers.shape[1], len(QUANTILES) + 1))
        columns = np.array(numbers.T, order="C")
        counts[0, :, -1], counts[1, :, -1] = np.count_nonzero(np.isnan(columns), axis=1), len(numbers)
        for column in np.flatnonzero(self.is_date):
            # Time passes. Dates that have moved on with it, or a little more, are left out.
            dates, first, last = columns[column], self.cuts[0, column], self.cuts[-1, column]
            dates[(dates > last) & (dates <= last + elapsed + (last - first) / 2)] = np.nan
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
        self._read = sample_rows(len(codes), _MOST_TEXTS) if self.is_text else slice(None)
        self._codes = codes[self._read]
        counts = np.bincount(self._codes + 1)[1:]
        self.rows = [(texts[code], int(counts[code])) for code in np.flatnonzero(counts).tolist()]
        self.present = int(counts.sum())
        self.terms = [
            set(_WORD.findall(text[:_LONGEST_TEXT].casefold())) if self.is_text else {text.casefold()}
            for text, _ in self.rows
        ]
        self.rows_by_term = self._by_term(counts)

    def entities_by_term(self, groups: np.ndarray) -> Counter[str]:
        """Count the entities that hold each term, once for each of their distinct cells."""
        pairs = np.unique(((self._codes.astype(np.int64) + 1) << 32) + groups[self._read])
        return self._by_term(np.bincount(pairs >> 32)[1:])

    def _by_term(self, by_code: np.ndarray) -> Counter[str]:
        totals: Counter[str] = Counter()
        for terms, count in zip(self.terms, by_code[by_code > 0].tolist(), strict=True):
            totals.update(terms if count == 1 else dict.fromkeys(terms, count))
        return totals

    def common_levels(self) -> tuple[str, ...]:
        least = max(2, _RAREST_LEVEL * self.size)
        common = [] if self.is_text else sorted((-rows, text) for text, rows in self.rows if rows >= least)
        return tuple(text for _, text in common[:_MOST_LEVELS])

    def other_levels(self, levels: Sequence[str]) -> Counter[str]:
        """Return the rows of each level, or whole text, that is not among these."""
        common = {level.casefold() for level in levels}
        return Counter({text: rows for text, rows in self.rows if text.casefold() not in common})

    def count(self, levels: Sequence[str], unknown: set[str]) -> np.ndarray:
        """Count the levels, the unknown terms and the gaps. A text counts by its share of unknown words."""
        novelty = sum(
            rows * len(terms & unknown) / len(terms)
            for terms, (_, rows) in zip(self.terms, self.rows, strict=True)
            if terms
        )
        hits = [*(self.rows_by_term[level.casefold()] for level in levels), novelty, self.gaps]
        return np.array([hits, [self.present] * (len(levels) + 1) + [self.size]], np.float64)


def value_text(value: float, feature: Feature) -> str:
    if feature.type == "date" and -6e10 < value < 2.5e11:  # the years that `datetime` can hold
        return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=value)).date().isoformat()
    return f"{value:.6g}"
