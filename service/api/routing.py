"""Routes. Each leads to a command, whose signature says what it takes and answers. OpenAPI reads the same."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from flask import Blueprint

from models.algorithms import ALGORITHMS
from service.api.context import caller, current_service
from service.api.payload import envelope_of, read_body, read_query, refuse_options
from service.api.replies import json_reply
from service.api.waiting import job_reply
from service.errors import ApiError
from service.jobs.client import Job
from service.operations.access import Command
from service.operations.jobs import Queued
from service.operations.shapes import schema_of
from service.operations.shapes.common import DATASET_ID, NAME_RULE, REF_HELP
from service.operations.shapes.fields import Schema
from service.plots.kinds import KINDS
from service.store.registry.names import NAME, REF

View = TypeVar("View", bound=Callable[..., Any])
Content = Any  # the type of a JSON answer; or types and JSON schemas by media type; or None

TEXT = {"type": "string"}
BINARY = {"type": "string", "format": "binary"}

# What each {name} in a path must match, and what it means.
PATH_PARTS = {
    "ref": (REF, REF_HELP),
    "name": (
        f"{NAME}(~[0-9]{{1,9}})?",
        "A model's name. The log of a deleted model is named like `churn~3`.",
    ),
    "alias": (NAME, "An alias, such as `production`."),
    "version": ("[1-9][0-9]{0,8}", "A version's number."),
    "classifier": (f"({'|'.join(ALGORITHMS)})", f"One of {', '.join(ALGORITHMS)}."),
    "dataset_id": (DATASET_ID, "A stored table's `id`."),
    "kind": (f"({'|'.join(KINDS)})", f"One of {', '.join(KINDS)}."),
    "job_id": ("[0-9A-Za-z_-]{1,80}", "A job's `id`."),
}


def needs(scope: str | None) -> Callable[[View], View]:
    """Mark the scope that a view needs; None opens it to all. An unmarked view needs admin."""

    def mark(view: View) -> View:
        view.scope = scope  # type: ignore[attr-defined]
        return view

    return mark


@dataclass(frozen=True)
class Operation:
    """A route as it was declared."""

    method: str
    path: str  # with {name} for each variable part
    id: str
    description: str
    scope: str | None
    answers: Mapping[int, Content]
    request: Schema | None  # checked before the view runs
    raw_body: Mapping[str, Any] | None  # by media type, what a view takes that reads its body itself
    takes_envelope: bool

    @property
    def body(self) -> Schema | None:
        return None if self.query else self.request

    @property
    def query(self) -> Schema | None:
        return self.request if self.method in ("GET", "DELETE") else None

    @property
    def is_job(self) -> bool:
        return 202 in self.answers

    @property
    def takes_no_options(self) -> bool:
        """Whether any option is refused. Probes and other products' protocols ignore unknown ones."""
        return self.path.startswith("/v1/") and not (self.request or self.raw_body)

    @property
    def path_parts(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)


class Resource(Blueprint):
    """A blueprint that keeps the declarations of its routes."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name)
        self.operations: list[Operation] = []

    def expose(
        self,
        route: str,
        command: Command[..., Any],
        *,
        status: int = 200,
        request: Schema | None = None,
        id: str | None = None,
        **fixed: Any,
    ) -> None:
        """Declare a route that runs a command, with any `fixed` arguments, and answers with its result."""

        def view(**arguments: Any) -> Any:
            result = command(current_service(), caller(), **arguments, **fixed)
            if isinstance(result, Queued):
                return job_reply(result, status)
            return ("", 204) if result is None else json_reply(result, status)

        answers = _answers_of(command, status)
        self.operation(route, command, answers=answers, request=request, id=id or command.function.__name__)(
            view
        )

    def operation(
        self,
        route: str,
        command: Command[..., Any] | None,
        *,
        answers: Mapping[int, Content],
        request: Schema | None = None,
        raw_body: Mapping[str, Any] | None = None,
        id: str | None = None,
    ) -> Callable[[View], View]:
        """Declare a route whose view has HTTP of its own to translate. With no command, it needs no key.

        The view gets the path's parts, and the `request` and the `envelope` if its command takes them.
        """
        method, path = route.split()
        hints = get_type_hints(command.function) if command else {}

        def register(view: View) -> View:
            declared = Operation(
                method=method,
                path=path,
                id=id or view.__name__,
                description=view.__doc__ or (command and command.function.__doc__) or "",
                scope=command.scope if command else None,
                answers=answers,
                request=request or (schema_of(hints["request"]) if "request" in hints else None),
                raw_body=raw_body,
                takes_envelope="envelope" in hints,
            )
            self.operations.append(declared)
            rule = path.replace("{", "<").replace("}", ">")
            self.add_url_rule(
                rule, declared.id, needs(declared.scope)(_checked(declared, view)), methods=[method]
            )
            return view

        return register


def _answers_of(command: Command[..., Any], status: int) -> dict[int, Content]:
    result = get_type_hints(command.function)["return"]
    if get_origin(result) is Queued:
        return {status: get_args(result)[0], 202: Job}
    return {204: None} if result is NoneType else {status: result}


def check_path_part(part: str, text: str, status: int = 404) -> None:
    pattern, meaning = PATH_PARTS[part]
    if not re.fullmatch(pattern, text):
        rule = f" {NAME_RULE}" if part in ("name", "alias") else ""
        raise ApiError.at(
            status, f"{text!r:.80} cannot be the {part} in this path. {meaning}{rule}", field=part
        )


def _checked(declared: Operation, view: Callable[..., Any]) -> Callable[..., Any]:
    def checked_view(**arguments: Any) -> Any:
        for part, text in arguments.items():
            # A PUT names what it makes, so a bad name there is invalid; elsewhere it names nothing.
            check_path_part(part, text, 422 if declared.method == "PUT" and part == "alias" else 404)
        file = None
        if declared.takes_no_options:
            refuse_options()
        elif declared.query:
            arguments["request"] = read_query(declared.query)
        elif declared.body:
            arguments["request"], file = read_body(declared.body)
        if declared.takes_envelope:
            arguments["envelope"] = envelope_of(file)
        answer = view(**arguments)
        return json_reply(answer) if isinstance(answer, dict) else answer

    return checked_view
