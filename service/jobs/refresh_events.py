"""The event that says how a refresh ended, however it ended."""

import json

from sqlalchemy import Connection

from service.errors import ProblemDetails
from service.store import events


def record_end(
    connection: Connection, job_id: str, actor: str, name: str, result: str | None, error: str | None
) -> None:
    """Write the event in the transaction that ends the job. `result` and `error` are the job's, as JSON."""
    details: dict[str, events.Detail] = {"job": job_id}
    if result is not None:
        answer = json.loads(result)
        details |= {key: answer[key] for key in ("model", "promoted", "reason")}
        details["warnings"] = [warning["code"] for warning in answer["warnings"]]
        events.record(connection, actor, "refresh.finished", name, details)
    elif error is not None:
        problem: ProblemDetails = json.loads(error)
        details |= {"code": problem["code"], "reason": _without_cells(problem)}
        events.record(connection, actor, "refresh.failed", name, details)


def _without_cells(problem: ProblemDetails) -> str:
    """An event is never erased, so it must not repeat a complaint about a table, which may quote a cell."""
    if problem["code"] != "invalid":
        return problem["detail"]
    subjects = dict.fromkeys(fault.get("column") or fault.get("field") for fault in problem["errors"])
    named = ", ".join(f"`{subject}`" for subject in subjects if subject) or "them"
    return (
        f"The rows could not be learned from by the recipe. The job's error says what is wrong with {named}."
    )
