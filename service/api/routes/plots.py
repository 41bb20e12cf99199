"""Plots of a version, as images."""

import flask

from service.api.context import caller, current_service
from service.api.routing import BINARY, Resource
from service.plots import commands

resource = Resource("plots", __name__)

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
# An SVG opened on its own is a document of our origin; this keeps it a picture.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

resource.expose("GET /v1/models/{ref}/plots", commands.list_plots)


def _add_image_route(format: str, media_type: str) -> None:
    route = f"GET /v1/models/{{ref}}/plots/{{kind}}.{format}"
    answers = {200: {media_type: BINARY}, 304: None}

    @resource.operation(route, commands.draw_plot, id=f"get_plot_{format}", answers=answers)
    def get_plot(ref: str, kind: str, request: commands.PlotQuery) -> flask.Response:
        has_copy = flask.request.if_none_match.contains_weak  # a proxy that compresses weakens the tag
        image = commands.draw_plot(current_service(), caller(), ref, kind, request, format, has_copy)
        headers = {
            "Cache-Control": "private, no-cache",
            "ETag": f'"{image.tag}"',
            "Content-Security-Policy": _POLICY,
        }
        if image.content is None:
            return flask.Response(status=304, headers=headers)
        return flask.Response(image.content, headers=headers, mimetype=media_type)


for _format, _media_type in _MEDIA_TYPES.items():
    _add_image_route(_format, _media_type)
