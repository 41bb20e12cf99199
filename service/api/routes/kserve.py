"""The Open Inference Protocol (KServe V2) over REST."""

import importlib.metadata
from collections.abc import Callable, Mapping
from typing import Any

from service.api.context import current_exchange, current_service
from service.api.payload import load
from service.api.protocols import kserve
from service.api.replies import Reply
from service.api.routing import Resource
from service.api.schemas import protocols as messages
from service.api.workload import bounded_work
from service.errors import title_of
from service.operations.serving.call import Call
from service.operations.serving.served_model import ServedModel

resource = Resource("v2", __name__)

_REQUEST = messages.InferenceRequest()
_BINARY = {"type": "string", "format": "binary"}


def _operation(
    route: str, scope: str | None, answer: Any, id: str | None = None, body: Mapping[str, Any] | None = None
) -> Callable[..., Any]:
    """Declare a route whose errors take this protocol's form. A content is a schema for each media type."""

    def described(content: Any) -> dict[str, Any]:
        by_type = content if isinstance(content, Mapping) else {"application/json": content}
        return {"content": {media_type: {"schema": schema} for media_type, schema in by_type.items()}}

    errors = [503, *([401, 403, 404] if scope else []), *([400, 408, 413, 415, 422, 429] if body else [])]
    contents = {200: answer} | dict.fromkeys(sorted(errors), messages.InferenceError)
    overrides: dict[str, Any] = {
        "responses": {
            str(status): {"description": title_of(status), **described(content)}
            for status, content in contents.items()
        }
    }
    if body:
        overrides["requestBody"] = {"required": True, **described(body)}
    return resource.operation(route, scope=scope, answers={200: answer}, id=id, overrides=overrides)


@_operation("GET /v2", "predict", messages.ServerMetadata)
def v2_describe_server() -> dict[str, Any]:
    """The server's name, version and protocol extensions."""
    version = importlib.metadata.version("classifyd")
    return {"name": "classifyd", "version": version, "extensions": ["binary_tensor_data"]}


@_operation("GET /v2/health/live", None, messages.Liveness)
def v2_get_liveness() -> dict[str, Any]:
    """Is the process alive?"""
    return {"live": True}


@_operation("GET /v2/health/ready", None, messages.Readiness)
def v2_get_readiness() -> dict[str, Any]:
    """Can it serve every route?"""
    current_service().check_ready()
    return {"ready": True}


def _model(ref: str = "", name: str = "", version: str = "") -> ServedModel:
    return current_service().cache.get(ref or f"{name}:{version}")


def _add_model_routes(path: str, noun: str) -> None:
    @_operation(f"GET {path}", "predict", messages.ModelMetadata, f"v2_describe_{noun}")
    def describe(**parts: str) -> dict[str, Any]:
        """A model's input and output tensors."""
        return kserve.metadata(_model(**parts))

    @_operation(f"GET {path}/ready", "predict", messages.ModelReadiness, f"v2_get_{noun}_readiness")
    def get_readiness(**parts: str) -> dict[str, Any]:
        """Load a model, and say that it is ready."""
        return {"name": _model(**parts).record["name"], "ready": True}

    @_operation(
        f"POST {path}/infer",
        "predict",
        {"application/json": messages.InferenceAnswer, "application/octet-stream": _BINARY},
        f"v2_infer_{noun}",
        body={"application/json": messages.InferenceRequest, "application/octet-stream": _BINARY},
    )
    def infer(**parts: str) -> Reply:
        """Predict for each row of the input tensors.

        Where binary tensors follow the JSON, in either direction, the header
        `Inference-Header-Content-Length` gives the JSON's length.
        """
        service, model, exchange = current_service(), _model(**parts), current_exchange()
        with bounded_work(1 + model.probability_count):
            request, binary = kserve.split_body(model, exchange.headers, exchange.body.read(), service.limits)
            return kserve.infer(
                Call.of(service, model, parts.get("ref", "")), load(_REQUEST, request), binary
            )


_add_model_routes("/v2/models/{ref}", "model")
_add_model_routes("/v2/models/{name}/versions/{version}", "version")
