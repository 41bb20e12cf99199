"""A model after its release: its log and health, past predictions, outcomes, retraining and challenges.

Reading a large log takes seconds, so a page does that only when its query has `now`. The script asks for it
once the page is on show; without the script, the reader follows a link.
"""

from functools import partial
from typing import Any

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.api.context import current_service
from service.api.payload import Payload, load
from service.api.routes import monitoring as api
from service.api.routes.datasets import add_dataset
from service.api.routing import needs
from service.api.schemas import monitoring as schemas
from service.console import charts, choices
from service.console.actions import start_job
from service.console.forms import Form
from service.errors import ApiError
from service.operations.monitoring.distributions import drifted_distributions
from service.store.prediction_log.catalogue import DAY, now

pages = Blueprint("monitoring", __name__, url_prefix="/console/models/<name>")

_DAYS_SHOWN = {"hour": 2, "day": 30, "week": 182}
_PAGE_PREDICTIONS = 10
_MOST_DATASETS = 100


def _page(template: str, name: str, form: Form, **context: Any) -> ResponseReturnValue:
    store = current_service().store
    shared = {"name": name, "newest": store.models.record(name), "log": store.log.settings(name)}
    return form.page(f"models/{template}.html", **shared, **context)


@pages.get("/health")
@needs("train")
def health(name: str) -> ResponseReturnValue:
    form, service, context = Form("health"), current_service(), {}
    if "now" in form.fields:
        with form.catching():
            query = form.checked(schemas.HealthQuery())
            query.setdefault("since", query.get("until", now()) - _DAYS_SHOWN[query["every"]] * DAY)
            periods = api.get_model_health(name, query)["periods"]
            context = charts.health_charts(periods, query["every"], form.fields.get("metric"))
            if drifted := next((period for period in reversed(periods) if period["drifted"]), None):
                span = load(schemas.TimeSpan(), {"since": drifted["start"], "until": drifted["end"]})
                columns = drifted_distributions(service.store, service.cache.get, name, drifted, **span)
                context |= {"drifted": drifted, "columns": columns}
    return _page("health", name, form, **context)


@pages.post("/log")
@needs("admin")
def set_log(name: str) -> ResponseReturnValue:
    form = Form("log")
    with form.catching():
        if "stop" in form.fields:
            api.delete_log(name)
        else:
            api.set_log(name, Payload(form.checked(schemas.LogRequest()), None))
        return redirect(url_for(".health", name=name), 303)
    return _page("health", name, form)


@pages.post("/outcomes")
@needs("train")
def add_outcomes(name: str) -> ResponseReturnValue:
    form, schema = Form("outcomes"), schemas.OutcomesRequest()
    with form.catching():
        payload = form.payload(schema, form.values(schema, ["target"]))
        return start_job(form, partial(api.add_outcomes, name), payload)
    return _page("health", name, form)


@pages.get("/predictions")
@needs("train")
def predictions(name: str) -> ResponseReturnValue:
    form, found = Form(), None
    if "now" in form.fields:
        with form.catching():
            query = form.checked(schemas.PredictionsQuery())
            query |= {"limit": _PAGE_PREDICTIONS, "include": ["explanations"]}
            found = api.list_predictions(name, query)
    return _page("predictions", name, form, found=found)


@pages.route("/retrain", methods=["GET", "POST"])
@needs("train")
def retrain(name: str) -> ResponseReturnValue:
    form, schema = Form("retrain"), schemas.RetrainRequest()
    if form.is_sent:
        with form.catching(partial(choices.field_of, form)):
            options = form.values(schema, ["threshold"]) | choices.further_options(form)
            return start_job(form, partial(api.retrain, _version(name, form)), form.payload(schema, options))
    return _retraining_page(name, form)


@pages.post("/challenge")
@needs("train")
def challenge(name: str) -> ResponseReturnValue:
    form, schema = Form("challenge"), schemas.ChallengeRequest()
    with form.catching():
        payload = form.payload(schema, form.values(schema, ["champion", "metric", "by"]))
        _existing(payload.options["champion"], "champion")
        return start_job(form, partial(api.challenge_champion, _version(name, form)), payload)
    return _retraining_page(name, form)


@pages.post("/log-table")
@needs("train")
def store_log_as_table(name: str) -> ResponseReturnValue:
    form = Form("log-table")
    with form.catching():
        options = {"log": name, "name": f"{name}, logged", **form.checked(schemas.TimeSpan())}
        return start_job(form, add_dataset, Payload(options, None))
    return _retraining_page(name, form)


def _version(name: str, form: Form) -> str:
    return _existing(f"{name}:{form.fields.get('version', '').strip()}", "version")


def _existing(ref: str, field: str) -> str:
    """Return a ref that names a version. The API's own 404 would not say which field is wrong."""
    if not choices.unless_missing(current_service().store.models.record, ref):
        raise ApiError.at(404, f"There is no {ref:.140}.", field=field)
    return ref


def _retraining_page(name: str, form: Form) -> ResponseReturnValue:
    store = current_service().store
    datasets = store.datasets.list(_MOST_DATASETS)["items"]
    return _page("retrain", name, form, datasets=datasets, aliases=store.aliases.list(name))
