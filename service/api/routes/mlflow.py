"""MLflow's scoring route."""

from flask import Response, request

from service.api.context import current_exchange, current_service
from service.api.payload import load
from service.api.protocols.documents import read_document
from service.api.protocols.mlflow import rows_of, write_invocation
from service.api.replies import content_response
from service.api.routing import Resource
from service.api.schemas.protocols import Invocation, InvocationAnswer
from service.api.workload import bounded_work
from service.operations.serving.batches import read_batches
from service.operations.serving.call import Call
from service.operations.serving.options import LABELS_ONLY
from service.operations.serving.predict import serve
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.tables import Reading

resource = Resource("mlflow", __name__)

_REQUEST = Invocation()
_CONTENT = {"application/json": {"schema": Invocation}, "text/csv": {"schema": {"type": "string"}}}


@resource.operation(
    "POST /v1/models/{ref}/invocations",
    scope="predict",
    answers={200: InvocationAnswer},
    overrides={"requestBody": {"required": True, "content": _CONTENT}},
)
def invoke_model(ref: str) -> Response:
    """Predict, with the payloads of MLflow's scoring server.

    The header `X-Model` names the version that answered, and `X-Warnings` any warning's code.
    """
    service, body = current_service(), current_exchange().body
    model = service.cache.get(ref)
    file = TableSource(Reading(), file=body.content()) if request.mimetype == "text/csv" else None
    with bounded_work(source=file):
        call = Call.of(service, model, ref)
        batches = read_batches(call, file or _json_table(model))
        content, about_model = serve(call, batches, write_invocation, LABELS_ONLY)
    return content_response(content, headers=about_model)


def _json_table(model: ServedModel) -> TableSource:
    document = read_document(current_exchange().body.read(), current_service().limits)
    rows, columns = rows_of(load(_REQUEST, document), model.schema)
    return TableSource(Reading(columns=columns), rows)
