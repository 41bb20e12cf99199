"""MLflow's scoring route."""

from flask import Response, request

from service.api.context import caller, current_exchange, current_service
from service.api.payload import envelope_of
from service.api.protocols.messages import Invocation, InvocationAnswer
from service.api.protocols.mlflow import read_rows, write_invocation
from service.api.replies import content_response
from service.api.routing import TEXT, Resource
from service.operations.serving.batches import read_batches
from service.operations.serving.call import Call
from service.operations.serving.commands import load_model
from service.operations.serving.options import LABELS_ONLY
from service.operations.serving.predict import serve
from service.operations.sources import TableSource
from service.operations.workload import bounded_work
from service.tables import Reading

resource = Resource("mlflow", __name__)


@resource.operation(
    "POST /v1/models/{ref}/invocations",
    load_model,
    answers={200: InvocationAnswer},
    raw_body={"application/json": Invocation, "text/csv": TEXT},
)
def invoke_model(ref: str) -> Response:
    """Predict, with the payloads of MLflow's scoring server.

    The header `X-Model` names the version that answered, and `X-Warnings` any warning's code.
    """
    service = current_service()
    body = current_exchange().body
    model = load_model(service, caller(), ref)
    source = TableSource(Reading(), file=body.content()) if request.mimetype == "text/csv" else None
    with bounded_work(service, envelope_of(), source=source):
        call = Call.of(service, model, ref)
        if source is None:
            rows, columns = read_rows(call, body.read())
            source = TableSource(Reading(columns=columns), rows)
        content, about_model = serve(call, read_batches(call, source), write_invocation, LABELS_ONLY)
    return content_response(content, headers=about_model)
