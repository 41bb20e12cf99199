"""One version: its scores, trying a row, scoring a file, its cut-offs and plots, and its release."""

import json
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.payload import envelope_of
from service.api.replies import content_response
from service.api.routing import needs
from service.console import notes, trial
from service.console.actions import form_route, unless_gone
from service.console.calls import call, find, newest_version
from service.console.display.curl import curl, curl_with_table
from service.console.display.wording import in_form_words
from service.console.forms import Form
from service.console.pages.models import alias_versions
from service.errors import ApiError
from service.operations.overviews import get_logging
from service.operations.registry.datasets import get_dataset
from service.operations.registry.versions import ForceQuery, delete_model, get_model, update_model
from service.operations.serving.commands import PredictRequest, load_model, predict
from service.operations.serving.predict import Scoring
from service.operations.serving.served_model import ServedModel
from service.operations.serving.table_answer import write_csv
from service.operations.shapes import check, schema_of
from service.operations.shapes.common import Notes
from service.plots.commands import list_plots
from service.store.registry.names import DEFAULT_ALIAS
from service.store.registry.records import Version

pages = Blueprint("versions", __name__, url_prefix="/console/models/<name>/<int:number>")

_MOST_WARNING_BYTES = 2500  # all headers together must fit a proxy's buffer, which is often 4 KB


@form_route(pages, "", "predict")
def show(name: str, number: int) -> ResponseReturnValue:
    ref = f"{name}:{number}"
    form = Form("score" if "score" in request.args else "trial")
    if form.name == "score" and form.is_sent:
        with form.catching():
            return _scored_file(ref, form)
    return _page(ref, form)


def _scored_file(ref: str, form: Form) -> Response:
    schema = schema_of(PredictRequest)
    asked, file = form.with_table(schema, form.values(schema, ["keep"]))
    response = predict(current_service(), caller(), ref, asked, envelope_of(file), _csv_response)
    file_name = quote(f"{PurePath(form.fields.get('file', 'rows')).stem}-{ref.replace(':', '-')}.csv")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{file_name}"
    response.headers["Cache-Control"] = "no-store"
    return response


def _csv_response(scoring: Scoring) -> Response:
    """Respond with the answers. CSV has no place for warnings, so a header brings them to the script."""
    file = write_csv(scoring)
    messages = [in_form_words(warning.message) for warning in scoring.warnings]
    shown: list[str] = []
    for message in messages:
        if len(json.dumps([*shown, message])) <= _MOST_WARNING_BYTES:
            shown.append(message)
    if len(shown) < len(messages):
        shown.append(f"And {len(messages) - len(shown):,} more.")
    return content_response(file, "text/csv", [("X-Warning-Messages", json.dumps(shown))])


def _page(ref: str, form: Form) -> ResponseReturnValue:
    version = call(get_model, ref)
    sees_rows = caller().allows("train")
    dataset_id = version["dataset"] if sees_rows else None
    saving = "-H 'Accept: text/csv' -o answers.csv"
    scoring = form.named("score")
    return form.page(
        "versions/version.html",
        version=version,
        release={"version": version["version"], "expect": alias_versions(version["name"]).get(DEFAULT_ALIAS)},
        dataset=find(get_dataset, dataset_id) if dataset_id else None,
        plots=call(list_plots, ref)["items"] if sees_rows else None,
        score_command=curl_with_table(f"/v1/models/{ref}/predict", scoring, scoring.texts(["keep"]), saving),
        **_notes(version, form.named("notes")),
        **_trial(call(load_model, ref), form.named("trial"), sees_rows),
    )


def _notes(version: Version, form: Form) -> dict[str, object]:
    if not form.is_posted:
        form.fields = notes.fields_of(version)
    command = None
    with suppress(ApiError):
        command = curl(f"/v1/models/{version['id']}", notes.notes_of(form), method="PATCH")
    return {"notes": form, "notes_command": command}


def _trial(model: ServedModel, form: Form, sees_rows: bool) -> dict[str, object]:
    """Return the row's cells and, if it was sent, its answer."""
    logging = call(get_logging, model.name)
    cells = trial.cells_of(model, form.fields if form.is_posted else None, sees_rows, logging.id_column)
    body = trial.request_of(model, cells, sees_rows)
    answer = None
    if form.is_sent:
        with form.catching(partial(trial.field_of, cells)):
            answer = trial.answer_of(model, body)
    command = curl(f"/v1/models/{model.id}/predict", body)
    return {"cells": cells, "answer": answer, "command": command, "is_logged": logging.is_on}


@pages.get("/plots/<kind>")
@needs("train")
def plot(name: str, number: int, kind: str) -> ResponseReturnValue:
    """Lead to a plot's image, with the axes that the query gives by their positions among its choices."""
    plots = call(list_plots, f"{name}:{number}")["items"]
    if (chosen := next((each for each in plots if each["kind"] == kind), None)) is None:
        raise ApiError.at(404, "This version has no such plot.")
    by_position = {str(position): choice for position, choice in enumerate(chosen["choices"])}
    axes: dict[str, str] = {}
    for axis in chosen["axes"]:
        choice = by_position.get(request.args.get(axis, ""))
        if choice is not None and choice not in axes.values():  # a repeated choice gives way to a default
            axes[axis] = choice
    image = chosen["png"] if request.args.get("format") == "png" else chosen["svg"]
    return redirect(f"{image}?{urlencode(axes)}")


@form_route(pages, "/notes", "train")
def describe(name: str, number: int) -> ResponseReturnValue:
    ref = f"{name}:{number}"
    form = Form("notes")
    if form.is_sent:
        with form.catching(lambda fault: fault.get("field", "").partition(".")[0]):
            call(update_model, ref, check(Notes, notes.notes_of(form)))
            return redirect(url_for(".show", name=name, number=number), 303)
    return _page(ref, form)


@form_route(pages, "/delete", "admin")
def delete(name: str, number: int) -> ResponseReturnValue:
    ref = f"{name}:{number}"
    form = Form("delete")
    if form.is_sent:
        with form.catching():
            with unless_gone():
                call(delete_model, ref, form.checked(ForceQuery))
            if newest_version(name):
                return redirect(url_for("console.models.show", name=name), 303)
            return redirect(url_for("console.models.index"), 303)
    return _page(ref, form)
