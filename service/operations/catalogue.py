"""The classifiers as callers see them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any, TypedDict, cast

from models.algorithms import ALGORITHMS
from service.actor import Actor
from service.operations.access import command
from service.operations.service import Service
from service.store.database.pages import Page, whole_page


class Parameter(TypedDict):
    name: str
    type: str
    default: Annotated[Any, "null: unset, or worked out from the data as `help` says."]
    help: str
    minimum: float | None
    above: Annotated[float | None, "An exclusive minimum."]
    maximum: float | None
    choices: Annotated[Sequence[str], "All values of a choice; for a number, words allowed in its place."]
    search: Annotated[Sequence[Any], 'The values that `grid: "auto"` tries.']
    requires: Annotated[Mapping[str, Sequence[Any]], "It applies only under these values of others."]
    replaces: Annotated[str | None, "The parameter that this states in another way."]
    allowed: Annotated[str, "The allowed values, in words."]


class Classifier(TypedDict):
    name: str
    summary: str
    tasks: list[str]
    probabilities: Annotated[bool, "Whether it has them without `calibrate`."]
    scale: Annotated[str, "Its default."]
    params: list[Parameter]


@command("predict")
def list_classifiers(service: Service, actor: Actor) -> Page[Classifier]:
    """List the classifiers and their parameters."""
    return whole_page([get_classifier(service, actor, name) for name in ALGORITHMS])


@command("predict")
def get_classifier(service: Service, actor: Actor, classifier: str) -> Classifier:
    """One classifier and its parameters."""
    algorithm = ALGORITHMS[classifier]
    return {
        "name": algorithm.name,
        "summary": algorithm.summary,
        "tasks": ["classification", "regression"] if algorithm.regression else ["classification"],
        "probabilities": algorithm.probabilistic,
        "scale": algorithm.default_scale,
        "params": [
            cast(Parameter, asdict(param) | {"allowed": param.allowed()}) for param in algorithm.params
        ],
    }
