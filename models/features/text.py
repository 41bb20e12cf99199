"""Text columns: TF-IDF over the most frequent terms, with each row scaled to unit length."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numba
import numpy as np
from numba import types

from models.features.vocabulary import most_frequent, occurrences, used_levels
from models.frame import Frame
from models.numerics.clock import check_deadline
from models.numerics.pool import JIT
from models.numerics.signatures import ENCODED, FLOATS, INTEGERS

MOST_TERMS = 2000
# A term is a word, a currency sign, or one character of a script that is written without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(f"[^\\W{_UNSPACED}]+|[{_UNSPACED}$£€¥]")
_ASCII_SPACING = str.maketrans(
    {code: chr(code).lower() if _TERM.match(chr(code)) else " " for code in range(128)}
)


def split_terms(text: str) -> list[str]:
    if text.isascii():  # the same terms, several times sooner
        return text.replace("$", " $ ").translate(_ASCII_SPACING).split()
    return _TERM.findall(text.casefold())


class Corpus(NamedTuple):
    """Text i consists of terms[t] for t in tokens[starts[i]:starts[i + 1]]."""

    terms: list[str]
    starts: np.ndarray
    tokens: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Corpus":
        numbering: dict[str, int] = defaultdict(count().__next__)
        starts, tokens = array("q", [0]), array("q")
        for text in texts:
            tokens.extend(map(numbering.__getitem__, split_terms(text)))
            starts.append(len(tokens))
            if len(starts) % 4096 == 0:
                check_deadline()
        return cls(list(numbering), np.asarray(starts), np.asarray(tokens))


def _known_corpus(frame: Frame, column: int) -> Corpus | None:
    texts, corpus = frame.derived.get(column, (None, None))
    return corpus if texts is frame.levels[column] else None


def _training_corpus(frame: Frame, column: int) -> Corpus:
    """A table's texts are split once for all its folds."""
    corpus = _known_corpus(frame, column) or Corpus.of(frame.levels[column])
    frame.derived[column] = frame.levels[column], corpus
    return corpus


@numba.njit((INTEGERS, INTEGERS, INTEGERS, types.int64), **JIT)
def _rows_by_term(starts: np.ndarray, tokens: np.ndarray, rows_by_text: np.ndarray, terms: int) -> np.ndarray:
    rows = np.zeros(terms, np.int64)
    last_text = np.full(terms, -1)
    for text in range(len(rows_by_text)):
        for term in tokens[starts[text] : starts[text + 1]]:
            if last_text[term] != text:
                last_text[term] = text
                rows[term] += rows_by_text[text]
    return rows


@numba.njit((INTEGERS, INTEGERS, INTEGERS, INTEGERS, FLOATS, ENCODED, types.int64), **JIT)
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
