"""Whole numbers beyond 64 bits, which orjson would round. In a row they are IDs, so they become text."""

import re

_DIGITS = 20
# Maps each digit to 0. A point or a quote before digits shows that they start no number.
_SHAPES = bytes(48 if byte in b"0123456789" else 46 if byte in b'."' else 32 for byte in range(256))
_LONG_RUN = b" " + b"0" * _DIGITS
_STRING_OR_NUMBER = re.compile(rb'"(?:[^"\\]++|\\.)*+"|(-?[0-9]++)([.eE][-+.eE0-9]*+)?')


def may_have_long_integers(text: bytes) -> bool:
    # Backwards, the search stops only at spaces. Forwards, it would stop at every digit.
    return text.translate(_SHAPES).rfind(_LONG_RUN) >= 0


def with_long_integers_quoted(text: bytes) -> bytes:
    """Return valid JSON with quotes around each integer that does not fit 64 bits."""

    def replacement(found: re.Match[bytes]) -> bytes:
        digits, fraction = found.groups()
        is_long = digits and not fraction and len(digits) >= _DIGITS and not -(2**63) <= int(digits) < 2**64
        return b'"%b"' % digits if is_long else found[0]

    return _STRING_OR_NUMBER.sub(replacement, text)
