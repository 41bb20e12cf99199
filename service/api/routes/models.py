"""Stored versions: their records, and what they can answer."""

from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from flask import Response, request
from werkzeug.wsgi import FileWrapper

from service.api.asgi.body import IN_MEMORY_BYTES
from service.api.auth import require_scope
from service.api.context import caller, current_service
from service.api.payload import Payload
from service.api.replies import model_headers
from service.api.routing import Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.learning import Evaluation, Version, VersionSummary
from service.api.schemas.answers.serving import Coordinates, Inspection, Prediction
from service.api.schemas.registry import ModelsQuery, VersionsQuery
from service.api.schemas.tables import EvaluateRequest, PredictRequest, TransformRequest
from service.errors import ApiError
from service.operations.serving import predict as operations
from service.operations.serving import predict_file as scoring
from service.operations.serving.served_model import ServedModel
from service.settings import MB

resource = Resource("models", __name__)

PREDICTION = {"application/json": Prediction, "text/csv": {"type": "string"}}
_PAGE = page_of(VersionSummary)


@resource.operation("GET /v1/models", scope="predict", query=ModelsQuery, answers={200: _PAGE})
def list_models(query: dict[str, Any]) -> dict[str, Any]:
    """List models by name, each as its newest version."""
    return current_service().store.models.list_models(**query)


@resource.operation(
    "GET /v1/models/{name}/versions", scope="predict", query=VersionsQuery, answers={200: _PAGE}
)
def list_versions(name: str, query: dict[str, Any]) -> dict[str, Any]:
    """List a model's versions."""
    return current_service().store.models.list_versions(name, **query)


@resource.operation("GET /v1/models/{ref}", scope="predict", answers={200: Version})
def get_model(ref: str) -> dict[str, Any]:
    """A version's record."""
    return current_service().store.models.record(ref)


@resource.operation("DELETE /v1/models/{ref}", scope="admin", answers={204: None})
def delete_model(ref: str) -> Any:
    """Delete a version and its files.

    Takes a version's ID only, and refuses while an alias points at it.
    """
    current_service().store.models.delete(ref)
    return "", 204


@resource.operation(
    "POST /v1/models/{ref}/predict", scope="predict", body=PredictRequest, answers={200: PREDICTION}
)
def predict(ref: str, payload: Payload) -> Any:
    """Predict for each row.

    With `Accept: text/csv` the answer is CSV, in the rows' order.
    """
    return answer_prediction(current_service().cache.get(ref), payload)


def answer_prediction(model: ServedModel, payload: Payload) -> dict[str, Any] | Response:
    service, options, source = current_service(), payload.options, payload.table()
    include, threshold = tuple(options.get("include", ())), options.get("threshold")
    if model.fitted.reveals_rows(include):
        require_scope(caller(), "train", "Seeing training rows")
    as_csv = request.accept_mimetypes.best_match(["application/json", "text/csv"]) == "text/csv"
    if "keep" in options and not as_csv:
        raise ApiError.at(422, "`keep` applies to CSV answers; send `Accept: text/csv`.", field="keep")
    if source.has_few_rows() and not as_csv:
        return operations.predict(model, *source.frame(model.schema, service.limits), threshold, include)
    # Scored to a file first, so that a bad last row is an error and never a cut-off 200.
    spool = partial(SpooledTemporaryFile, IN_MEMORY_BYTES, dir=service.settings.uploads_dir)
    file, headers = spool(), []  # the response closes it
    scored = scoring.score(model, source.batches(model.schema, service.limits), threshold, include)
    if as_csv:
        headers = model_headers(model.id, scoring.write_csv(model, scored, file, options.get("keep", [])))
    else:
        scoring.write_json(model, scored, file, spool)
    headers.append(("Content-Length", str(file.tell())))
    file.seek(0)
    kind = "text/csv" if as_csv else "application/json"
    return Response(FileWrapper(file, MB // 4), headers=headers, mimetype=kind)


@resource.operation(
    "POST /v1/models/{ref}/evaluate", scope="predict", body=EvaluateRequest, answers={200: Evaluation}
)
def evaluate(ref: str, payload: Payload) -> dict[str, Any]:
    """Score a model on labelled rows. `target` defaults to the model's own."""
    service = current_service()
    return operations.evaluate(service.cache.get(ref), payload.table(), payload.options, service.limits)


@resource.operation(
    "POST /v1/models/{ref}/transform",
    scope="predict",
    body=TransformRequest,
    answers={200: Coordinates},
)
def transform(ref: str, payload: Payload) -> dict[str, Any]:
    """Each row's coordinates on the model's LDA axes, or else its principal components."""
    service = current_service()
    model = service.cache.get(ref)
    return operations.transform(model, *payload.table().frame(model.schema, service.limits))


@resource.operation("GET /v1/models/{ref}/inspect", scope="train", answers={200: Inspection})
def inspect(ref: str) -> dict[str, Any]:
    """What was learned: weights, margin, support vectors, rules or axes."""
    model = current_service().cache.get(ref)
    return {"model": model.id, "classifier": model.fitted.classifier, **model.fitted.inspect()}
