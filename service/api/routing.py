"""One decorator declares a route: its scope, what it takes and what it answers. OpenAPI reads the same."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import marshmallow
from flask import Blueprint

from models.algorithms import ALGORITHMS
from service.api.payload import read_payload, read_query
from service.api.replies import json_reply
from service.api.schemas.answers import Job
from service.api.schemas.fields import Schema
from service.api.schemas.tables import DATASET_ID, NAME, REF, REF_HELP
from service.errors import Refusal

View = TypeVar("View", bound=Callable[..., Any])
Content = type[marshmallow.Schema] | Mapping[str, Any] | None  # JSON; or schemas by media type; or nothing

# What each {name} in a path must match, and what it means.
PATH_PARTS = {
    "ref": (REF, REF_HELP),
    "name": (NAME, "A model's name."),
    "alias": (NAME, "An alias, such as `production`."),
    "classifier": (f"({'|'.join(ALGORITHMS)})", f"One of {', '.join(ALGORITHMS)}."),
    "dataset_id": (DATASET_ID, "A stored table's `id`."),
    "job_id": ("[0-9A-Za-z_-]{1,80}", "A job's `id`."),
}


def needs(scope: str | None) -> Callable[[View], View]:
    """Marks the scope that a view needs; None opens it to all. An unmarked view needs admin."""

    def mark(view: View) -> View:
        view.scope = scope  # type: ignore[attr-defined]
        return view

    return mark


@dataclass(frozen=True)
class Operation:
    method: str
    path: str  # with {name} for each variable part
    id: str
    description: str
    scope: str | None
    answers: Mapping[int, Content]
    body: Schema | None = None
    query: Schema | None = None
    is_job: bool = False
    # OpenAPI's own keys, for a route that follows another product's protocol.
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @property
    def path_parts(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)


class Resource(Blueprint):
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
        is_job: bool = False,
        id: str | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> Callable[[View], View]:
        """The view gets the path's parts by name, and `payload` or `query`. A dict returned is JSON."""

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
                is_job,
                overrides or {},
            )
            self.operations.append(declared)
            rule = path.replace("{", "<").replace("}", ">")
            self.add_url_rule(rule, declared.id, needs(scope)(_checked(declared, view)), methods=[method])
            return view

        return register


def _checked(declared: Operation, view: Callable[..., Any]) -> Callable[..., Any]:
    def checked_view(**arguments: Any) -> Any:
        for part, text in arguments.items():
            pattern, meaning = PATH_PARTS[part]
            if not re.fullmatch(pattern, text):
                raise Refusal.at(
                    404, f"{text!r:.80} cannot be the {part} in this path. {meaning}", field=part
                )
        if declared.body:
            arguments["payload"] = read_payload(declared.body)
        if declared.query:
            arguments["query"] = read_query(declared.query)
        answer = view(**arguments)
        return json_reply(answer) if isinstance(answer, dict) else answer

    return checked_view
