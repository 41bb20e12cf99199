"""One decorator declares a route: its scope, what it takes and what it answers. OpenAPI reads the same."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import marshmallow
from flask import Blueprint

from models.algorithms import ALGORITHMS
from service.api.payload import read_payload, read_query, refuse_options
from service.api.replies import json_reply
from service.api.schemas.answers.registry import Job
from service.api.schemas.tables import DATASET_ID, NAME_RULE, REF, REF_HELP
from service.errors import ApiError
from service.operations.shapes.fields import Schema
from service.plots.kinds import KINDS
from service.store.registry.names import NAME

View = TypeVar("View", bound=Callable[..., Any])
Content = type[marshmallow.Schema] | Mapping[str, Any] | None  # JSON; or schemas by media type; or nothing

TEXT = {"type": "string"}
BINARY = {"type": "string", "format": "binary"}

# What each {name} in a path must match, and what it means.
PATH_PARTS = {
    "ref": (REF, REF_HELP),
    "name": (NAME, "A model's name."),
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
    body: Schema | None  # checked before the view runs, as is the query
    query: Schema | None
    raw_body: Mapping[str, Any] | None  # by media type, what a view takes that reads its body itself
    is_job: bool

    @property
    def takes_no_options(self) -> bool:
        """Whether any option is refused. Probes and other products' protocols ignore unknown ones."""
        return self.path.startswith("/v1/") and not (self.body or self.query or self.raw_body)

    @property
    def path_parts(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)


class Resource(Blueprint):
    """A blueprint that keeps the declarations of its routes."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name)
        self.operations: list[Operation] = []

    def operation(
        self,
        route: str,
        *,
        scope: str | None,
        answers: Mapping[int, Content],
        body: type[Schema] | None = None,
        query: type[Schema] | None = None,
        raw_body: Mapping[str, Any] | None = None,
        is_job: bool = False,
        id: str | None = None,
    ) -> Callable[[View], View]:
        """Declare a route. The view gets the path's parts and `payload` or `query`."""

        def register(view: View) -> View:
            method, path = route.split()
            declared = Operation(
                method,
                path,
                id or view.__name__,
                view.__doc__ or "",
                scope,
                {**answers, 202: Job} if is_job else answers,
                body() if body else None,
                query() if query else None,
                raw_body,
                is_job,
            )
            self.operations.append(declared)
            rule = path.replace("{", "<").replace("}", ">")
            self.add_url_rule(rule, declared.id, needs(scope)(_checked(declared, view)), methods=[method])
            return view

        return register


def check_path_part(part: str, text: str, status: int = 404) -> None:
    pattern, meaning = PATH_PARTS[part]
    if not re.fullmatch(pattern, text):
        rule = f" {NAME_RULE}" if pattern == NAME else ""
        raise ApiError.at(
            status, f"{text!r:.80} cannot be the {part} in this path. {meaning}{rule}", field=part
        )


def _checked(declared: Operation, view: Callable[..., Any]) -> Callable[..., Any]:
    def checked_view(**arguments: Any) -> Any:
        for part, text in arguments.items():
            # A PUT names what it makes, so a bad name there is invalid; elsewhere it names nothing.
            check_path_part(part, text, 422 if declared.method == "PUT" and part == "alias" else 404)
        if declared.takes_no_options:
            refuse_options()
        if declared.body:
            arguments["payload"] = read_payload(declared.body)
        if declared.query:
            arguments["query"] = read_query(declared.query)
        answer = view(**arguments)
        return json_reply(answer) if isinstance(answer, dict) else answer

    return checked_view
