"""Each column's part in any model's answer: Shapley values, estimated from a few fixed walks.

A walk starts at a reference row and takes on the explained row's cells one at a time. Each column is
credited with the change that its step makes, so the parts add up to the answer exactly (Strumbelj and
Kononenko, 2010). Each column of the references holds that column's training quantiles, so a part is measured
from the usual value of its column, and no reference is a training row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.data.frame import MISSING_CODE, Frame
from models.data.vectors import counted_vectors, level_of_vector
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks

MOST_WALKS = 32
FEWEST_WALKS = 2
STEPS_PER_ROW = 1000  # a wide table takes fewer walks, to stay near this
BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class References:
    """The reference rows, laid out as a `Frame`'s. Their free text is missing, and a vector is its mean."""

    numbers: np.ndarray
    codes: np.ndarray
    levels: list[list[str]]
    turns: np.ndarray  # (walks, features): at which step, from 0, each column changes

    @classmethod
    def of(cls, frame: Frame) -> "References":
        rng, width = np.random.default_rng(0), len(frame.features)
        pairs = int(np.clip(STEPS_PER_ROW // width, FEWEST_WALKS, MOST_WALKS)) // 2
        places = ((np.arange(2 * pairs) + 0.5) * len(frame) / (2 * pairs)).astype(np.int64)

        def quantiles(block: np.ndarray) -> np.ndarray:
            chosen = np.array([np.sort(column)[places] for column in block.T], block.dtype)
            return np.ascontiguousarray(rng.permuted(chosen.reshape(-1, len(places)), axis=1).T)

        codes, levels = quantiles(frame.codes), []
        for column, feature in enumerate(feature for feature in frame.features if feature.is_coded):
            known: dict[str, int] = {}
            if feature.type == "text":
                codes[:, column] = MISSING_CODE
            elif feature.type == "vector":
                vectors, counts = counted_vectors(frame, column)
                known[level_of_vector(counts @ vectors / max(counts.sum(), 1))] = 0
                codes[:, column] = 0
            else:
                codes[:, column] = _recoded(codes[:, column], frame.levels[column], known)
            levels.append(list(known))
        # Each order is also walked backwards, which shares what two columns do together evenly between them.
        turns = rng.permuted(np.tile(np.arange(width), (pairs, 1)), axis=1)
        return cls(quantiles(frame.numbers), codes, levels, np.vstack([turns, width - 1 - turns]))

    @property
    def steps_per_row(self) -> int:
        return self.turns.size + len(self.turns)

    def shapley(
        self, frame: Frame, answer: Callable[[Frame, np.ndarray], np.ndarray], answer_width: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean answer for the references, (rows,), and the columns' parts, (rows, features).

        `answer` takes a frame of steps and, for each, the row of `frame` that it leads to.
        """
        walks, width = self.turns.shape
        is_coded = np.array([feature.is_coded for feature in frame.features])
        intercepts, parts = np.empty(len(frame)), np.empty((len(frame), width))
        block_steps = max(BLOCK_CELLS // max(width, answer_width), 1)
        for rows in blocks(len(frame), max(block_steps // self.steps_per_row, 1)):
            block = self._on_own_levels(frame.take(rows))
            answers = np.empty((len(block), walks, width + 1))
            for steps in blocks(answers.size, block_steps):
                check_deadline()
                row, walk, step = np.unravel_index(np.arange(steps.start, steps.stop), answers.shape)
                changed = self.turns[walk] < step[:, None]
                numbers = np.where(
                    changed.compress(~is_coded, axis=1), block.numbers[row], self.numbers[walk]
                )
                codes = np.where(changed.compress(is_coded, axis=1), block.codes[row], self.codes[walk])
                answers.flat[steps] = answer(
                    Frame(frame.features, numbers, codes, block.levels), rows.start + row
                )
            intercepts[rows] = answers[:, :, 0].mean(axis=1)
            parts[rows] = np.take_along_axis(np.diff(answers), self.turns[None], axis=2).mean(axis=1)
        return intercepts, parts

    def _on_own_levels(self, frame: Frame) -> Frame:
        """Recode a frame so that its levels begin with the references' levels."""
        codes, levels = np.empty_like(frame.codes), []
        for column, own in enumerate(self.levels):
            known = {level: code for code, level in enumerate(own)}
            codes[:, column] = _recoded(frame.codes[:, column], frame.levels[column], known)
            levels.append(list(known))
        return Frame(frame.features, frame.numbers, codes, tuple(levels))


def _recoded(codes: np.ndarray, levels: Sequence[str], known: dict[str, int]) -> list[int]:
    """Return the codes that `known` gives to these cells' levels, adding to it those that it lacks."""
    return [
        code if code == MISSING_CODE else known.setdefault(levels[code], len(known))
        for code in codes.tolist()
    ]
