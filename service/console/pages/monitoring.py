"""A model after its release: its log and health, its outcomes, and its past predictions.

Reading a large log takes seconds, so a page does that only when its query has `now`. The script asks for it
once the page is on show; without the script, the reader follows a link.
"""

from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.api.context import current_service
from service.api.payload import Payload, load
from service.api.routes import monitoring as api
from service.api.routing import needs
from service.api.schemas import monitoring as schemas
from service.console import charts
from service.console.actions import start_job
from service.console.commands import curl, curl_with_table
from service.console.forms import Form
from service.console.pages.models import model_page
from service.errors import ApiError
from service.operations.monitoring.health.distributions import drifted_distributions
from service.store.prediction_log.catalogue import DAY, now

pages = Blueprint("monitoring", __name__, url_prefix="/console/models/<name>")

_DAYS_SHOWN = {"hour": 2, "day": 30, "week": 182}
_PAGE_PREDICTIONS = 10


@pages.get("/health")
@needs("train")
def health(name: str) -> ResponseReturnValue:
    form, service, context = Form("health"), current_service(), {}
    if "now" in form.fields:
        with form.catching():
            query = form.checked(schemas.HealthQuery())
            query.setdefault("since", query.get("until", now()) - _DAYS_SHOWN[query["every"]] * DAY)
            periods = api.get_model_health(name, query)["periods"]
            context = charts.health_charts(periods, query["every"], query["since"], form.fields.get("metric"))
            if drifted := next((period for period in reversed(periods) if period["drifted"]), None):
                span = load(schemas.TimeSpan(), {"since": drifted["start"], "until": drifted["end"]})
                columns = drifted_distributions(service.store, service.cache.get, name, drifted, **span)
                context |= {"drifted": drifted, "columns": columns}
    return _health_page(name, form, **context)


def _health_page(name: str, form: Form, **context: Any) -> ResponseReturnValue:
    path, log = f"/v1/models/{name}", current_service().store.log.settings(name)
    outcomes, settings = form.named("outcomes"), form.named("log")
    if log and form.name != "log":
        settings.fields.update({"keep_days": str(log.keep_days), "on_failure": log.on_failure})
        settings.fields.update({"id": log.id} if log.id else {})
    commands = {
        "health": _curl_with_query(f"{path}/health", form.named("health").texts(["every", "since", "until"])),
        "outcomes": curl_with_table(f"{path}/outcomes", outcomes, outcomes.texts(["target"])),
    }
    with suppress(ApiError):
        schema = schemas.LogRequest()
        commands["log"] = curl(f"{path}/log", settings.values(schema, schema.fields), method="PUT")
    return model_page("health", name, form, log=log, log_form=settings, commands=commands, **context)


def _curl_with_query(path: str, query: dict[str, str]) -> str:
    return curl(f"{path}?{urlencode(query)}" if query else path)


@pages.post("/log")
@needs("admin")
def set_log(name: str) -> ResponseReturnValue:
    form = Form("log")
    if form.is_sent:
        with form.catching():
            if "stop" in form.fields:
                api.delete_log(name)
            else:
                api.set_log(name, Payload(form.checked(schemas.LogRequest()), None))
            return redirect(url_for(".health", name=name), 303)
    return _health_page(name, form)


@pages.post("/outcomes")
@needs("train")
def add_outcomes(name: str) -> ResponseReturnValue:
    form, schema = Form("outcomes"), schemas.OutcomesRequest()
    if form.is_sent:
        with form.catching():
            payload = form.payload(schema, form.texts(["target"]))
            return start_job(form, partial(api.add_outcomes, name), payload)
    return _health_page(name, form)


@pages.get("/predictions")
@needs("train")
def predictions(name: str) -> ResponseReturnValue:
    form, found = Form(), None
    if "now" in form.fields:
        with form.catching():
            query = form.checked(schemas.PredictionsQuery())
            query |= {"limit": _PAGE_PREDICTIONS, "include": ["explanations"]}
            found = api.list_predictions(name, query)
    asked = form.texts(["id", "request_id"]) | {"include": "explanations"}
    command = _curl_with_query(f"/v1/models/{name}/predictions", asked)
    log = current_service().store.log.settings(name)
    return model_page("predictions", name, form, log=log, found=found, command=command)
