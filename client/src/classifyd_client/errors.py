"""What a call can raise."""

import re
from collections.abc import Sequence
from typing import Any


class ClassifydError(Exception):
    """The base of all this package's errors."""


class Unreachable(ClassifydError):
    """No answer came, even after the retries."""


class JobCancelled(ClassifydError):
    """Someone cancelled the job that the call was waiting for."""


class Refused(ClassifydError):
    """The service refused the request, or its job failed.

    `code` says what kind of refusal it is, and `facts` what a program needs in order to act on that.
    `errors` lists every fault. `field`, `row` (from 0), `column` and `line` place the first, or are None.
    """

    def __init__(
        self,
        status: int,
        detail: str,
        errors: Sequence[dict[str, Any]] = (),
        request_id: str | None = None,
        code: str | None = None,
        facts: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(status, detail, errors, request_id, code, facts)  # all, so that it can be pickled
        self.status = status
        self.detail = detail
        self.errors = list(errors)
        self.request_id = request_id
        self.code = code
        self.facts = facts or {}
        first = errors[0] if errors else {}
        self.field: str | None = first.get("field")
        self.row: int | None = first.get("row")
        self.column: str | None = first.get("column")
        self.line: int | None = first.get("line")

    @classmethod
    def of(cls, problem: dict[str, Any], request_id: str | None = None) -> "Refused":
        """Read one of the service's problem documents."""
        fault = (problem["status"], problem["detail"], problem["errors"])
        return cls(*fault, request_id, problem.get("code"), problem.get("facts"))

    def __str__(self) -> str:
        return f"{self.status}: {self.detail}"

    def shifted(self, rows: int) -> "Refused":
        """Return a batch's refusal with its rows numbered as in the whole table, where `rows` precede it."""

        def renumbered(text: str) -> str:
            return re.sub(r"^Row (\d+)", lambda found: f"Row {int(found[1]) + rows}", text)

        errors = [
            {**fault, "row": fault["row"] + rows, "message": renumbered(fault["message"])}
            if "row" in fault
            else fault
            for fault in self.errors
        ]
        return Refused(self.status, renumbered(self.detail), errors, self.request_id, self.code, self.facts)
