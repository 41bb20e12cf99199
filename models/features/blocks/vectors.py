"""Vector columns: each one's numbers, scaled as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.data.frame import Frame
from models.data.vectors import counted_vectors, vectors_at
from models.errors import InvalidInput
from models.features.block import Block, Span, TrainingRows
from models.features.unknowns import Unknowns
from models.features.whole_scale import WholeScale, vector_blocks
from models.numerics.runtime.floats import LARGEST


@dataclass(frozen=True)
class Vector(Block):
    """One vector column. A missing vector gets the mean of training's, and a flag if training had any."""

    name: str
    column: int  # among the frame's codes
    scale: WholeScale
    is_scaled: bool
    has_missing: bool

    kind = "vector"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Vector"]:
        fitted = []
        for name, column in rows.frame.places("vector").items():
            vectors, counts = counted_vectors(rows.frame, column)
            has_missing = bool(counts.sum() < len(rows.frame))
            fitted.append(
                cls(name, column, WholeScale.fit(vectors, counts), rows.scale != "none", has_missing)
            )
        return fitted

    @property
    def length(self) -> int:
        return len(self.scale.mean)

    @property
    def usual_deviation(self) -> float:
        """The root of its numbers' mean variance in training."""
        return self.scale.spread / self.length**0.25

    def spans(self) -> list[Span]:
        return [Span(self.name, "derived", self.length + self.has_missing)]

    def names(self) -> list[str]:
        numbers = [f"{self.name}[{place}]" for place in range(self.length)]
        return [*numbers, f"{self.name}=(missing)"] if self.has_missing else numbers

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        codes = frame.codes[:, self.column]
        numbers = X[:, start : start + self.length]
        present = np.flatnonzero(codes >= 0)
        for block in vector_blocks(len(present), self.length):
            rows = present[block]
            vectors = vectors_at(frame, self.column, codes[rows])
            numbers[rows] = self._scaled(vectors, rows) if self.is_scaled else vectors
        if len(present) == len(codes):
            return
        if not self.is_scaled:
            numbers[codes < 0] = self.scale.mean
        if self.has_missing:
            X[:, start + self.length] = codes < 0
        else:
            unknowns["vector", self.name] = len(codes) - len(present)

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        offset, scale = super().units()
        if self.is_scaled:
            offset[: self.length] = self.scale.mean
            scale[: self.length] = self.scale.spread
        return offset, scale

    def _scaled(self, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scaled = self.scale.apply(vectors)
        if (is_too_large := np.abs(scaled).max(axis=1) > LARGEST).any():
            raise InvalidInput(
                f"A vector in column {self.name!r:.80} is too large to compute with, once scaled.",
                row=int(rows[is_too_large.argmax()]),
                column=self.name,
            )
        return scaled
