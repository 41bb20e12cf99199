"""The text of a cell or a name, and the spellings that mean the same."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from string import ascii_lowercase

# Marks that say nothing but "no value", as R, SQL, pandas, Excel and Weka write it.
SURE_MARKS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "(null)", "[null]", "<null>", "\\n", "<na>", "#n/a", "#null!", "?"}
)
# Missing among numbers, dates and booleans, in any letter case. Among words they may well be levels.
MISSING_MARKS = SURE_MARKS | {
    *("none", "nil", "missing", "undefined", "nat", "-nan", "#na", "1.#qnan", "1.#ind", "-1.#ind"),
    *("-", "--", "\u2013", "\u2014", "..", "."),
    *(f".{letter}" for letter in ascii_lowercase + "_"),  # of SAS and Stata
}
# The spellings that Arrow's cast of a whole column looks for.
USUAL_MISSING_MARKS = sorted({*MISSING_MARKS, *map(str.upper, MISSING_MARKS), "NaN", "None"})

BOOLEAN_PAIRS = (("false", "true"), ("no", "yes"), ("f", "t"), ("n", "y"), ("off", "on"))
TRUTH = {word: truth for pair in (*BOOLEAN_PAIRS, ("0", "1")) for truth, word in enumerate(pair)}

ASCII_PADDING = " \t\r\n\v\f\0"
_PADDING = ASCII_PADDING + "\u2002\u2003\u2009\u200b\u3000\ufeff"
_WHOLE_NUMBER_WITH_POINT = re.compile(r"(-?[1-9][0-9]*|0)\.0+")
_TOTAL = re.compile(
    r"(grand |sub-?)?tota(l|ls|le|al|ux)( g[eé]n[eé]ral)?|sum(a|me)?|gesamt(summe|ergebnis)?"
    r"|итого|合[計计]|总计"
)
_LONGEST_LABEL = 40


def clean(text: str) -> str:
    """Return the text without padding, and with one spelling of accents and no-break spaces."""
    if text.isascii():
        return text.strip(ASCII_PADDING)
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").strip(_PADDING)


def level_of(text: str, booleans: Sequence[str] = ()) -> str:
    """Return the level that a cleaned text names. `booleans` are a boolean column's own false and true."""
    if text[-1:] == "0" and (whole := _WHOLE_NUMBER_WITH_POINT.fullmatch(text)):
        text = whole[1]
    if booleans and (truth := TRUTH.get(text.lower())) is not None:
        return booleans[truth]
    return text


def boolean_levels(texts: Sequence[str]) -> tuple[str, ...]:
    """Return how these distinct texts first spell false and true, or nothing if they say anything else."""
    if len(texts) > 12:
        return ()
    spelled = {text.lower(): text for text in reversed(texts)}
    for pair in BOOLEAN_PAIRS:
        if spelled.keys() == set(pair):
            return tuple(spelled[word] for word in pair)
    return ()


def fold(name: str) -> str:
    return clean(name).casefold()


def says_total(text: str) -> bool:
    """Tell whether a cell is the label that reports give to a row of totals."""
    return len(text) <= _LONGEST_LABEL and bool(_TOTAL.fullmatch(fold(text).rstrip(": ")))


def quoted(text: str) -> str:
    """Quote a cell or a name for a message, cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Iterable[str], most: int = 10) -> str:
    shown = [quoted(text) for text in islice(texts, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
