"""Splitting texts into terms: words, runs of words, and runs of characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks

# The scripts that put no spaces between words: Thai and Lao, Myanmar, Khmer, kana, and Chinese characters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_SIGNS = "$£¥\u20a0-\u20c0\u2600-\u27bf\U0001f300-\U0001faff"  # currencies and emoji
_JOINERS = "\u200c\u200d"  # stand inside words in Persian and in Indic scripts
_LAST_MARK = 0x1FFFF  # the planes beyond hold no combining marks but variation selectors

_ASCII_SPACING = bytes(
    code if re.match(rb"[\w$]", bytes([code])) else ord(" ") for code in range(256)
).lower()
_FRAGMENT_LENGTHS = (2, 3, 4)
_TEXTS_PER_STEP = 8192


@cache
def word_pattern() -> str:
    """Return the regular expression for a word of a spaced script, a character of an unspaced one, or a sign.

    Python's `\\w` leaves out combining marks, which are the vowels of many scripts, so they are listed.
    """
    spans = []
    for is_mark, run in groupby(
        map(chr, range(_LAST_MARK)), lambda each: unicodedata.category(each)[0] == "M"
    ):
        if is_mark:
            characters = list(run)
            spans.append(f"{characters[0]}-{characters[-1]}")
    marks, letter = f"[{''.join(spans)}]", f"[^\\W{_UNSPACED}]"
    return f"{letter}+(?:(?:{marks}+|[{_JOINERS}](?={letter})){letter}*)*|\\w{marks}*|[{_SIGNS}]"


@dataclass(frozen=True)
class Splitter:
    """How a text becomes terms. A model stores its own, so a new default cannot change its answers."""

    pattern: str  # matches one word; in ASCII text it must match what `\w+|\$` does
    normal_form: str | None  # the Unicode form, so that two ways to type a letter give one word
    ngrams: int  # the terms are the runs of up to this many words
    fragments: bool  # instead, the terms are the runs of 2 to 4 characters within each word

    @cached_property
    def _word(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def words(self, text: str) -> list[str]:
        if text.isascii():  # the same words, several times sooner
            return text.replace("$", " $ ").encode().translate(_ASCII_SPACING).decode().split()
        if self.normal_form:
            text = unicodedata.normalize(self.normal_form, text)  # type: ignore[arg-type]
        return self._word.findall(text.casefold())

    def terms(self, text: str) -> list[str]:
        """Return the text's terms, each as often as it occurs. A run of words has a space between them."""
        words = self.words(text)
        if self.fragments:
            return list(chain.from_iterable(map(_fragments, words)))
        terms, shifted = words.copy(), [words]
        for shift in range(1, self.ngrams):
            shifted.append(words[shift:])
            terms += map(" ".join, zip(*shifted, strict=False))
        return terms

    def display(self, term: str) -> str:
        """Return a term as people write it. A fragment stands in brackets, to tell it from a word."""
        if self.fragments:
            return f"[{term}]"
        return term if term.isascii() else re.sub(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", term)


def _fragments(word: str) -> list[str]:
    """Return the short runs of characters in a word. A space marks the word's start or end."""
    padded = f" {word} "
    return [padded[at : at + size] for size in _FRAGMENT_LENGTHS for at in range(len(padded) - size + 1)]


class Corpus(NamedTuple):
    """Split texts. Text i consists of terms[t] for t in tokens[starts[i]:starts[i + 1]]."""

    terms: pa.LargeStringArray  # distinct; as Python strings, millions of them would take gigabytes
    starts: np.ndarray  # int64
    tokens: np.ndarray  # int32

    @classmethod
    def of(cls, texts: Sequence[str], splitter: Splitter, most_tokens: int) -> "Corpus":
        parts, starts = [], np.zeros(len(texts) + 1, np.int64)
        for block in blocks(len(texts), _TEXTS_PER_STEP) or [slice(0, 0)]:
            check_deadline()
            # Arrow takes one string for a text much sooner than a list of them. No term holds a newline.
            joined = ["\n".join(splitter.terms(text)) or None for text in texts[block]]
            split = pc.split_pattern(pa.array(joined, pa.large_string()), "\n")
            starts[block.start : block.stop + 1] = starts[block.start] + np.asarray(split.offsets)
            if starts[block.stop] > most_tokens:
                raise InvalidInput(
                    f"A text column splits into more than {most_tokens:,} terms, the limit that follows from "
                    "the limit on encoded cells. Use fewer rows, lower ngrams, or no characters.",
                    field="text",
                )
            parts.append(split.values.dictionary_encode())
        numbered = pa.concat_arrays(parts)  # which merges their dictionaries
        return cls(numbered.dictionary, starts, np.asarray(numbered.indices))
