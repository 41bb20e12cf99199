"""Text columns as TF-IDF: a term's count times its rarity, with each row scaled to unit length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate, chain, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types
from scipy.sparse import csr_array, hstack

from models.data.frame import Frame
from models.data.largest import largest
from models.data.problem import TextOptions
from models.features.block import Block, Span, TrainingRows
from models.features.terms import Corpus, Splitter, word_pattern
from models.features.unknowns import Unknowns
from models.features.vocabulary import information, occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOATS, INT32S, INTEGERS

DENSE_TERMS = 1000  # for each text column, where the algorithm needs dense rows
_CLASSES_AT_FULL_SIZE = 40  # a linear model has a weight per term and class, so more classes get fewer terms
_ROWS_TO_TRUST_PAIRS = 30_000
_TOKENS_PER_CELL = 3  # a token of a split text takes a third of the memory of a sparse cell
# Under this share of a table's texts, splitting them again is quicker than looking up all the table's terms.
_SPLIT_AGAIN_BELOW = 0.05
_TYPICAL_TERMS = 100  # in one text
_SPLITTING_COST = 20_000  # splitting a text in Python takes as long as so many multiply-adds
_UNKNOWN = -1
_INDICES, _VALUES = types.int32[::1], types.float64[::1]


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
class Vocabulary:
    """The terms of one sort that a text column is encoded by: words, or else word fragments."""

    splitter: Splitter
    terms: list[str]  # in alphabetical order
    idf: np.ndarray  # 1 + log((1 + rows) / (1 + rows with the term)), discounted for a run of words
    log_counts: bool  # a term that occurs c times counts as 1 + log(c), else as c

    @classmethod
    def fit(
        cls, frame: Frame, column: int, splitter: Splitter, most_terms: int, most_cells: int
    ) -> "Vocabulary":
        """Keep every term of these rows or, if they are too many, the commonest of those in several rows."""
        most_tokens = _TOKENS_PER_CELL * most_cells
        corpus = frame.derive(column, splitter, lambda texts: Corpus.of(texts, splitter, most_tokens))
        rows_by_text, _ = occurrences(frame.codes[:, column], len(frame.levels[column]))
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
        return cls(splitter, terms.to_pylist(), idf, log_counts=True)

    def narrowed(self, frame: Frame, column: int, target: np.ndarray, most_terms: int) -> "Vocabulary":
        """Return this vocabulary with only the terms that tell most about the target of these rows."""
        if len(self.terms) <= most_terms:
            return self
        kept = largest(information(self.encode(frame, column), target), most_terms)
        return replace(self, terms=[self.terms[term] for term in kept.tolist()], idf=self.idf[kept])

    def encode(self, frame: Frame, column: int) -> csr_array:
        codes, starts, slots = self._tokens(frame, column)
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

    def _tokens(self, frame: Frame, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's text, where each text's tokens start, and each token's place in `terms`."""
        codes = np.ascontiguousarray(frame.codes[:, column])
        texts = frame.levels[column]
        corpus = frame.already_derived(column, self.splitter)
        if corpus and len(codes) >= _SPLIT_AGAIN_BELOW * len(texts):
            found = pc.index_in(corpus.terms, pa.array(self.terms, pa.large_string()))
            return codes, corpus.starts, np.asarray(found.fill_null(_UNKNOWN))[corpus.tokens]
        if len(texts) > len(codes):
            codes, texts = used_levels(codes, texts)
        split = [list(map(self._slots.get, self.splitter.terms(text), repeat(_UNKNOWN))) for text in texts]
        starts = np.array([0, *accumulate(map(len, split))], np.int64)
        return codes, starts, np.fromiter(chain.from_iterable(split), np.int32, starts[-1])


@dataclass(frozen=True)
class Text(Block):
    """One column's words and, with the option `characters`, its word fragments after them."""

    name: str
    column: int  # among the frame's codes
    vocabularies: tuple[Vocabulary, ...]
    has_missing: bool  # whether some training row had no text

    kind = "text"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Text"]:
        categories = rows.read_both_ways("category")
        free_texts = {} if rows.recipe.embeds_text else rows.frame.places("text")
        texts = []
        for name, column in (free_texts | categories).items():
            # A category's short strings hold codes, abbreviations and typos, which characters can match.
            options = TextOptions(characters=name in categories)._replace(**rows.recipe.text or {})
            has_missing = bool((rows.frame.codes[:, column] < 0).any())
            texts.append(cls(name, column, _vocabularies(rows, column, options), has_missing))
        return texts

    def spans(self) -> list[Span]:
        return [Span(self.name, "terms", sum(len(vocabulary.terms) for vocabulary in self.vocabularies))]

    def names(self) -> list[str]:
        return [
            f"{self.name}:{vocabulary.splitter.display(term)}"
            for vocabulary in self.vocabularies
            for term in vocabulary.terms
        ]

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        for part in self._parts(frame, unknowns):
            X[np.repeat(np.arange(len(X)), np.diff(part.indptr)), start + part.indices] = part.data
            start += part.shape[1]

    def sparse(self, frame: Frame, unknowns: Unknowns) -> csr_array:
        parts = self._parts(frame, unknowns)
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")

    @property
    def is_mostly_zeros(self) -> bool:
        return self.width > 0

    @property
    def cells_per_row(self) -> int:
        return _TYPICAL_TERMS * len(self.vocabularies)

    @property
    def cost_per_row(self) -> int:
        return _SPLITTING_COST * len(self.vocabularies)

    def _parts(self, frame: Frame, unknowns: Unknowns) -> list[csr_array]:
        """Encode the column by each vocabulary, and count the rows that have no term in any of them."""
        parts = [vocabulary.encode(frame, self.column) for vocabulary in self.vocabularies]
        ends = reduce(np.add, [part.indptr for part in parts])
        is_empty = ends[1:] == ends[:-1]
        if is_empty.any():
            is_missing = frame.codes[:, self.column] < 0
            if count := np.count_nonzero(is_empty & ~is_missing):
                unknowns["terms", self.name] = int(count)
            if is_missing.any() and not self.has_missing:
                unknowns["text", self.name] = int(is_missing.sum())
        return parts


def _vocabularies(rows: TrainingRows, column: int, options: TextOptions) -> tuple[Vocabulary, ...]:
    """Return a column's vocabularies, which share its allowance of terms."""
    splitters = [Splitter(word_pattern(), "NFKC", options.ngrams, fragments=False)]
    if options.characters:
        # Scaled to unit length with the words, the far more numerous fragments would drown them.
        splitters.append(replace(splitters[0], ngrams=1, fragments=True))
    classes = int(rows.target.max()) + 1 if rows.target.dtype.kind == "i" else 1
    most_weights = _CLASSES_AT_FULL_SIZE * max(options.max_terms, TextOptions().max_terms)
    allowance = min(options.max_terms, most_weights // classes if rows.may_be_sparse else DENSE_TERMS)
    most_cells = rows.recipe.max_encoded_cells
    vocabularies = []
    for place, splitter in enumerate(splitters):
        share = (allowance + len(splitters) - 1 - place) // len(splitters)
        if rows.may_be_sparse:
            vocabularies.append(Vocabulary.fit(rows.frame, column, splitter, share, most_cells))
        else:
            candidates = Vocabulary.fit(rows.frame, column, splitter, TextOptions().max_terms, most_cells)
            vocabularies.append(candidates.narrowed(rows.frame, column, rows.target, share))
    return tuple(vocabularies)
