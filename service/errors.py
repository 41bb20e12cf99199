"""Errors, as RFC 9457 problem documents."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any, TypeVar

from models.errors import InvalidInput

Found = TypeVar("Found")

_RENAMED_IN_PYTHON_3_13 = {413: "Request Entity Too Large", 422: "Unprocessable Entity"}


def title_of(status: int) -> str:
    """Return a status's phrase. It is the same under every Python, as answers and openapi.yaml must be."""
    return _RENAMED_IN_PYTHON_3_13.get(status) or HTTPStatus(status).phrase


class ApiError(Exception):
    """A request that cannot be served. Each of `errors` has a `message` and says where the fault is."""

    def __init__(self, status: int, detail: str, errors: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.errors = list(errors)

    @classmethod
    def at(cls, status: int, message: str, **place: str | int | None) -> "ApiError":
        """Make the error for one fault, placed by any of `field`, `row`, `column` and `line`."""
        known = {key: value for key, value in place.items() if value is not None}
        return cls(status, message, [{**known, "message": message}])

    @classmethod
    def from_invalid_input(cls, error: InvalidInput) -> "ApiError":
        return cls.at(422, str(error), field=error.field, row=error.row, column=error.column)

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "ApiError":
        return cls(document["status"], document["detail"], document["errors"])

    def document(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": title_of(self.status),
            "status": self.status,
            "detail": self.detail,
            "errors": self.errors,
        }


def unless_missing(find: Callable[[str], Found], key: str) -> Found | None:
    """Return what `find` gives for the key, or None in place of its 404."""
    try:
        return find(key)
    except ApiError as error:
        if error.status != 404:
            raise
        return None
