"""Stored versions: their records, and what they can answer."""

from flask import Response

from service.api.context import caller, current_service, wants_csv
from service.api.replies import content_response, model_headers
from service.api.routing import BINARY, TEXT, Resource
from service.operations.envelope import Envelope
from service.operations.registry import versions
from service.operations.serving import commands as serving
from service.operations.serving.csv_answer import write_csv
from service.operations.serving.json_answer import write_json
from service.operations.serving.predict import Scoring
from service.operations.shapes.common import AnyTable

resource = Resource("models", __name__)

PREDICTION = {"application/json": serving.Prediction, "text/csv": TEXT}
_REF = "/v1/models/{ref}"

resource.expose("GET /v1/models", versions.list_models)
resource.expose("GET /v1/models/{name}/versions", versions.list_versions)
resource.expose(f"GET {_REF}", versions.get_model)
resource.expose(f"DELETE {_REF}", versions.delete_model)


@resource.operation(f"POST {_REF}/predict", serving.predict, answers={200: PREDICTION}, id="predict")
def prediction_response(
    ref: str, request: serving.PredictRequest, envelope: Envelope, classifier: str | None = None
) -> Response:
    """Predict for each row.

    With `Accept: text/csv` the answer is CSV, in the rows' order.
    """
    write = _csv_response if wants_csv() else _json_response
    return serving.predict(current_service(), caller(), ref, request, envelope, write, classifier)


def _json_response(scoring: Scoring) -> Response:
    return content_response(write_json(scoring))


def _csv_response(scoring: Scoring) -> Response:
    file = write_csv(scoring)
    return content_response(file, "text/csv", model_headers(scoring.model.id, scoring.warnings))


resource.expose(f"POST {_REF}/evaluate", serving.evaluate)


@resource.operation(f"POST {_REF}/transform", serving.transform, answers={200: serving.Coordinates})
def transform(ref: str, request: AnyTable, envelope: Envelope) -> Response:
    return content_response(serving.transform(current_service(), caller(), ref, request, envelope))


resource.expose(f"GET {_REF}/inspect", serving.inspect)


@resource.operation(
    f"GET {_REF}/export.onnx", serving.export_onnx, answers={200: {"application/octet-stream": BINARY}}
)
def export_onnx(ref: str) -> Response:
    model, graph = serving.export_onnx(current_service(), caller(), ref)
    download = ("Content-Disposition", f'attachment; filename="{model.name}-{model.record["version"]}.onnx"')
    return content_response(graph, "application/octet-stream", [*model_headers(model.id, []), download])
