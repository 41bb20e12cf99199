"""Replacing a model's version: retraining, a challenge, and making a table for either from the log."""

from contextlib import suppress
from functools import partial
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue

from service.api.context import current_service
from service.api.payload import Payload
from service.api.routes import monitoring as api
from service.api.routes.datasets import add_dataset
from service.api.routing import needs
from service.api.schemas.monitoring import ChallengeRequest, RetrainRequest, TimeSpan
from service.console import choices
from service.console.actions import start_job
from service.console.commands import curl, curl_with_table
from service.console.forms import Form
from service.console.pages.models import RELEASE, model_page
from service.errors import ApiError, unless_missing

pages = Blueprint("retraining", __name__, url_prefix="/console/models/<name>")

_MOST_DATASETS = 100
_CHALLENGE_OPTIONS = ("champion", "metric", "by")


@pages.route("/retrain", methods=["GET", "POST"])
@needs("train")
def retrain(name: str) -> ResponseReturnValue:
    form = Form("retrain")
    if form.is_sent:
        with form.catching(partial(choices.field_of, form)):
            version = _existing(_version(name, form), "version")
            payload = form.payload(RetrainRequest(), _retraining_options(form))
            return start_job(form, partial(api.retrain, version), payload)
    return _page(name, form)


@pages.post("/challenge")
@needs("train")
def challenge(name: str) -> ResponseReturnValue:
    form = Form("challenge")
    if form.is_sent:
        with form.catching():
            version = _existing(_version(name, form), "version")
            payload = form.payload(ChallengeRequest(), form.texts(_CHALLENGE_OPTIONS))
            _existing(payload.options["champion"], "champion")
            return start_job(form, partial(api.challenge_champion, version), payload)
    return _page(name, form)


@pages.post("/log-table")
@needs("train")
def store_log_as_table(name: str) -> ResponseReturnValue:
    form = Form("log-table")
    if form.is_sent:
        with form.catching():
            options = _log_table_options(name) | form.checked(TimeSpan())
            return start_job(form, add_dataset, Payload(options, None))
    return _page(name, form)


def _retraining_options(form: Form) -> dict[str, Any]:
    return form.values(RetrainRequest(), ["threshold"]) | choices.further_options(form)


def _log_table_options(name: str) -> dict[str, Any]:
    return {"log": name, "name": f"{name}, logged"}


def _version(name: str, form: Form) -> str:
    return f"{name}:{form.fields.get('version', '').strip()}"


def _existing(ref: str, field: str) -> str:
    """Return the ref if it names a version. The API's own 404 would not say which field is wrong."""
    if not unless_missing(current_service().store.models.record, ref):
        raise ApiError.at(404, f"There is no {ref:.140}.", field=field)
    return ref


def _usual_champion(name: str) -> str:
    """Return the release alias if it is set, or else another alias, or else the first version."""
    aliases = [each["alias"] for each in current_service().store.aliases.list(name)]
    if not aliases:
        return f"{name}:1"
    return f"{name}@{RELEASE if RELEASE in aliases else aliases[0]}"


def _page(name: str, form: Form) -> ResponseReturnValue:
    store = current_service().store
    retraining, challenging, from_log = map(form.named, ("retrain", "challenge", "log-table"))
    newest = str(store.models.record(name)["version"])
    retraining.fields.setdefault("version", newest)
    challenging.fields.setdefault("version", newest)
    challenging.fields.setdefault("champion", _usual_champion(name))
    path = f"/v1/models/{_version(name, challenging)}/challenge"
    commands = {
        "challenge": curl_with_table(path, challenging, challenging.texts(_CHALLENGE_OPTIONS)),
        "log-table": curl("/v1/datasets", _log_table_options(name) | from_log.texts(["since", "until"])),
    }
    with suppress(ApiError):  # its JSON may be half typed
        path = f"/v1/models/{_version(name, retraining)}/retrain"
        commands["retrain"] = curl_with_table(path, retraining, _retraining_options(retraining))
    return model_page(
        "retrain",
        name,
        form,
        retraining=retraining,
        challenge=challenging,
        from_log=from_log,
        commands=commands,
        datasets=store.datasets.list(_MOST_DATASETS)["items"],
        log=store.log.settings(name),
    )
