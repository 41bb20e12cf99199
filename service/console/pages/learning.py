"""The two forms that learn from a stored table: compare all classifiers, or train one.

A GET shows the form with the query's choices and their curl command; a POST starts the job.
"""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from models.algorithms import ALGORITHMS
from models.errors import InvalidInput
from models.selection import METRICS
from service.api.context import current_service
from service.api.payload import Payload, load
from service.api.replies import as_api_error
from service.api.routes.jobs import start_job
from service.api.routing import needs
from service.api.schemas.fields import Schema
from service.api.schemas.learning import CompareRequest
from service.console.commands import curl
from service.console.forms import Fields, carried, learning_options, model_name, submitted, train_route
from service.console.pages.jobs import follow
from service.errors import ApiError

pages = Blueprint("learning", __name__)

_MOST_CLASSES_GUESSED = 30


@pages.route("/console/datasets/<dataset_id>", methods=["GET", "POST"])
@needs("train")
def compare(dataset_id: str) -> ResponseReturnValue:
    dataset = current_service().store.datasets.get(dataset_id)
    return _form("tables/dataset.html", CompareRequest(), "/v1/compare", dataset, submitted(), "compare")


@pages.route("/console/datasets/<dataset_id>/train", methods=["GET", "POST"])
@needs("train")
def train(dataset_id: str) -> ResponseReturnValue:
    dataset, fields = current_service().store.datasets.get(dataset_id), submitted()
    classifier = fields.setdefault("classifier", "logistic")
    if classifier not in ALGORITHMS:
        raise ApiError.at(404, f"The classifiers are {', '.join(ALGORITHMS)}.", field="classifier")
    fields.setdefault("name", model_name(dataset))
    return _form("tables/train.html", *train_route(classifier), dataset, fields, "train", classifier=classifier)


def _form(
    template: str, schema: Schema, path: str, dataset: dict[str, Any], fields: Fields, kind: str, **fixed: str
) -> ResponseReturnValue:
    fields.setdefault("target", str(_likely_target(dataset["columns"])))
    command = error = None
    try:
        options = learning_options(schema, dataset, fields)
        command = curl(path, options)
        if request.method == "POST":
            job_id = start_job(kind, Payload(load(schema, options), None), **fixed)
            return follow(job_id, [("dataset", dataset["id"]), *fields.items(multi=True)])
    except (ApiError, InvalidInput) as raised:
        error = as_api_error(raised)
    page = render_template(
        template,
        dataset=dataset,
        fields=fields,
        carried=carried(fields),
        command=command,
        error=error and error.document(),
        algorithms=ALGORITHMS,
        metrics=METRICS,
    )
    return page, error.status if error else 200


def _likely_target(columns: list[dict[str, Any]]) -> int:
    """The last or else the first column, if it has few values; or the last of any such."""
    last = len(columns) - 1
    positions = (last, 0, *range(last, 0, -1))
    return next((at for at in positions if 1 < columns[at]["distinct"] <= _MOST_CLASSES_GUESSED), last)
