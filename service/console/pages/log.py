"""A model's prediction log: its settings, its outcomes, its past predictions, and erasing an ID."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.api.payload import envelope_of
from service.api.routing import needs
from service.console.actions import form_route, start_job
from service.console.calls import call, table_names
from service.console.display.curl import curl_with_query
from service.console.forms import Form
from service.console.pages.health import OUTCOME_OPTIONS, health_page, log_options
from service.console.pages.models import model_page
from service.operations.monitoring import log_commands
from service.operations.monitoring.erasure import ErasureQuery
from service.operations.monitoring.log_settings import LogRequest
from service.operations.monitoring.outcomes import OutcomesRequest
from service.operations.monitoring.predictions import PredictionsQuery
from service.operations.overviews import find_log
from service.operations.shapes import check, schema_of

pages = Blueprint("log", __name__, url_prefix="/console/models/<name>")

_PAGE_PREDICTIONS = 10


@form_route(pages, "/log", "admin")
def set_log(name: str) -> ResponseReturnValue:
    form = Form("log")
    if form.is_sent:
        with form.catching():
            if "stop" in form.fields:
                call(log_commands.delete_log, name)
            else:
                call(log_commands.set_log, name, check(LogRequest, log_options(form)))
            return redirect(url_for("console.health.show", name=name), 303)
    return health_page(name, form)


@form_route(pages, "/outcomes", "train")
def add_outcomes(name: str) -> ResponseReturnValue:
    form = Form("outcomes")
    if form.is_sent:
        with form.catching():
            request, file = form.with_table(schema_of(OutcomesRequest), form.texts(OUTCOME_OPTIONS))
            return start_job(form, log_commands.add_outcomes, name, request, file=file)
    return health_page(name, form)


@pages.get("/predictions")
@needs("train")
def predictions(name: str) -> ResponseReturnValue:
    """Show the latest predictions, or those that match. Like Health, it reads the log only if asked `now`."""
    form = Form()
    found = None
    if "now" in form.fields:
        with form.catching():
            query = form.checked(PredictionsQuery)
            query |= {"limit": _PAGE_PREDICTIONS, "include": ["explanations"]}
            found = call(log_commands.list_predictions, name, query, envelope_of())
    return _predictions_page(name, form, found=found)


@form_route(pages, "/erase", "admin")
def erase(name: str) -> ResponseReturnValue:
    form = Form("erase")
    if form.is_sent:
        with form.catching(lambda _: ""):
            report = call(log_commands.erase_predictions, name, form.checked(ErasureQuery), envelope_of())
            return model_page("erased", name, form, report=report, table_names=table_names())
    return _predictions_page(name, form)


def _predictions_page(name: str, form: Form, **context: object) -> ResponseReturnValue:
    path = f"/v1/models/{name}/predictions"
    commands = {
        "find": curl_with_query(path, form.texts(["id", "request_id"]) | {"include": "explanations"}),
        "erase": curl_with_query(path, form.texts(["id"]), "DELETE"),
    }
    return model_page("predictions", name, form, log=call(find_log, name), commands=commands, **context)
