"""Stored versions: their records, and what they can answer."""

from typing import Any

from flask import Response

from service.api.auth import require_scope
from service.api.context import caller, current_exchange, current_service, wants_csv
from service.api.payload import Payload
from service.api.replies import content_response, model_headers
from service.api.routes.jobs import result_of_job
from service.api.routing import BINARY, TEXT, Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.learning import Evaluation, Version, VersionSummary
from service.api.schemas.answers.serving import Coordinates, Inspection, Prediction
from service.api.schemas.registry import ForceQuery, ModelsQuery, VersionsQuery
from service.api.schemas.tables import EvaluateRequest, PredictRequest, TransformRequest
from service.operations.monitoring.releases import delete_version
from service.operations.serving.batches import read_batches
from service.operations.serving.call import Call
from service.operations.serving.csv_answer import write_csv
from service.operations.serving.evaluate import SMALL_TABLE_BYTES, evaluate_if_small
from service.operations.serving.json_answer import write_json
from service.operations.serving.options import PredictOptions
from service.operations.serving.predict import Scoring, serve
from service.operations.serving.served_model import ServedModel
from service.operations.serving.transform import write_coordinates
from service.operations.workload import bounded_work

resource = Resource("models", __name__)

PREDICTION = {"application/json": Prediction, "text/csv": TEXT}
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


@resource.operation("DELETE /v1/models/{ref}", scope="admin", query=ForceQuery, answers={204: None})
def delete_model(ref: str, query: dict[str, Any]) -> Any:
    """Delete a version and its files.

    Takes a version's ID only, and refuses while an alias points at it. Without `force`, it also refuses if a
    rollback would go to the version, or logged predictions name it.
    """
    delete_version(current_service().store, ref, query["force"])
    return "", 204


@resource.operation(
    "POST /v1/models/{ref}/predict", scope="predict", body=PredictRequest, answers={200: PREDICTION}
)
def predict(ref: str, payload: Payload) -> Any:
    """Predict for each row.

    With `Accept: text/csv` the answer is CSV, in the rows' order.
    """
    return answer_prediction(current_service().cache.get(ref), payload, ref)


def answer_prediction(model: ServedModel, payload: Payload, ref: str) -> Response:
    """Predict for a table. The whole answer is written first, so that an error never cuts a 200 short."""
    source, options = payload.table(), PredictOptions.of(payload.options)
    if model.fitted.reveals_rows(options.include):
        require_scope(caller(), "train", "Seeing training rows")
    with bounded_work(options.values_per_row(model), source):
        call = Call.of(current_service(), model, ref)
        batches = read_batches(call, source, needs_table=bool(options.keep))
        return serve(call, batches, _csv_response if wants_csv() else _json_response, options)


def _json_response(scoring: Scoring) -> Response:
    return content_response(write_json(scoring))


def _csv_response(scoring: Scoring) -> Response:
    file = write_csv(scoring)
    return content_response(file, "text/csv", model_headers(scoring.model.id, scoring.warnings))


@resource.operation(
    "POST /v1/models/{ref}/evaluate", scope="predict", body=EvaluateRequest, answers={200: Evaluation}
)
def evaluate(ref: str, payload: Payload) -> dict[str, Any]:
    """Score a model on labelled rows. `target` defaults to the model's own."""
    service = current_service()
    model, source = service.cache.get(ref), payload.table()
    if current_exchange().body.size <= SMALL_TABLE_BYTES:
        with bounded_work(model.class_count + 1, source):
            if answer := evaluate_if_small(model, source, payload.options, service.limits):
                return answer
    return result_of_job("evaluate", payload, model=model.id)


@resource.operation(
    "POST /v1/models/{ref}/transform", scope="predict", body=TransformRequest, answers={200: Coordinates}
)
def transform(ref: str, payload: Payload) -> Response:
    """Each row's coordinates on the model's LDA axes, or else its principal components."""
    service = current_service()
    model, source = service.cache.get(ref), payload.table()
    with bounded_work(len(model.fitted.features), source):
        return content_response(write_coordinates(Call(service, model, None, [], []), source))


@resource.operation("GET /v1/models/{ref}/inspect", scope="train", answers={200: Inspection})
def inspect(ref: str) -> dict[str, Any]:
    """What was learned: weights, margin, support vectors, rules or axes."""
    model = current_service().cache.get(ref)
    return {"model": model.id, "classifier": model.fitted.classifier, **model.fitted.inspect()}


@resource.operation(
    "GET /v1/models/{ref}/export.onnx", scope="train", answers={200: {"application/octet-stream": BINARY}}
)
def export_onnx(ref: str) -> Response:
    """Download a version as an ONNX graph that takes the table's own columns.

    knn, and a model with a text column, cannot be exported exactly and get a 422.
    """
    from service.operations.serving import export  # only a worker that exports pays for loading `onnx`

    model = current_service().cache.get(ref)
    download = ("Content-Disposition", f'attachment; filename="{model.name}-{model.record["version"]}.onnx"')
    headers = [*model_headers(model.id, []), download]
    return content_response(export.export_onnx(model), "application/octet-stream", headers)
