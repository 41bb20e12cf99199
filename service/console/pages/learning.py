"""The two forms that learn from a stored table: find the best model or compare, and train one classifier.

A GET shows the form with the choices in its query. Its blanks are filled from the job that `job` names there,
or from the version that `like` names.
"""

from functools import partial
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from models.algorithms import ALGORITHMS
from service.api.context import current_service
from service.api.payload import Payload, load
from service.api.routes.jobs import run_job
from service.api.routing import needs
from service.api.schemas.fields import Schema
from service.api.schemas.learning import CompareRequest, TrainBestRequest, classifier_requests
from service.console import choices, suggestions
from service.console.actions import start_job
from service.console.commands import curl
from service.console.forms import Form
from service.console.wording import options_named
from service.errors import ApiError
from service.operations.learning.publishing import repeat_of
from service.store.database.pages import Record

pages = Blueprint("learning", __name__, url_prefix="/console/datasets/<dataset_id>")

_FIRST_CHOICES = ("logistic", "boosting")  # the form opens with the first of these that can do the task


@pages.route("", methods=["GET", "POST"])
@needs("train")
def table(dataset_id: str) -> ResponseReturnValue:
    dataset = current_service().store.datasets.get(dataset_id)
    form = _filled_in(Form("learn"), dataset)
    if form.is_sent:
        is_comparison = "compare" in form.fields
        kind, schema = ("compare", CompareRequest()) if is_comparison else ("train-best", TrainBestRequest())
        if started := _start(form, dataset, schema, kind):
            return started
    return table_page(form, dataset)


def table_page(form: Form, dataset: Record) -> ResponseReturnValue:
    """Render a table's page. `form` is the one that was sent: to learn, or to read the file again."""
    learning = form if form.name == "learn" else _filled_in(form.named("learn"), dataset)
    asked = {option for warning in dataset["warnings"] for option in options_named(warning["message"])}
    return form.page(
        "tables/dataset.html",
        learning=learning,
        asked=asked,
        command=command_of(learning, dataset, TrainBestRequest(), "/v1/train"),
        compare_command=command_of(learning, dataset, CompareRequest(), "/v1/compare"),
        **form_context(learning, dataset),
    )


@pages.route("/train", methods=["GET", "POST"])
@needs("train")
def train(dataset_id: str) -> ResponseReturnValue:
    dataset = current_service().store.datasets.get(dataset_id)
    form = _filled_in(Form("learn"), dataset)
    is_regression = form.fields.get("task") == "regression"
    able = [name for name, algorithm in ALGORITHMS.items() if algorithm.regression or not is_regression]
    form.fields.setdefault("classifier", next(name for name in (*_FIRST_CHOICES, *able) if name in able))
    if "switch" in form.fields:
        choices.switch_classifier(form.fields, form.fields["switch"])
    if (classifier := form.fields["classifier"]) not in ALGORITHMS:
        raise ApiError.at(404, f"The classifiers are {', '.join(ALGORITHMS)}.", field="classifier")
    schema, path = train_route(classifier)
    if form.is_sent and (started := _start(form, dataset, schema, "train", classifier=classifier)):
        return started
    command = command_of(form, dataset, schema, path)
    return form.page(
        "tables/train.html",
        algorithm=ALGORITHMS[classifier],
        able=able,
        command=command,
        **form_context(form, dataset),
    )


def form_context(form: Form, dataset: Record) -> dict[str, object]:
    """Return what every form that learns from the table shows beside its fields."""
    return {
        "dataset": dataset,
        "coming": suggestions.next_version(form, dataset),
        "task_doubt": suggestions.task_doubt(form, dataset),
    }


def train_route(classifier: str) -> tuple[Schema, str]:
    """Return the schema and the path of the API's route that trains this classifier."""
    return classifier_requests(classifier)[0](), f"/v1/classifiers/{classifier}/train"


def _filled_in(form: Form, dataset: Record) -> Form:
    """Fill the form's blanks from the job or version that it names, and then with a likely target and name.

    If that job failed, the form shows why.
    """
    service = current_service()
    if "like" in form.fields:
        _, recipe = repeat_of(service.store.models.record(form.fields["like"]))
        form.fill_blanks(choices.fields_of_recipe(recipe, dataset))
    if "job" in form.fields:
        job = service.jobs.get(form.fields["job"])
        form.fill_blanks(choices.fields_of(job["request"], dataset))
        if job["status"] == "failed":
            with form.catching(partial(choices.field_of, form)):
                raise ApiError.from_document(job["error"])
    if request.method == "GET" and (position := suggestions.likely_target(dataset)) is not None:
        form.fields.setdefault("target", str(position))
    target = suggestions.chosen_target(form, dataset)
    form.fields.setdefault("name", suggestions.suggested_name(dataset, target["name"] if target else None))
    return form


def _start(
    form: Form, dataset: Record, schema: Schema, kind: str, **fixed: Any
) -> ResponseReturnValue | None:
    """Start the form's job and lead to its page. Return None if the form is refused."""
    with form.catching(partial(choices.field_of, form)):
        options = load(schema, choices.learning_options(schema, dataset, form))
        suggestions.refuse_doubts(form, dataset, stores_version=kind != "compare")
        # A comparison takes no name, so its page is told the one for training the winner.
        onward = form.texts(["name"]) if kind == "compare" else {}
        return start_job(form, partial(run_job, kind, **fixed), Payload(options, None), **onward)
    return None


def command_of(form: Form, dataset: Record, schema: Schema, path: str) -> str | None:
    """Return the form's curl command, or None while its options cannot be read."""
    try:
        return curl(path, choices.learning_options(schema, dataset, form))
    except ApiError:
        return None
