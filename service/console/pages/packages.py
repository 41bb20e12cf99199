"""Importing a version that another installation has packaged."""

import shlex

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller
from service.console.actions import form_route
from service.console.calls import call, newest_version
from service.console.display.curl import curl
from service.console.forms import Form
from service.errors import ApiError
from service.operations.registry.packages import import_package
from service.store.registry.names import check_name, is_name

pages = Blueprint("packages", __name__)


@form_route(pages, "/console/import", "admin")
def upload() -> ResponseReturnValue:
    form = Form("import")
    name = form.fields.setdefault("name", caller().prefix).strip()
    if form.is_sent:
        with form.catching():
            check_name(name, "name")
            if not (file := request.files.get("file")):
                raise ApiError.at(422, "Choose a file first.", field="file")
            version = call(import_package, name, file.stream)
            return redirect(url_for("console.versions.show", name=name, number=version["version"]), 303)
    sending = shlex.join(["--data-binary", f"@{form.fields.get('file', 'model.classifyd')}"])
    command = curl(f"/v1/models/{name if is_name(name) else 'NAME'}/versions", words=sending)
    return form.page("models/import.html", newest=newest_version(name), command=command)
