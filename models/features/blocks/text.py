"""Text columns as TF-IDF: a term's count times its rarity, with each row scaled to unit length."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types
from scipy.sparse import csr_array

from models.data.frame import Frame
from models.data.largest import largest
from models.data.problem import TextOptions
from models.features.terms import Corpus, Splitter, word_pattern
from models.features.vocabulary import information, occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOATS, INT32S, INTEGERS

DENSE_TERMS = 1000  # for each text column, where the algorithm needs dense rows
_CLASSES_AT_FULL_SIZE = 40  # a linear model has a weight per term and class, so more classes get fewer terms
_ROWS_TO_TRUST_PAIRS = 30_000
_TOKENS_PER_CELL = 3  # a token of a split text takes a third of the memory of a sparse cell
# Under this share of a table's texts, splitting them again is quicker than looking up all the table's terms.
_SPLIT_AGAIN_BELOW = 0.05
_UNKNOWN = -1
_INDICES, _VALUES = types.int32[::1], types.float64[::1]
_splitting = threading.Lock()  # folds that start together wait for one split of the texts


@typed_kernel((INTEGERS, INT32S, INTEGERS, types.int64[::1], types.int64[::1]))
def _count_rows_by_term(
    starts: np.ndarray, tokens: np.ndarray, rows_by_text: np.ndarray, last_text: np.ndarray, rows: np.ndarray
) -> None:
    """Add to `rows` how many rows hold each term. `last_text` is scratch space, filled with -1."""
    for text in range(len(rows_by_text)):
        if rows_by_text[text] == 0:
            continue
        for token in range(starts[text], starts[text + 1]):
            term = tokens[token]
            if last_text[term] != text:
                last_text[term] = text
                rows[term] += rows_by_text[text]


@typed_kernel((INT32S, INTEGERS, INT32S, FLOATS, types.boolean, _INDICES, _INDICES, _INDICES, _VALUES))
def _write_rows(
    codes: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    idf: np.ndarray,
    log_counts: bool,
    counts: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    """Fill a CSR matrix, unsorted, with the TF-IDF of the texts `codes`.

    `slots` holds each token's column, or -1. `counts` is scratch space: a zero for each column.
    """
    end = 0
    for row in range(len(codes)):
        first, text, squared_length = end, codes[row], 0.0
        start, stop = (starts[text], starts[text + 1]) if text >= 0 else (0, 0)
        for token in range(start, stop):
            slot = slots[token]
            if slot < 0:
                continue
            seen = counts[slot]
            if seen == 0:
                indices[end] = slot
                end += 1
            counts[slot] = seen + 1
            before = 1 + np.log(seen) if log_counts and seen else seen
            step = np.log1p(1 / seen) if log_counts and seen else 1.0
            squared_length += step * idf[slot] * (2 * before * idf[slot] + step * idf[slot])
        length = np.sqrt(squared_length)
        for cell in range(first, end):
            slot = indices[cell]
            count = 1 + np.log(counts[slot]) if log_counts and counts[slot] > 1 else counts[slot]
            data[cell] = count * idf[slot] / length
            counts[slot] = 0
        indptr[row + 1] = end


@dataclass(frozen=True)
class Text:
    """One vocabulary of a text column. With `characters`, a column has a second one, of word fragments."""

    column: int  # among the frame's codes
    splitter: Splitter
    terms: list[str]  # in alphabetical order
    idf: np.ndarray  # 1 + log((1 + rows) / (1 + rows with the term)), discounted for a run of words
    log_counts: bool  # a term that occurs c times counts as 1 + log(c), else as c
    has_missing: bool  # whether some training row had no text

    @classmethod
    def fit(cls, frame: Frame, column: int, splitter: Splitter, most_terms: int, most_cells: int) -> "Text":
        """Keep every term of these rows or, if they are too many, the commonest of those in several rows."""
        corpus = _training_corpus(frame, column, splitter, most_cells)
        rows_by_text, missing = occurrences(frame.codes[:, column], len(frame.levels[column]))
        rows = np.zeros(len(corpus.terms), np.int64)
        _count_rows_by_term(corpus.starts, corpus.tokens, rows_by_text, np.full_like(rows, -1), rows)
        has_room = np.count_nonzero(rows) <= most_terms
        candidates = np.flatnonzero(rows >= (1 if has_room or rows.max() == 1 else 2))
        candidates = candidates[np.asarray(pc.sort_indices(corpus.terms.take(candidates)))]
        kept = candidates[largest(rows[candidates], most_terms)]
        idf = 1 + np.log((1 + len(frame)) / (1 + rows[kept]))
        terms = corpus.terms.take(kept)
        if not splitter.fragments:
            # Pairs are rarer than words, so at full weight they would outweigh the words, of which a small
            # table tells far more. Their weight grows from a half toward 1 with the rows.
            weight = 1 - 0.5 / (1 + len(frame) / _ROWS_TO_TRUST_PAIRS)
            idf *= weight ** np.asarray(pc.count_substring(terms, " "))
        return cls(column, splitter, terms.to_pylist(), idf, True, missing > 0)

    def narrowed(self, frame: Frame, target: np.ndarray, most_terms: int) -> "Text":
        """Return this vocabulary with only the terms that tell most about the target of these rows."""
        if len(self.terms) <= most_terms:
            return self
        kept = largest(information(self.encode(frame), target), most_terms)
        return replace(self, terms=[self.terms[term] for term in kept.tolist()], idf=self.idf[kept])

    def encode(self, frame: Frame) -> csr_array:
        codes, starts, slots = self._tokens(frame)
        room = int((starts[codes + 1] - starts[codes])[codes >= 0].sum())
        indptr, indices, data = np.zeros(len(codes) + 1, np.int32), np.empty(room, np.int32), np.empty(room)
        counts = np.zeros(len(self.terms), np.int32)
        _write_rows(codes, starts, slots, self.idf, self.log_counts, counts, indptr, indices, data)
        cells = slice(indptr[-1])
        X = csr_array((data[cells], indices[cells], indptr), shape=(len(codes), len(self.terms)))
        X.sort_indices()
        return X

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {term: slot for slot, term in enumerate(self.terms)}

    def _tokens(self, frame: Frame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's text, where each text's tokens start, and each token's place in `terms`."""
        codes, texts = np.ascontiguousarray(frame.codes[:, self.column]), frame.levels[self.column]
        corpus = _known_corpus(frame, self.column, self.splitter)
        if corpus and len(codes) >= _SPLIT_AGAIN_BELOW * len(texts):
            found = pc.index_in(corpus.terms, pa.array(self.terms, pa.large_string()))
            return codes, corpus.starts, np.asarray(found.fill_null(_UNKNOWN))[corpus.tokens]
        if len(texts) > len(codes):
            codes, texts = used_levels(codes, texts)
        split = [list(map(self._slots.get, self.splitter.terms(text), repeat(_UNKNOWN))) for text in texts]
        starts = np.array([0, *accumulate(map(len, split))], np.int64)
        return codes, starts, np.fromiter(chain.from_iterable(split), np.int32, starts[-1])


def fit_texts(
    frame: Frame, column: int, options: TextOptions, target: np.ndarray, sparse: bool, most_cells: int
) -> list[Text]:
    """Return a column's vocabularies, which share its allowance of terms."""
    splitters = [Splitter(word_pattern(), "NFKC", options.ngrams, fragments=False)]
    if options.characters:
        # Scaled to unit length with the words, the far more numerous fragments would drown them.
        splitters.append(replace(splitters[0], ngrams=1, fragments=True))
    classes = int(target.max()) + 1 if target.dtype.kind == "i" else 1
    most_weights = _CLASSES_AT_FULL_SIZE * max(options.max_terms, TextOptions().max_terms)
    allowance = min(options.max_terms, most_weights // classes if sparse else DENSE_TERMS)
    texts = []
    for place, splitter in enumerate(splitters):
        share = (allowance + len(splitters) - 1 - place) // len(splitters)
        if sparse:
            texts.append(Text.fit(frame, column, splitter, share, most_cells))
        else:
            candidates = Text.fit(frame, column, splitter, TextOptions().max_terms, most_cells)
            texts.append(candidates.narrowed(frame, target, share))
    return texts


def _known_corpus(frame: Frame, column: int, splitter: Splitter) -> Corpus | None:
    """Return the column's split texts, if training has split these very texts before."""
    texts, corpus = frame.derived.get((column, splitter), (None, None))
    return corpus if texts is frame.levels[column] else None


def _training_corpus(frame: Frame, column: int, splitter: Splitter, most_cells: int) -> Corpus:
    """Return the column's split texts, which all the folds of a table share."""
    texts = frame.levels[column]
    with _splitting:
        corpus = _known_corpus(frame, column, splitter)
        corpus = corpus or Corpus.of(texts, splitter, _TOKENS_PER_CELL * most_cells)
        frame.derived[column, splitter] = texts, corpus
    return corpus
