"""Stored versions: their records, and what they can answer."""

from functools import partial

from flask import Response

from service.api.context import caller, current_service, preferred_media_type
from service.api.replies import content_response, model_headers
from service.api.routing import BINARY, TEXT, Resource
from service.operations.envelope import Envelope
from service.operations.registry import versions
from service.operations.serving import commands as serving
from service.operations.serving.json_answer import write_json
from service.operations.serving.predict import Scoring
from service.operations.serving.table_answer import write_csv, write_parquet
from service.operations.shapes.common import AnyTable

resource = Resource("models", __name__)

_PARQUET = "application/vnd.apache.parquet"
_TABLE_WRITERS = {"text/csv": write_csv, _PARQUET: write_parquet}
PREDICTION = {"application/json": serving.Prediction, "text/csv": TEXT, _PARQUET: BINARY}
_REF = "/v1/models/{ref}"

resource.expose("GET /v1/models", versions.list_models)
resource.expose("GET /v1/models/{name}/versions", versions.list_versions)
resource.expose(f"GET {_REF}", versions.get_model)
resource.expose(f"PATCH {_REF}", versions.update_model)
resource.expose(f"DELETE {_REF}", versions.delete_model)


@resource.operation(f"POST {_REF}/predict", serving.predict, answers={200: PREDICTION}, id="predict")
def prediction_response(
    ref: str, request: serving.PredictRequest, envelope: Envelope, classifier: str | None = None
) -> Response:
    """Predict for each row.

    With `Accept: text/csv` or `application/vnd.apache.parquet` the answer is a table, in the rows' order.
    """
    write = partial(_response, preferred_media_type(*_TABLE_WRITERS))
    return serving.predict(current_service(), caller(), ref, request, envelope, write, classifier)


def _response(media_type: str, scoring: Scoring) -> Response:
    if media_type not in _TABLE_WRITERS:
        return content_response(write_json(scoring))
    file = _TABLE_WRITERS[media_type](scoring)
    return content_response(file, media_type, model_headers(scoring.model.id, scoring.warnings))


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
