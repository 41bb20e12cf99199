"""The Flask application, which checks each caller's key and scope before the route's view runs."""

from contextlib import ExitStack
from typing import Any

from flask import Flask, Response, g, request
from flask_swagger_ui import get_swaggerui_blueprint

from service.api.auth import Gate
from service.api.context import current_exchange
from service.api.openapi import openapi_yaml
from service.api.payload import SpoolingRequest
from service.api.replies import error_reply
from service.api.routes import RESOURCES
from service.api.routing import check_path_part, needs
from service.errors import ApiError
from service.operations.access import require_scope
from service.operations.service import Service


def create_app(service: Service, gate: Gate) -> Flask:
    app = Flask("classifyd", static_folder=None)
    app.request_class = SpoolingRequest
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.extensions["classifyd"] = service
    for resource in RESOURCES:
        app.register_blueprint(resource)
    _add_description(app)

    @app.before_request
    def admit() -> None:
        g.cleanup = ExitStack()
        if request.url_rule is None:
            if request.path.startswith("/v1/classifiers/"):  # each has routes of its own, with no variable
                check_path_part("classifier", request.path.split("/")[3])
            return  # Flask raises the 404 or 405 next
        exchange = current_exchange()
        exchange.route = request.url_rule.rule.replace("<", "{").replace(">", "}")
        scope = getattr(app.view_functions[request.url_rule.endpoint], "scope", "admin")
        if scope or service.settings.no_auth:
            g.caller = gate.identify(request.method, exchange.headers)
        if scope:
            require_scope(g.caller, scope)  # the command asks too, but only once the body has been read
            _undo_content_encoding()

    @app.after_request
    def forbid_sniffing(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.teardown_request
    def clean_up(_: BaseException | None) -> None:
        g.pop("cleanup", ExitStack()).close()

    app.register_error_handler(Exception, lambda error: error_reply(error, request.path))
    return app


def _undo_content_encoding() -> None:
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding in ("gzip", "x-gzip"):
        current_exchange().body.inflate()
    elif encoding != "identity":
        message = f"Content-Encoding {encoding!r:.40} is not understood. Send the body plain, or as gzip."
        raise ApiError.at(415, message, field="Content-Encoding")


def _add_description(app: Flask) -> None:
    @app.get("/openapi.yaml")
    @needs(None)
    def openapi() -> Any:
        return Response(openapi_yaml(), mimetype="application/yaml")

    # Without validatorUrl: None, Swagger UI sends the description's address to an outside host.
    config = {"app_name": "classifyd API", "validatorUrl": None, "layout": "BaseLayout"}
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.yaml", config))
    needs(None)(app.view_functions["swagger_ui.show"])
