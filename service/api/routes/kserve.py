"""The Open Inference Protocol (KServe V2) over REST."""

from service.api.context import caller, current_exchange, current_service
from service.api.payload import envelope_of
from service.api.protocols import kserve, messages
from service.api.replies import Reply
from service.api.routing import BINARY, Resource
from service.operations.serving.call import Call
from service.operations.serving.commands import load_model
from service.operations.serving.served_model import ServedModel
from service.operations.status import describe_server
from service.operations.workload import bounded_work

resource = Resource("v2", __name__)

resource.expose("GET /v2", describe_server, id="v2_describe_server")


@resource.operation("GET /v2/health/live", None, answers={200: messages.Liveness})
def v2_get_liveness() -> messages.Liveness:
    """Is the process alive?"""
    return {"live": True}


@resource.operation("GET /v2/health/ready", None, answers={200: messages.Readiness})
def v2_get_readiness() -> messages.Readiness:
    """Can it predict?"""
    current_service().check_can_predict()
    return {"ready": True}


def _model(ref: str = "", name: str = "", version: str = "") -> ServedModel:
    return load_model(current_service(), caller(), ref or f"{name}:{version}")


def _add_model_routes(path: str, noun: str) -> None:
    @resource.operation(
        f"GET {path}", load_model, id=f"v2_describe_{noun}", answers={200: messages.ModelMetadata}
    )
    def describe(**parts: str) -> messages.ModelMetadata:
        """A model's input and output tensors."""
        return kserve.metadata(_model(**parts))

    @resource.operation(
        f"GET {path}/ready", load_model, id=f"v2_get_{noun}_readiness", answers={200: messages.ModelReadiness}
    )
    def get_readiness(**parts: str) -> messages.ModelReadiness:
        """Load a model, and say that it is ready."""
        return {"name": _model(**parts).name, "ready": True}

    @resource.operation(
        f"POST {path}/infer",
        load_model,
        id=f"v2_infer_{noun}",
        raw_body={"application/json": messages.InferenceRequest, "application/octet-stream": BINARY},
        answers={200: {"application/json": messages.InferenceAnswer, "application/octet-stream": BINARY}},
    )
    def infer(**parts: str) -> Reply:
        """Predict for each row of the input tensors.

        Where binary tensors follow the JSON, in either direction, the header
        `Inference-Header-Content-Length` gives the JSON's length.
        """
        service = current_service()
        exchange = current_exchange()
        model = _model(**parts)
        with bounded_work(service, envelope_of(), 1 + model.probability_count):
            call = Call.of(service, model, parts.get("ref", ""))
            return kserve.infer(call, *kserve.split_body(call, exchange.headers, exchange.body.read()))


_add_model_routes("/v2/models/{ref}", "model")
_add_model_routes("/v2/models/{name}/versions/{version}", "version")
