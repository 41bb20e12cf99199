"""The classifiers: each one's train, predict and cross-validate routes, and those that span them."""

from typing import Any

from models.algorithms import ALGORITHMS
from service.api.context import current_service
from service.api.payload import Payload
from service.api.replies import Reply, json_reply
from service.api.routes.jobs import run_job
from service.api.routes.models import PREDICTION, answer_prediction
from service.api.routing import Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.learning import Classifier, Comparison, Gram, Validation, Version
from service.api.schemas.learning import CompareRequest, GramRequest, TrainBestRequest, classifier_requests
from service.api.schemas.tables import ClassifierPredictRequest
from service.errors import ApiError
from service.operations import catalogue
from service.operations.learning import gram
from service.operations.workload import bounded_work

resource = Resource("classifiers", __name__)


@resource.operation("GET /v1/classifiers", scope="predict", answers={200: page_of(Classifier)})
def list_classifiers() -> dict[str, Any]:
    """List the classifiers and their parameters."""
    return {"items": [catalogue.describe(name) for name in ALGORITHMS], "next": None}


@resource.operation("GET /v1/classifiers/{classifier}", scope="predict", answers={200: Classifier})
def get_classifier(classifier: str) -> dict[str, Any]:
    """One classifier and its parameters."""
    return catalogue.describe(classifier)


def _add_routes(classifier: str) -> None:
    train_request, cross_validate_request = classifier_requests(classifier)

    def operation(verb: str, **declaration: Any) -> Any:
        id = f"{verb}_{classifier}".replace("-", "_")
        return resource.operation(f"POST /v1/classifiers/{classifier}/{verb}", id=id, **declaration)

    @operation("train", scope="train", body=train_request, answers={201: Version}, is_job=True)
    def train(payload: Payload) -> Reply:
        """Fit, validate and store a new version."""
        return run_job("train", payload, classifier=classifier)

    @operation("predict", scope="predict", body=ClassifierPredictRequest, answers={200: PREDICTION})
    def predict(payload: Payload) -> Any:
        """Predict with one of this classifier's models."""
        model = current_service().cache.get(payload.options["model"])
        if (actual := model.fitted.classifier) != classifier:
            message = f"{model.id} is a {actual} model, not {classifier}; use /v1/models/{model.id}/predict."
            raise ApiError.at(422, message, field="model")
        return answer_prediction(model, payload, payload.options["model"])

    @operation(
        "cross-validate", scope="train", body=cross_validate_request, answers={200: Validation}, is_job=True
    )
    def cross_validate(payload: Payload) -> Reply:
        """Score parameters or a grid, and store no model."""
        return run_job("cross-validate", payload, classifier=classifier)


for _classifier in ALGORITHMS:
    _add_routes(_classifier)


@resource.operation(
    "POST /v1/train", scope="train", body=TrainBestRequest, answers={201: Version}, is_job=True
)
def train_best(payload: Payload) -> Reply:
    """Store the best model for a table: calibrated, validated, and a blend where that is better."""
    return run_job("train-best", payload)


@resource.operation(
    "POST /v1/compare", scope="train", body=CompareRequest, answers={200: Comparison}, is_job=True
)
def compare(payload: Payload) -> Reply:
    """Tune classifiers on the same folds, and rank them."""
    return run_job("compare", payload)


@resource.operation("POST /v1/kernels/gram", scope="train", body=GramRequest, answers={200: Gram})
def check_gram_matrix(payload: Payload) -> Reply:
    """Is a kernel's Gram matrix, or a given matrix, symmetric and positive semidefinite?"""
    options = payload.options
    source = None if "matrix" in options else payload.table()
    if source is None and (payload.file or len(options) > 1):
        raise ApiError.at(422, "Send `matrix` alone, or a table and a kernel.", field="matrix")
    with bounded_work(gram.MAX_ROWS, source):  # each row's answer has a value for every other row
        if source is None:
            return json_reply(gram.of_matrix(options["matrix"]))
        return json_reply(gram.of_table(source, options, current_service().limits))
