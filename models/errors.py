"""The error for input that cannot be used, and the warning for input that can be used only with a caveat."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypedDict


class InvalidInput(ValueError):
    """The caller's data or options cannot be used; the message says why and what to change."""

    def __init__(
        self, message: str, *, field: str | None = None, row: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(message)
        self.field = field
        self.row = row
        self.column = column


@contextmanager
def rows_counted_from(first: int) -> Iterator[None]:
    """Make errors about the part of a table that begins at row `first` name their row in the whole table."""
    try:
        yield
    except InvalidInput as error:
        if error.row is not None:
            error.row += first
        raise


class AnswerWarning(NamedTuple):
    """A warning that travels with an answer. `code` is stable; `message` is for people."""

    code: str
    message: str


class WarningJson(TypedDict):
    code: str
    message: str


def as_json(warnings: Iterable[AnswerWarning]) -> list[WarningJson]:
    """Return the warnings as an answer lists them, each once."""
    return [{"code": code, "message": message} for code, message in dict.fromkeys(warnings)]


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the sentence " Did you mean 'x'?" for the nearest known name, or nothing."""
    by_folded_name = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name[:100].casefold(), by_folded_name, n=1)
    return f" Did you mean {by_folded_name[nearest[0]]!r}?" if nearest else ""
