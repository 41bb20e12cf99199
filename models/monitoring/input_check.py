"""The warnings of a prediction whose rows are plainly unlike training's: wild values, or too many gaps."""

import numpy as np
from numba import types

from models.data.frame import Feature, Frame
from models.errors import AnswerWarning
from models.monitoring.events import value_text
from models.monitoring.profile import YEAR, Profile
from models.monitoring.shares import effect_size, percent, share, z_score
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, FLOAT_MATRIX

_FEWEST_GAPS = 3  # fewer rows say nothing about a share
_GAPS_Z = 4.5
_GAPS_EFFECT = 0.6  # from none to 9% of the rows, or from 20% to 48%
_MOST_NAMED = 10
_OUTSIDE, _GAPS = 0, 1


@typed_kernel((FLOAT_MATRIX, CODES, FLOAT_MATRIX, FLOAT_MATRIX, types.int64[:, ::1]))
def _count(
    numbers: np.ndarray, codes: np.ndarray, bounds: np.ndarray, trained_gaps: np.ndarray, counts: np.ndarray
) -> tuple[bool, int]:
    """Add to each column's counts of values out of bounds and of gaps.

    Return whether any count could matter, and how many rows lack most of their numbers, among them one that
    training always had.
    """
    width = numbers.shape[1]
    hollow_rows = 0
    for row in range(len(numbers)):
        gaps = 0
        has_new_gap = False
        for column in range(width):
            value = numbers[row, column]
            tiny = (value > 0) & (value < bounds[2, column])
            counts[_OUTSIDE, column] += (value < bounds[0, column]) | (value > bounds[1, column]) | tiny
            is_gap = np.isnan(value)
            counts[_GAPS, column] += is_gap
            gaps += is_gap
            has_new_gap |= is_gap & (trained_gaps[0, column] == 0)
        hollow_rows += has_new_gap & (2 * gaps > width)
        for column in range(codes.shape[1]):
            counts[_GAPS, width + column] += codes[row, column] < 0
    suspect = False
    for column in range(counts.shape[1]):
        suspect |= (counts[_OUTSIDE, column] > 0) | (counts[_GAPS, column] >= _FEWEST_GAPS)
    return suspect, hollow_rows


class InputCheck:
    """Checks the rows of one call: `add` each batch, then ask for the `warnings` of them all."""

    __slots__ = ("_counts", "_hollow_rows", "_profile", "_rows", "_suspect")

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._counts = np.zeros((2, len(profile.inputs.features)), np.int64)  # numbers first, then codes
        self._rows = 0
        self._hollow_rows = 0
        self._suspect = False

    def add(self, frame: Frame) -> None:
        self._rows += len(frame.numbers)
        profile = self._profile
        self._suspect, hollow_rows = _count(
            frame.numbers, frame.codes, profile.bounds, profile.gap_counts, self._counts
        )
        self._hollow_rows += hollow_rows

    def warnings(self, from_one_source: bool = True) -> list[AnswerWarning]:
        """Return the warnings. Among rows from several sources, a share of gaps means nothing."""
        if not (self._suspect or self._hollow_rows):
            return []
        emptied = self._emptied_columns() if from_one_source else []
        if self._hollow_rows and not emptied:
            emptied = [
                f"Most numbers and dates are null in {self._hollow_rows:,} of {self._rows:,} row(s), "
                "some of which never were in training."
            ]
        findings = (
            ("out_of_range", self._wild_columns(), "Check the units: answers for such rows are unreliable."),
            ("many_missing", emptied, "Check the source: the model has to guess such cells."),
        )
        return [AnswerWarning(code, _message(found, advice)) for code, found, advice in findings if found]

    def _wild_columns(self) -> list[str]:
        found = []
        for column in np.flatnonzero(self._counts[_OUTSIDE]):
            feature = self._profile.inputs.numeric[column]
            lowest, highest = self._profile.rough_ranges[:, column].tolist()
            extent = _range_text(lowest, highest, feature)
            found.append(
                f"Column {feature.name!r} is far outside its training range, about {extent}, in "
                f"{self._counts[_OUTSIDE, column]:,} of {self._rows:,} row(s)."
            )
        return found

    def _emptied_columns(self) -> list[str]:
        gaps, rows = self._counts[_GAPS], np.array(self._rows)
        trained = self._profile.gap_counts
        now, before = gaps / rows, share(*trained)
        raised = (gaps >= _FEWEST_GAPS) & (now > before) & (effect_size(now, before) >= _GAPS_EFFECT)
        if not raised.any():
            return []
        raised &= z_score(gaps, rows, *trained) > _GAPS_Z
        return [
            f"Column {feature.name!r} is null in {percent(now[at])} of rows, against {percent(before[at])} "
            "in training."
            for at, feature in enumerate(self._profile.inputs.spans)
            # A gap in a category that never had one is already reported, as an unseen level.
            if raised[at] and (feature.type != "category" or before[at] > 0)
        ]


def _range_text(lowest: float, highest: float, feature: Feature) -> str:
    if feature.type == "date":  # the middles of the first and the last year
        return (
            f"{value_text(lowest + YEAR / 2, feature)[:4]} to {value_text(highest - YEAR / 2, feature)[:4]}"
        )
    return f"{lowest:.12g} to {highest:.12g}"


def _message(findings: list[str], advice: str) -> str:
    others = len(findings) - _MOST_NAMED
    return " ".join([*findings[:_MOST_NAMED], *[f"So are {others:,} more column(s)."] * (others > 0), advice])
