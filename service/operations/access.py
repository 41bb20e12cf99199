"""Who may do what. Every use case is a `Command`, which asks here before it runs.

An actor's scope says what it may do, and its prefix says to which models.
"""

import inspect
from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from service.actor import Actor
from service.errors import ApiError
from service.operations.service import Service
from service.store.registry.names import no_such_model, parse_ref

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
UseCase = Callable[Concatenate[Service, Actor, Arguments], Result]


class Command(Generic[Arguments, Result]):
    """A use case, with the scope that it needs.

    If its first argument after the actor is called `name` or `ref`, that is the model that it is about.
    """

    def __init__(self, function: UseCase[Arguments, Result], scope: str, creates: bool) -> None:
        self.function = function
        self.scope = scope
        self._check_model = check_new_name if creates else check_model
        after_actor = list(inspect.signature(function).parameters)[2:3]
        self._model_argument = next((name for name in after_actor if name in ("name", "ref")), None)

    def __call__(
        self, service: Service, actor: Actor, /, *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        model = self._model_argument and str(arguments[0] if arguments else named[self._model_argument])
        self.admit(actor, model)
        return self.function(service, actor, *arguments, **named)

    def admit(self, actor: Actor, ref: str | None = None) -> None:
        """Refuse an actor who may not run this on that model. It makes no query, for the express lane."""
        require_scope(actor, self.scope)
        if ref is not None:
            self._check_model(actor, ref)


def command(
    scope: str, creates: bool = False
) -> Callable[[UseCase[Arguments, Result]], Command[Arguments, Result]]:
    """Declare a use case. One that `creates` its model refuses a foreign name openly, and not as missing."""
    return lambda function: Command(function, scope, creates)


def require_scope(actor: Actor, scope: str, purpose: str = "This route") -> None:
    if not actor.allows(scope):
        message = f"{purpose} needs a key with the {scope} scope; yours has {actor.scope}."
        raise ApiError.at(403, message, code="needs_scope", facts={"scope": scope})


def sees_model(actor: Actor, ref: str) -> bool:
    return ref.startswith(actor.prefix)


def check_model(actor: Actor, ref: str) -> None:
    """Refuse another team's model in the very words of a missing one, which tell nothing about it."""
    if not sees_model(actor, ref):
        raise no_such_model(parse_ref(ref).name)


def check_new_name(actor: Actor, name: str) -> None:
    if not sees_model(actor, name):
        message = (
            f"Your key can only make models whose `name` starts with {actor.prefix!r}, not {name!r:.80}."
        )
        raise ApiError.at(403, message, field="name", code="needs_prefix", facts={"prefix": actor.prefix})


def require_no_prefix(actor: Actor, purpose: str) -> None:
    """Refuse a team's key something that bears on all teams."""
    if actor.prefix:
        raise ApiError.at(403, f"{purpose} bears on all teams, so it needs a key without a prefix.")
