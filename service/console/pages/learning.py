"""The two forms that learn from a stored table: find the best model or compare, and train one classifier.

A GET shows the form with the choices in its query. Its blanks are filled from the job that `job` names there,
or from the version that `like` names.
"""

from functools import partial
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue

from models.algorithms import ALGORITHMS
from service.console import choices, suggestions
from service.console.actions import form_route, start_job
from service.console.calls import call
from service.console.display.curl import curl
from service.console.display.wording import options_named
from service.console.forms import Form
from service.errors import ApiError
from service.operations.jobs import get_job
from service.operations.learning import commands
from service.operations.learning.options import (
    CompareRequest,
    TrainBestRequest,
    TrainRequest,
    classifier_schema,
)
from service.operations.learning.publishing import repeat_of
from service.operations.overviews import get_reading
from service.operations.registry.datasets import get_dataset
from service.operations.registry.versions import get_model
from service.operations.shapes import load, schema_of
from service.operations.shapes.fields import Schema
from service.store.registry.datasets import Dataset

pages = Blueprint("learning", __name__, url_prefix="/console/datasets/<dataset_id>")

_FIRST_CHOICES = ("logistic", "boosting")  # the form opens with the first of these that can do the task


@form_route(pages, "", "train")
def table(dataset_id: str) -> ResponseReturnValue:
    dataset = call(get_dataset, dataset_id)
    form = _filled_in(Form("learn"), dataset)
    if form.is_sent:
        with form.catching(partial(choices.field_of, form)):
            if "compare" not in form.fields:
                search = _request(form, dataset, schema_of(TrainBestRequest))
                return start_job(form, commands.train_best, search)
            # A comparison takes no name, so its page is told the one for training the winner.
            comparison = _request(form, dataset, schema_of(CompareRequest))
            return start_job(form, commands.compare, comparison, name=form.fields["name"].strip())
    return table_page(form, dataset)


def table_page(form: Form, dataset: Dataset) -> ResponseReturnValue:
    """Render a table's page. `form` is the one that was sent: to learn, or to read the file again."""
    learning = form if form.name == "learn" else _filled_in(form.named("learn"), dataset)
    asked = {option for warning in dataset["warnings"] for option in options_named(warning["message"])}
    return form.page(
        "tables/dataset.html",
        learning=learning,
        asked=asked,
        reading={**dataset["layout"], **call(get_reading, dataset["id"])},
        command=command_of(learning, dataset, schema_of(TrainBestRequest), "/v1/train"),
        compare_command=command_of(learning, dataset, schema_of(CompareRequest), "/v1/compare"),
        **form_context(learning, dataset),
    )


@form_route(pages, "/train", "train")
def train(dataset_id: str) -> ResponseReturnValue:
    dataset = call(get_dataset, dataset_id)
    form = _filled_in(Form("learn"), dataset)
    is_regression = form.fields.get("task") == "regression"
    able = [name for name, algorithm in ALGORITHMS.items() if algorithm.regression or not is_regression]
    form.fields.setdefault("classifier", next(name for name in (*_FIRST_CHOICES, *able) if name in able))
    if "switch" in form.fields:
        choices.switch_classifier(form.fields, form.fields["switch"])
    if (classifier := form.fields["classifier"]) not in ALGORITHMS:
        raise ApiError.at(404, f"The classifiers are {', '.join(ALGORITHMS)}.", field="classifier")
    schema, path = train_route(classifier)
    if form.is_sent:
        with form.catching(partial(choices.field_of, form)):
            return start_job(form, commands.train, classifier, _request(form, dataset, schema))
    command = command_of(form, dataset, schema, path)
    return form.page(
        "tables/train.html",
        algorithm=ALGORITHMS[classifier],
        able=able,
        command=command,
        **form_context(form, dataset),
    )


def form_context(form: Form, dataset: Dataset) -> dict[str, object]:
    """Return what every form that learns from the table shows beside its fields."""
    return {
        "dataset": dataset,
        "coming": suggestions.next_version(form, dataset),
        "task_doubt": suggestions.task_doubt(form, dataset),
    }


def train_route(classifier: str) -> tuple[Schema, str]:
    """Return the schema and the path of the API's route that trains this classifier."""
    return classifier_schema(TrainRequest, classifier), f"/v1/classifiers/{classifier}/train"


def _filled_in(form: Form, dataset: Dataset) -> Form:
    """Fill the form's blanks from the job or version that it names, and then with a likely target and name.

    If that job failed, the form shows why.
    """
    if "like" in form.fields:
        version = call(get_model, form.fields["like"])
        if version["dataset"] != dataset["id"]:
            raise ApiError.at(404, f"{version['id']} was not trained on this table.")
        _, recipe = repeat_of(version)
        form.fill_blanks(choices.fields_of_recipe(recipe, dataset))
    if "job" in form.fields:
        job = call(get_job, form.fields["job"])
        form.fill_blanks(choices.fields_of(job["request"], dataset))
        if job["status"] == "failed" and job["error"]:
            with form.catching(partial(choices.field_of, form)):
                raise ApiError.from_document(job["error"])
    if not form.is_posted and (position := suggestions.likely_target(dataset)) is not None:
        form.fields.setdefault("target", str(position))
    target = suggestions.chosen_target(form, dataset)
    form.fields.setdefault("name", suggestions.suggested_name(dataset, target["name"] if target else None))
    return form


def _request(form: Form, dataset: Dataset, schema: Schema) -> Any:
    """Return the form as the request that the schema describes, unless it is wrong or raises a question."""
    request = load(schema, choices.learning_options(schema, dataset, form))
    suggestions.refuse_doubts(form, dataset, stores_version="name" in schema.fields)
    return request


def command_of(form: Form, dataset: Dataset, schema: Schema, path: str) -> str | None:
    """Return the form's curl command, or None while its options cannot be read."""
    try:
        return curl(path, choices.learning_options(schema, dataset, form))
    except ApiError:
        return None
