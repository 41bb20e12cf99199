"""A version as a file that predicts without the service."""

from flask import Response

from service.api.context import current_service
from service.api.replies import content_response, model_headers
from service.api.routing import Resource

resource = Resource("export", __name__)

_MEDIA_TYPE = "application/octet-stream"


@resource.operation(
    "GET /v1/models/{ref}/export.onnx",
    scope="train",
    answers={200: {_MEDIA_TYPE: {"type": "string", "format": "binary"}}},
)
def export_onnx(ref: str) -> Response:
    """Download a version as an ONNX graph that takes the table's own columns.

    knn, and a model with a text column, cannot be exported exactly and get a 422.
    """
    from service.operations.serving import export  # only a worker that exports pays for loading `onnx`

    model = current_service().cache.get(ref)
    download = ("Content-Disposition", f'attachment; filename="{model.name}-{model.record["version"]}.onnx"')
    return content_response(export.export_onnx(model), _MEDIA_TYPE, [*model_headers(model.id, []), download])
