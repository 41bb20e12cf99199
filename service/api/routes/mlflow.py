"""MLflow's scoring route."""

from flask import request

from service.api.context import current_exchange, current_service
from service.api.payload import load
from service.api.protocols.documents import read_document
from service.api.protocols.mlflow import invoke, rows_of
from service.api.replies import Reply
from service.api.routing import Resource
from service.api.schemas.protocols import Invocation, InvocationAnswer
from service.operations.sources import TableSource
from service.tables import Reading, frame_of_rows

resource = Resource("mlflow", __name__)

_REQUEST = Invocation()
_CONTENT = {"application/json": {"schema": Invocation}, "text/csv": {"schema": {"type": "string"}}}


@resource.operation(
    "POST /v1/models/{ref}/invocations",
    scope="predict",
    answers={200: InvocationAnswer},
    overrides={"requestBody": {"required": True, "content": _CONTENT}},
)
def invoke_model(ref: str) -> Reply:
    """Predict, with the payloads of MLflow's scoring server.

    The header `X-Model` names the version that answered, and `X-Warnings` any warning's code.
    """
    service, body = current_service(), current_exchange().body
    model = service.cache.get(ref)
    if request.mimetype == "text/csv":
        return invoke(model, *TableSource(Reading(), file=body.path()).frame(model.schema, service.limits))
    rows, columns = rows_of(load(_REQUEST, read_document(body.read())), model.schema)
    return invoke(model, frame_of_rows(rows, columns, model.schema, service.limits))
