"""The Open Inference Protocol (KServe V2) over REST."""

import importlib.metadata
from functools import partial
from typing import Any

from service.api.context import current_exchange, current_service
from service.api.protocols import kserve
from service.api.protocols.messages import InferenceRequest
from service.api.replies import Reply
from service.api.routing import BINARY, Resource
from service.api.schemas.answers import protocols as answers
from service.operations.serving.call import Call
from service.operations.serving.served_model import ServedModel
from service.operations.workload import bounded_work

resource = Resource("v2", __name__)


@resource.operation("GET /v2", scope="predict", answers={200: answers.ServerMetadata})
def v2_describe_server() -> dict[str, Any]:
    """The server's name, version and protocol extensions."""
    version = importlib.metadata.version("classifyd")
    return {"name": "classifyd", "version": version, "extensions": ["binary_tensor_data"]}


@resource.operation("GET /v2/health/live", scope=None, answers={200: answers.Liveness})
def v2_get_liveness() -> dict[str, Any]:
    """Is the process alive?"""
    return {"live": True}


@resource.operation("GET /v2/health/ready", scope=None, answers={200: answers.Readiness})
def v2_get_readiness() -> dict[str, Any]:
    """Can it serve every route?"""
    current_service().check_ready()
    return {"ready": True}


def _model(ref: str = "", name: str = "", version: str = "") -> ServedModel:
    return current_service().cache.get(ref or f"{name}:{version}")


def _add_model_routes(path: str, noun: str) -> None:
    operation = partial(resource.operation, scope="predict")

    @operation(f"GET {path}", id=f"v2_describe_{noun}", answers={200: answers.ModelMetadata})
    def describe(**parts: str) -> dict[str, Any]:
        """A model's input and output tensors."""
        return kserve.metadata(_model(**parts))

    @operation(f"GET {path}/ready", id=f"v2_get_{noun}_readiness", answers={200: answers.ModelReadiness})
    def get_readiness(**parts: str) -> dict[str, Any]:
        """Load a model, and say that it is ready."""
        return {"name": _model(**parts).name, "ready": True}

    @operation(
        f"POST {path}/infer",
        id=f"v2_infer_{noun}",
        raw_body={"application/json": InferenceRequest, "application/octet-stream": BINARY},
        answers={200: {"application/json": answers.InferenceAnswer, "application/octet-stream": BINARY}},
    )
    def infer(**parts: str) -> Reply:
        """Predict for each row of the input tensors.

        Where binary tensors follow the JSON, in either direction, the header
        `Inference-Header-Content-Length` gives the JSON's length.
        """
        model, exchange = _model(**parts), current_exchange()
        with bounded_work(1 + model.probability_count):
            call = Call.of(current_service(), model, parts.get("ref", ""))
            return kserve.infer(call, *kserve.split_body(call, exchange.headers, exchange.body.read()))


_add_model_routes("/v2/models/{ref}", "model")
_add_model_routes("/v2/models/{name}/versions/{version}", "version")
