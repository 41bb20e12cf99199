"""Text columns: TF-IDF over the most frequent terms, with each row scaled to unit length."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types

from models.data.frame import Frame
from models.features.vocabulary import most_frequent, occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import ENCODED, FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks

MOST_TERMS = 2000
# A term is a word, a currency sign, or one character of a script that is written without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(f"[^\\W{_UNSPACED}]+|[{_UNSPACED}$£€¥]")
_ASCII_SPACING = bytes(code if _TERM.match(chr(code)) else ord(" ") for code in range(256)).lower()
_TEXTS_PER_STEP = 8192


def spaced_terms(text: str) -> bytes:
    """The terms in UTF-8, with spaces between them."""
    if text.isascii():  # the same terms, several times sooner
        return text.replace("$", " $ ").encode().translate(_ASCII_SPACING)
    return " ".join(_TERM.findall(text.casefold())).encode()


class Corpus(NamedTuple):
    """Text i consists of terms[t] for t in tokens[starts[i]:starts[i + 1]]. One with no terms holds ""."""

    terms: list[str]
    starts: np.ndarray
    tokens: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Corpus":
        parts, starts = [], np.zeros(len(texts) + 1, np.int64)
        for block in blocks(len(texts), _TEXTS_PER_STEP) or [slice(0, 0)]:
            check_deadline()
            spaced = pa.array([spaced_terms(text).strip() for text in texts[block]], pa.large_string())
            words = pc.ascii_split_whitespace(spaced)
            starts[block.start : block.stop + 1] = starts[block.start] + np.asarray(words.offsets)
            parts.append(words.values.dictionary_encode())
        numbered = pa.concat_arrays(parts)  # which merges their dictionaries
        return cls(numbered.dictionary.to_pylist(), starts, np.asarray(numbered.indices, np.int64))


def _known_corpus(frame: Frame, column: int) -> Corpus | None:
    texts, corpus = frame.derived.get(column, (None, None))
    return corpus if texts is frame.levels[column] else None


def _training_corpus(frame: Frame, column: int) -> Corpus:
    """A table's texts are split once for all its folds."""
    corpus = _known_corpus(frame, column) or Corpus.of(frame.levels[column])
    frame.derived[column] = frame.levels[column], corpus
    return corpus


@typed_kernel((INTEGERS, INTEGERS, INTEGERS, types.int64))
def _rows_by_term(starts: np.ndarray, tokens: np.ndarray, rows_by_text: np.ndarray, terms: int) -> np.ndarray:
    rows = np.zeros(terms, np.int64)
    last_text = np.full(terms, -1)
    for text in range(len(rows_by_text)):
        for term in tokens[starts[text] : starts[text + 1]]:
            if last_text[term] != text:
                last_text[term] = text
                rows[term] += rows_by_text[text]
    return rows


@typed_kernel((INTEGERS, INTEGERS, INTEGERS, INTEGERS, FLOATS, ENCODED, types.int64))
def _write(
    codes: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    slots: np.ndarray,
    idf: np.ndarray,
    X: np.ndarray,
    start: int,
) -> None:
    totals = np.zeros(len(idf))
    for row in range(len(codes)):
        text = codes[row]
        if text < 0:
            continue
        squared_length = 0.0
        for token in range(starts[text], starts[text + 1]):
            slot = slots[tokens[token]]
            if slot >= 0:
                squared_length += idf[slot] * (2 * totals[slot] + idf[slot])
                totals[slot] += idf[slot]
        length = np.sqrt(squared_length)
        for token in range(starts[text], starts[text + 1]):
            slot = slots[tokens[token]]
            if slot >= 0 and totals[slot] > 0:
                X[row, start + slot] = totals[slot] / length
                totals[slot] = 0.0


@dataclass(frozen=True)
class Text:
    column: int  # among the frame's codes
    terms: list[str]
    idf: np.ndarray  # 1 + log((1 + rows) / (1 + rows with the term))

    @classmethod
    def fit(cls, frame: Frame, column: int, allowance: int) -> "Text":
        corpus = _training_corpus(frame, column)
        rows_by_text, _ = occurrences(frame.codes[:, column], len(frame.levels[column]))
        rows = _rows_by_term(corpus.starts, corpus.tokens, rows_by_text, len(corpus.terms))
        if "" in corpus.terms:
            rows[corpus.terms.index("")] = 0
        kept = most_frequent(corpus.terms, rows, allowance, least=2)
        idf = 1 + np.log((1 + len(frame)) / (1 + rows[kept]))
        return cls(column, [corpus.terms[term] for term in kept], idf)

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {term: slot for slot, term in enumerate(self.terms)}

    def write(self, frame: Frame, X: np.ndarray, start: int) -> None:
        """Fills the columns of X from `start`, which must hold zeros."""
        codes, texts = frame.codes[:, self.column], frame.levels[self.column]
        corpus = _known_corpus(frame, self.column)
        if corpus is None:
            if len(texts) > len(codes):
                codes, texts = used_levels(codes, texts)
            corpus = Corpus.of(texts)
        slots = np.array([self._slots.get(term, -1) for term in corpus.terms], np.int64)
        _write(codes.astype(np.int64), corpus.starts, corpus.tokens, slots, self.idf, X, start)
