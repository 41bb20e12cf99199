"""One version: its scores, trying a row, scoring a file, its cut-offs and plots, and its release."""

from functools import partial
from pathlib import PurePath
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.routes.models import answer_prediction
from service.api.routes.plots import list_plots
from service.api.routing import needs
from service.api.schemas.registry import ForceQuery
from service.api.schemas.tables import PredictRequest
from service.console import trial
from service.console.actions import set_header, unless_done
from service.console.commands import curl, curl_with_table
from service.console.forms import Form
from service.console.lookups import newest_version
from service.console.pages.models import RELEASE
from service.errors import ApiError, unless_missing
from service.operations.monitoring.releases import delete_version
from service.operations.serving.served_model import ServedModel

pages = Blueprint("versions", __name__, url_prefix="/console/models/<name>/<number>")


@pages.route("", methods=["GET", "POST"])
@needs("predict")
def show(name: str, number: str) -> ResponseReturnValue:
    model = current_service().cache.get(f"{name}:{number}")
    form = Form("score" if "score" in request.args else "trial")
    if form.name == "score" and form.is_sent:
        with form.catching():
            return _scored_file(model, form)
    return _page(model, form)


def _scored_file(model: ServedModel, form: Form) -> Response:
    set_header("Accept", "text/csv")
    schema = PredictRequest()
    response = answer_prediction(model, form.payload(schema, form.values(schema, ["keep"])), model.id)
    file_name = quote(f"{PurePath(form.fields.get('file', 'rows')).stem}-{model.id.replace(':', '-')}.csv")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{file_name}"
    response.headers["Cache-Control"] = "no-store"
    return response


def _page(model: ServedModel, form: Form) -> ResponseReturnValue:
    store, sees_rows = current_service().store, caller().allows("train")
    aliases = {alias["alias"]: alias["version"] for alias in store.aliases.list(model.name)}
    return form.page(
        "versions/version.html",
        version=model.record,
        aliases=[alias for alias, version in aliases.items() if version == model.record["version"]],
        release={"version": model.record["version"], "expect": aliases.get(RELEASE)},
        dataset=sees_rows and unless_missing(store.datasets.get, model.record["dataset"] or ""),
        plots=list_plots(model.id)["items"] if sees_rows else None,
        score_command=_score_command(model, form.named("score")),
        **_trial(model, form, sees_rows),
    )


def _trial(model: ServedModel, form: Form, sees_rows: bool) -> dict[str, Any]:
    """Return the row's cells and, if it was sent, its answer."""
    service, fields = current_service(), form.fields
    log = service.journal.settings(model.name)
    is_typed = request.method == "POST" and form.name == "trial"
    cells = trial.cells_of(model, fields if is_typed else None, sees_rows, log.id if log else None)
    body, answer = trial.request_of(model, cells, sees_rows), None
    if is_typed and form.is_sent:
        with form.catching(partial(trial.field_of, cells)):
            answer = trial.answer_of(service, model, body)
    command = curl(f"/v1/models/{model.id}/predict", body)
    return {"cells": cells, "answer": answer, "command": command, "is_logged": log is not None}


def _score_command(model: ServedModel, form: Form) -> str:
    path, saving = f"/v1/models/{model.id}/predict", "-H 'Accept: text/csv' -o answers.csv"
    return curl_with_table(path, form, form.texts(["keep"]), saving)


@pages.get("/plots/<kind>")
@needs("train")
def plot(name: str, number: str, kind: str) -> ResponseReturnValue:
    """Lead to a plot's image, with the axes that the query gives by their positions among its choices."""
    plots = {each["kind"]: each for each in list_plots(f"{name}:{number}")["items"]}
    if kind not in plots:
        raise ApiError.at(404, "This version has no such plot.")
    by_position = {str(position): choice for position, choice in enumerate(plots[kind]["choices"])}
    axes: dict[str, str] = {}
    for axis in plots[kind]["axes"]:
        choice = by_position.get(request.args.get(axis, ""))
        if choice is not None and choice not in axes.values():  # a repeated choice gives way to a default
            axes[axis] = choice
    image = plots[kind]["png" if request.args.get("format") == "png" else "svg"]
    return redirect(f"{image}?{urlencode(axes)}")


@pages.post("/delete")
@needs("admin")
def delete(name: str, number: str) -> ResponseReturnValue:
    form, service = Form("delete"), current_service()
    with form.catching():
        with unless_done():
            delete_version(service.store, f"{name}:{number}", form.checked(ForceQuery())["force"])
        if newest_version(name):
            return redirect(url_for("console.models.show", name=name), 303)
        return redirect(url_for("console.models.index"), 303)
    return _page(service.cache.get(f"{name}:{number}"), form)
