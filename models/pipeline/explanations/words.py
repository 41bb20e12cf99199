"""The words that counted, for a model that has no weight for each: what the answer loses without a word."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from models.data.column_meanings import LISTED_TERMS
from models.data.frame import Frame
from models.features.terms import word_pattern
from models.numerics.runtime.deadline import check_deadline

MOST_WORDS_TRIED = 60  # the first distinct ones of a text, as each costs one more answer
_MOST_CHARACTERS = 2_000_000  # in all the variants of a text, so a very long one has fewer tried

# Takes a frame of variants and, for each, the explained row that it stands for. Gives a number for each.
Answer = Callable[[Frame, np.ndarray], np.ndarray]


def add_words(
    explanations: list[dict[str, Any]], frame: Frame, columns: Collection[str], answer: Answer
) -> None:
    """Give each row's explanation the `terms` of these columns that move its answer most."""
    places = frame.places("text", "category")
    for row, explanation in enumerate(explanations):
        check_deadline()
        terms = [
            {"column": name, "term": word, "contribution": effect}
            for name in columns
            for word, effect in _effects_of_words(frame, row, places[name], answer).items()
            if effect != 0
        ]
        terms.sort(key=lambda term: -abs(term["contribution"]))  # type: ignore[arg-type]
        explanation["terms"] = terms[:LISTED_TERMS]


def _effects_of_words(frame: Frame, row: int, column: int, answer: Answer) -> dict[str, float]:
    """Return how far one row's answer falls when each word of one of its cells is left out."""
    code = frame.codes[row, column]
    if code < 0:
        return {}
    text = frame.levels[column][code]
    pattern = re.compile(word_pattern())
    distinct = dict.fromkeys(word.casefold() for word in pattern.findall(text))
    words = list(distinct)[: min(MOST_WORDS_TRIED, _MOST_CHARACTERS // max(len(text), 1))]
    texts = [text, *(_without(word, text, pattern) for word in words)]
    answers = answer(_with_texts(frame, row, column, texts), np.full(len(texts), row))
    return dict(zip(words, (answers[0] - answers[1:]).tolist(), strict=True))


def _without(word: str, text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda found: "" if found[0].casefold() == word else found[0], text)


def _with_texts(frame: Frame, row: int, column: int, texts: list[str]) -> Frame:
    """Return copies of one row, each with another of the texts in the column."""
    copies = frame.take(np.full(len(texts), row))
    code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    copies.codes[:, column] = [code_of[text] for text in texts]
    levels = list(frame.levels)
    levels[column] = list(code_of)
    return replace(copies, levels=tuple(levels))
