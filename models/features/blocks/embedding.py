"""Text columns by their meaning: each text's vector from a pretrained sentence encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from models.data.frame import Frame
from models.features.block import Block, Span, TrainingRows
from models.features.sentence_encoder import sentence_encoder
from models.features.unknowns import Unknowns
from models.features.vocabulary import used_levels
from models.features.whole_scale import WholeScale

_EMBEDDING_COST = 100_000_000  # a short text takes as long as so many multiply-adds


def embed_column(
    frame: Frame, column: int, checksum: str, progress: Callable[[int], None] = lambda _: None
) -> np.ndarray:
    """Return the vectors of a text column's levels, worked out once for all folds and candidates."""
    return frame.derive(column, checksum, partial(sentence_encoder(checksum).embed, progress=progress))


@dataclass(frozen=True)
class Embedding(Block):
    """One text column's vector. A missing text gets the mean of training's."""

    name: str
    column: int  # among the frame's codes
    checksum: str  # of the sentence encoder
    scale: WholeScale
    has_missing: bool  # whether some training row had no text

    kind = "embedding"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Embedding"]:
        checksum = rows.recipe.sentence_encoder
        if not (checksum and rows.recipe.embeds_text):
            return []
        fitted = []
        for name, column in rows.frame.places("text").items():
            codes = rows.frame.codes[:, column]
            vectors = embed_column(rows.frame, column, checksum)
            counts = np.bincount(codes[codes >= 0], minlength=len(vectors))
            fitted.append(
                cls(name, column, checksum, WholeScale.fit(vectors, counts), bool((codes < 0).any()))
            )
        return fitted

    def spans(self) -> list[Span]:
        return [Span(self.name, "derived", len(self.scale.mean))]

    def names(self) -> list[str]:
        return [f"{self.name}[{place}]" for place in range(self.width)]

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        codes = frame.codes[:, self.column]
        is_present = codes >= 0
        X[is_present, start : start + self.width] = self.scale.apply(self._vectors(frame, codes[is_present]))
        if not (self.has_missing or is_present.all()):
            unknowns["text", self.name] = int(np.count_nonzero(~is_present))

    def embedded(self, frame: Frame) -> Frame:
        """Return the same rows with their texts' vectors worked out, for a caller that encodes them often."""
        if frame.already_derived(self.column, self.checksum) is not None:
            return frame
        codes = frame.codes.copy()
        levels = list(frame.levels)
        codes[:, self.column], levels[self.column] = used_levels(codes[:, self.column], levels[self.column])
        own = replace(frame, codes=codes, levels=tuple(levels), derived=dict(frame.derived))
        embed_column(own, self.column, self.checksum)
        return own

    @property
    def cost_per_row(self) -> int:
        return _EMBEDDING_COST

    def _vectors(self, frame: Frame, codes: np.ndarray) -> np.ndarray:
        if (of_levels := frame.already_derived(self.column, self.checksum)) is not None:
            return of_levels[codes]
        used, places = np.unique(codes, return_inverse=True)
        texts = [frame.levels[self.column][code] for code in used.tolist()]
        return sentence_encoder(self.checksum).embed(texts)[places]
