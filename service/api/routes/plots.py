"""Plots of a version, as images."""

from functools import cache
from importlib.metadata import version
from typing import Any

from flask import Response, request
from marshmallow import fields

from service.api.context import current_service
from service.api.routing import BINARY, Resource
from service.api.schemas.answers.common import Answer, page_of
from service.operations.learning.submit import digest_of
from service.operations.shapes.fields import Choice, Schema, doc
from service.plots.kinds import KINDS, chosen_axes, kinds_of
from service.plots.painter import Painter

resource = Resource("plots", __name__)

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_RELEASE = version("classifyd")
# An SVG opened on its own is a document of our origin; this keeps it a picture.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


class Plot(Answer):
    kind = Choice(*KINDS, required=True)
    title = fields.String(required=True)
    svg = fields.String(required=True, metadata=doc("The path of the image."))
    png = fields.String(required=True)
    axes = fields.List(Choice("x", "y"), required=True, metadata=doc("The axes that a query may choose."))
    choices = fields.List(
        fields.String(), required=True, metadata=doc("What those axes may show; the defaults come first.")
    )


class PlotQuery(Schema):
    x = fields.String(metadata=doc("`regions`: the column across. `tuning`: the parameter."))
    y = fields.String(metadata=doc("`regions`: the column up."))


@cache
def _painter() -> Painter:
    return Painter(current_service().settings.job_niceness)


@resource.operation("GET /v1/models/{ref}/plots", scope="train", answers={200: page_of(Plot)})
def list_plots(ref: str) -> dict[str, Any]:
    """List the plots that a version has."""
    model = current_service().cache.get(ref)
    _painter().prepare()
    items = [
        {
            "kind": kind,
            "title": KINDS[kind].title,
            **{format: f"/v1/models/{model.id}/plots/{kind}.{format}" for format in _MEDIA_TYPES},
            "axes": KINDS[kind].axes,
            "choices": KINDS[kind].choices(model),
        }
        for kind in kinds_of(model)
    ]
    return {"items": items, "next": None}


def _add_image_route(format: str) -> None:
    route, answers = (
        f"GET /v1/models/{{ref}}/plots/{{kind}}.{format}",
        {200: {_MEDIA_TYPES[format]: BINARY}, 304: None},
    )

    @resource.operation(route, id=f"get_plot_{format}", scope="train", query=PlotQuery, answers=answers)
    def get_plot(ref: str, kind: str, query: dict[str, str]) -> Response:
        """Draw a plot."""
        return _image(ref, kind, query, format)


for _format in _MEDIA_TYPES:
    _add_image_route(_format)


def _image(ref: str, kind: str, query: dict[str, str], format: str) -> Response:
    model = current_service().cache.get(ref)
    axes = chosen_axes(model, kind, query)
    # A version never changes, so a browser need only ask whether it may still show its copy.
    tag = digest_of(_RELEASE, model.id, model.record["created_at"], kind, axes, format)[:32]
    headers = {"Cache-Control": "private, no-cache", "ETag": f'"{tag}"', "Content-Security-Policy": _POLICY}
    if request.if_none_match.contains_weak(tag):  # a proxy that compresses the image weakens its tag
        return Response(status=304, headers=headers)
    image = _painter().draw(kind, KINDS[kind].content(model, axes), format)
    return Response(image, headers=headers, mimetype=_MEDIA_TYPES[format])
