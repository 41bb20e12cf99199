"""Errors, as RFC 9457 problem documents."""

from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Annotated, NotRequired, TypedDict, TypeVar

from models.errors import InvalidInput

Found = TypeVar("Found")
Fact = str | int | None

_RENAMED_IN_PYTHON_3_13 = {413: "Request Entity Too Large", 422: "Unprocessable Entity"}
# The code of an error that has none of its own.
_CODES = {
    400: "malformed",
    401: "no_key",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    408: "timeout",
    409: "conflict",
    413: "too_large",
    415: "unsupported_type",
    422: "invalid",
    429: "busy",
    500: "internal",
    503: "unavailable",
}


class Fault(TypedDict):
    field: NotRequired[str]
    row: NotRequired[Annotated[int, "Counts data rows from 0."]]
    column: NotRequired[str]
    line: NotRequired[Annotated[int, "The line of the file, from 1."]]
    message: str


class ProblemDetails(TypedDict):
    type: str
    title: str
    status: int
    code: Annotated[str, "What kind of error it is, for a program to act on."]
    detail: str
    errors: list[Fault]
    facts: Annotated[dict[str, Fact], "What a program needs in order to act on the `code`."]


def title_of(status: int) -> str:
    """Return a status's phrase. It is the same under every Python, as answers and openapi.yaml must be."""
    return _RENAMED_IN_PYTHON_3_13.get(status) or HTTPStatus(status).phrase


class ApiError(Exception):
    """A request that cannot be served. People read its `detail`, and programs its `code` and `facts`."""

    def __init__(
        self,
        status: int,
        detail: str,
        errors: Sequence[Fault] = (),
        code: str | None = None,
        facts: Mapping[str, Fact] | None = None,
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.errors = list(errors)
        self.code = code or _CODES.get(status, "refused")
        self.facts = dict(facts or {})

    @classmethod
    def at(
        cls,
        status: int,
        message: str,
        *,
        field: str | None = None,
        row: int | None = None,
        column: str | None = None,
        line: int | None = None,
        advice: str = "",
        code: str | None = None,
        facts: Mapping[str, Fact] | None = None,
    ) -> "ApiError":
        """Make the error for one fault. `advice` is for callers of the API alone, so only `detail` has it."""
        fault: Fault = {"message": message}
        if field is not None:
            fault["field"] = field
        if row is not None:
            fault["row"] = row
        if column is not None:
            fault["column"] = column
        if line is not None:
            fault["line"] = line
        return cls(status, f"{message} {advice}" if advice else message, [fault], code, facts)

    @classmethod
    def from_invalid_input(cls, error: InvalidInput) -> "ApiError":
        return cls.at(422, str(error), field=error.field, row=error.row, column=error.column)

    @classmethod
    def from_document(cls, document: ProblemDetails) -> "ApiError":
        """Read an error that a job stored. Releases before 0.4.0 stored no code and no facts."""
        code = document.get("code")
        return cls(document["status"], document["detail"], document["errors"], code, document.get("facts"))

    def document(self) -> ProblemDetails:
        return {
            "type": "about:blank",
            "title": title_of(self.status),
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            "errors": self.errors,
            "facts": self.facts,
        }


def unless_missing(find: Callable[[str], Found], key: str) -> Found | None:
    """Return what `find` gives for the key, or None in place of its 404."""
    try:
        return find(key)
    except ApiError as error:
        if error.status != 404:
            raise
        return None
