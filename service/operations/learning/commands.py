"""The commands that fit models. Each checks what it can without the table, and queues a job."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from models import selection
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import check_decision, resolve_params
from models.pipeline.monotone import check_monotone_recipe
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import check_new_name, command
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.learning.options import (
    CompareRequest,
    CrossValidateRequest,
    RetrainRequest,
    TrainBestRequest,
    TrainingRequest,
    TrainRequest,
    classifier_schema,
)
from service.operations.learning.requests import (
    DEFAULT_BUDGET_SECONDS,
    is_regression,
    plan_of,
    recipes_of,
    skips_validation,
)
from service.operations.monitoring.releases import retraining_request
from service.operations.service import Service
from service.operations.shapes import load, schema_of
from service.settings import Settings
from service.store import Store
from service.store.registry.records import Version

LEARNING_KINDS = ("train", "train-best", "cross-validate", "compare")


@command("train")
def train(
    service: Service, actor: Actor, classifier: str, request: TrainRequest, envelope: Envelope
) -> Queued[Version]:
    """Fit, validate and store a new version."""
    return _start(service, actor, "train", {**request, "classifier": classifier}, envelope)


@command("train")
def cross_validate(
    service: Service, actor: Actor, classifier: str, request: CrossValidateRequest, envelope: Envelope
) -> Queued[selection.ValidationReport]:
    """Score parameters or a grid, and store no model."""
    return _start(service, actor, "cross-validate", {**request, "classifier": classifier}, envelope)


@command("train")
def train_best(
    service: Service, actor: Actor, request: TrainBestRequest, envelope: Envelope
) -> Queued[Version]:
    """Store the best model for a table: calibrated, validated, and a blend where that is better."""
    return _start(service, actor, "train-best", request, envelope)


@command("train")
def compare(
    service: Service, actor: Actor, request: CompareRequest, envelope: Envelope
) -> Queued[selection.Comparison]:
    """Tune classifiers on the same folds, and rank them."""
    # The job's record then has its budget, by which its time left is told.
    return _start(service, actor, "compare", {"time_budget": DEFAULT_BUDGET_SECONDS, **request}, envelope)


@command("train")
def retrain(
    service: Service, actor: Actor, ref: str, request: RetrainRequest, envelope: Envelope
) -> Queued[Version]:
    """Train the name's next version on a new table, by this version's recipe.

    An option that is given overrides the recipe's, and null drops it.
    """
    kind, options = retraining_job(service.store, ref, request)
    return _start(service, actor, kind, options, envelope)


def retraining_job(store: Store, ref: str, request: RetrainRequest) -> tuple[str, TrainingRequest]:
    """Return the kind of job that retrains a version, and its options, checked as its own route would."""
    kind, options = retraining_request(store, ref, request)
    if kind == "train-best":
        return kind, load(schema_of(TrainBestRequest), options)
    classifier = options.pop("classifier")
    return kind, load(classifier_schema(TrainRequest, classifier), options) | {"classifier": classifier}


def _start(
    service: Service, actor: Actor, kind: str, options: Mapping[str, Any], envelope: Envelope
) -> Queued[Any]:
    request = cast(TrainingRequest, options)
    _check_target(request)
    if kind in ("train", "train-best"):
        check_new_name(actor, request.get("name") or request.get("classifier", "best"))
    source = table_of(service, actor, request, envelope)
    _check_recipes(kind, request, service.settings)
    return submit(service, actor, kind, request, envelope, source)


def _check_target(request: TrainingRequest) -> None:
    if ("target" in request) != ("labels" in request):
        return
    message = "Give `target`, the column to predict, or `labels`"
    if "target" in request:
        message += "; not both."
    else:
        message += ". Unless the body is JSON or a multipart form, options go in the query: ?target=COLUMN."
    raise ApiError(422, f"target: {message}", [{"field": "target", "message": message}])


def _check_recipes(kind: str, options: TrainingRequest, settings: Settings) -> None:
    """Refuse what is wrong whatever the data. A compare goes ahead if any of its classifiers can."""
    skips_validation(options)
    plan = plan_of(kind, options, settings)
    regression = is_regression(options)
    selection.check_metric(plan.metric, regression)
    errors = []
    for recipe in recipes_of(options, settings):
        if kind == "train-best" and not regression:  # every candidate is given probabilities
            recipe = replace(recipe, calibrate=True)
        try:
            resolve_params(Recipe(recipe.classifier), settings.max_rows, regression)  # can it do the task?
            check_monotone_recipe(recipe)
            check_decision(recipe, regression)
            return selection.check_request(recipe, plan)
        except InvalidInput as error:
            errors.append(error)
    raise errors[0]
