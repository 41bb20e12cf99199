"""The text of a cell or a name, and the spellings that mean the same."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice, repeat

# Missing in a column of numbers or dates, in any letter case. Elsewhere they are levels: NA is Namibia.
MISSING_MARKS = frozenset({"na", "n/a", "nan", "null", "?", "-", "#n/a"})
# Their spellings that the quick readers of whole columns look for.
USUAL_MISSING_MARKS = sorted({*MISSING_MARKS, *map(str.upper, MISSING_MARKS), "NaN"})

BOOLEAN_PAIRS = (("false", "true"), ("no", "yes"), ("f", "t"), ("n", "y"), ("off", "on"))
TRUTH = {word: truth for pair in (*BOOLEAN_PAIRS, ("0", "1")) for truth, word in enumerate(pair)}

ASCII_PADDING = " \t\r\n\v\f\0"
_PADDING = ASCII_PADDING + "\u2002\u2003\u2009\u200b\u3000\ufeff"
# Letters and signs that `clean` never changes: Latin, Cyrillic, punctuation, kana, Han, Hangul and emoji.
_STABLE = (
    "\xa1-\u02ff\u0400-\u0482\u2010-\u2027\u20ac\u3001-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff"
    "\uac00-\ud7a3\U0001f300-\U0001faff"
)
MAY_NEED_CLEANING = rf"^[\x00- ]|[\x00- ]$|[^\x00-\x7f{_STABLE}]"
_WHOLE_NUMBER_WITH_POINT = re.compile(r"(-?[1-9][0-9]*|0)\.0+")


def clean(text: str) -> str:
    """Without padding, and with one spelling of accents and no-break spaces."""
    if text.isascii():
        return text.strip(ASCII_PADDING)
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").strip(_PADDING)


def clean_all(texts: Sequence[str]) -> list[str]:
    """As `clean` of each, and much sooner if all are ASCII."""
    if all(map(str.isascii, texts)):
        return list(map(str.strip, texts, repeat(ASCII_PADDING)))
    return list(map(clean, texts))


def level_of(text: str, booleans: Sequence[str] = ()) -> str:
    """The category that a cleaned text names. `booleans` are a yes-or-no column's own false and true."""
    if text[-1:] == "0" and (whole := _WHOLE_NUMBER_WITH_POINT.fullmatch(text)):
        text = whole[1]
    if booleans and (truth := TRUTH.get(text.lower())) is not None:
        return booleans[truth]
    return text


def boolean_levels(texts: Sequence[str]) -> tuple[str, ...]:
    """How these distinct texts first spell false and true, if that is all they say; else nothing."""
    if len(texts) > 12:
        return ()
    spelled = {text.lower(): text for text in reversed(texts)}
    for pair in BOOLEAN_PAIRS:
        if spelled.keys() == set(pair):
            return tuple(spelled[word] for word in pair)
    return ()


def fold(name: str) -> str:
    return clean(name).casefold()


def quoted(text: str) -> str:
    """For a message, where a cell of any length must stay short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Iterable[str]) -> str:
    shown = [quoted(text) for text in islice(texts, 11)]
    return ", ".join(shown[:10]) + (" and more" if len(shown) > 10 else "")
