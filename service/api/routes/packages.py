"""Packages: a version as one file, which goes from one installation to another."""

from typing import IO

from flask import Response, request

from service.api.context import caller, current_service
from service.api.payload import reading_form, refuse_each
from service.api.replies import Reply, content_response, json_reply, model_headers
from service.api.routing import BINARY, Resource
from service.errors import ApiError
from service.operations.registry import packages
from service.store.registry.records import Version

resource = Resource("packages", __name__)

_PACKAGE = {"application/octet-stream": BINARY}


@resource.operation("GET /v1/models/{ref}/package", packages.export_package, answers={200: _PACKAGE})
def export_package(ref: str) -> Response:
    model_id, file = packages.export_package(current_service(), caller(), ref)
    download = ("Content-Disposition", f'attachment; filename="{packages.file_name(model_id)}"')
    return content_response(file, "application/octet-stream", [*model_headers(model_id, []), download])


@resource.operation(
    "POST /v1/models/{name}/versions", packages.import_package, answers={201: Version}, raw_body=_PACKAGE
)
def import_package(name: str) -> Reply:
    refuse_each(request.args)
    version = packages.import_package(current_service(), caller(), name, _package_file())
    return json_reply(version, 201, [("Location", f"/v1/models/{version['id']}")])


def _package_file() -> IO[bytes]:
    """Return the whole body, or the field `file` of a form, as tables are sent too."""
    if request.mimetype != "multipart/form-data":
        return request.stream
    with reading_form():
        if "file" not in request.files:
            raise ApiError.at(422, "Send the package in the form field `file`.", field="file")
        return request.files["file"].stream
