"""The warnings of a prediction whose rows are plainly unlike training's: wild values, or too many gaps."""

import math

import numpy as np
from numba import types

from models.data.frame import Feature, Frame
from models.errors import AnswerWarning
from models.monitoring.events import value_text
from models.monitoring.profile import Profile
from models.monitoring.shares import effect_size, percent, share, z_score
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, FLOAT_MATRIX

_FEWEST_GAPS = 3  # fewer rows say nothing about a share
_GAPS_Z = 4.5
_GAPS_EFFECT = 0.6  # from none to 9% of the rows, or from 20% to 48%
_MOST_NAMED = 10
_OUTSIDE, _GAPS = 0, 1


@typed_kernel((FLOAT_MATRIX, CODES, FLOAT_MATRIX, types.int64[:, ::1]))
def _count(numbers: np.ndarray, codes: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> bool:
    """Add to each column's counts of values out of bounds and of gaps. Return whether any could matter."""
    width = numbers.shape[1]
    for row in range(len(numbers)):
        for column in range(width):
            value = numbers[row, column]
            tiny = (value > 0) & (value < bounds[2, column])
            counts[_OUTSIDE, column] += (value < bounds[0, column]) | (value > bounds[1, column]) | tiny
            counts[_GAPS, column] += np.isnan(value)
        for column in range(codes.shape[1]):
            counts[_GAPS, width + column] += codes[row, column] < 0
    suspect = False
    for column in range(counts.shape[1]):
        suspect |= (counts[_OUTSIDE, column] > 0) | (counts[_GAPS, column] >= _FEWEST_GAPS)
    return suspect


class InputCheck:
    """Checks the rows of one call: `add` each batch, then ask for the `warnings` of them all."""

    __slots__ = ("_counts", "_profile", "_rows", "_suspect")

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._counts = np.zeros((2, len(profile.inputs.features)), np.int64)  # numbers first, then codes
        self._rows = 0
        self._suspect = False

    def add(self, frame: Frame) -> None:
        self._rows += len(frame.numbers)
        self._suspect = _count(frame.numbers, frame.codes, self._profile.bounds, self._counts)

    def warnings(self, from_one_source: bool = True) -> list[AnswerWarning]:
        """Return the warnings. Among rows from several sources, a share of gaps means nothing."""
        if not self._suspect:
            return []
        emptied = self._emptied_columns() if from_one_source else []
        findings = (
            ("out_of_range", self._wild_columns(), "Check the units: answers for such rows are unreliable."),
            ("many_missing", emptied, "Check the source: the model has to guess such cells."),
        )
        return [AnswerWarning(code, _message(found, advice)) for code, found, advice in findings if found]

    def _wild_columns(self) -> list[str]:
        events, found = self._profile.inputs, []
        for column in np.flatnonzero(self._counts[_OUTSIDE]):
            feature = events.numeric[column]
            extent = _rough_range(float(events.cuts[0, column]), float(events.cuts[-1, column]), feature)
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


def _rough_range(lowest: float, highest: float, feature: Feature) -> str:
    """Round a range outwards, since its exact ends are cells of two training rows."""
    if feature.type == "date":
        return f"{value_text(lowest, feature)[:4]} to {value_text(highest, feature)[:4]}"
    step = 10.0 ** math.floor(math.log10(min(max(highest - lowest, 1e-300), 1e300) / 2))
    return f"{math.floor(lowest / step) * step:.12g} to {math.ceil(highest / step) * step:.12g}"


def _message(findings: list[str], advice: str) -> str:
    others = len(findings) - _MOST_NAMED
    return " ".join([*findings[:_MOST_NAMED], *[f"So are {others:,} more column(s)."] * (others > 0), advice])
