"""Replacing a model's version by hand: retraining on a table, and a challenge."""

from contextlib import suppress
from functools import partial

from flask import Blueprint
from flask.typing import ResponseReturnValue

from service.console import choices
from service.console.actions import form_route, start_job
from service.console.calls import call, find, newest_tables
from service.console.display.curl import curl_with_table
from service.console.forms import Form, Options
from service.console.pages.models import alias_versions, model_page
from service.errors import ApiError
from service.operations.learning import commands as learning
from service.operations.learning.options import retraining_schema
from service.operations.monitoring.challenge import ChallengeRequest, challenge_champion
from service.operations.registry.versions import get_model, list_versions
from service.operations.shapes import schema_of
from service.store.registry.names import DEFAULT_ALIAS

pages = Blueprint("retraining", __name__, url_prefix="/console/models/<name>")

_RETRAINING_OPTIONS = ("threshold", "metric", "missing", "calibrate", "time_budget")
_CHALLENGE_OPTIONS = ("champion", "metric", "by", "target", "groups")


@form_route(pages, "/retrain", "train")
def retrain(name: str) -> ResponseReturnValue:
    form = Form("retrain")
    if form.is_sent:
        with form.catching(partial(choices.field_of, form)):
            version = _existing(_version(name, form), "version")
            request, file = form.with_table(retraining_schema(), _retraining_options(form))
            return start_job(form, learning.retrain, version, request, file=file)
    return _page(name, form)


@form_route(pages, "/challenge", "train")
def challenge(name: str) -> ResponseReturnValue:
    form = Form("challenge")
    if form.is_sent:
        with form.catching():
            challenger = _existing(_version(name, form), "version")
            request, file = form.with_table(schema_of(ChallengeRequest), form.texts(_CHALLENGE_OPTIONS))
            if _existing(request["champion"], "champion") == challenger:
                message = f"{challenger} is the champion itself. Choose another version."
                raise ApiError.at(422, message, field="version")
            return start_job(form, challenge_champion, challenger, request, file=file)
    return _page(name, form)


def _retraining_options(form: Form) -> Options:
    return form.values(retraining_schema(), _RETRAINING_OPTIONS) | choices.further_options(form)


def _version(name: str, form: Form) -> str:
    return f"{name}:{form.fields.get('version', '').strip()}"


def _existing(ref: str, field: str) -> str:
    """Return the ID of the version that a ref names. The command's own 404 would name no field."""
    if ref.endswith(":"):
        raise ApiError.at(422, "Give a version's number.", field=field)
    if (version := find(get_model, ref)) is None:
        raise ApiError.at(404, f"There is no {ref:.140}.", field=field)
    return version["id"]


def _usual_rivals(name: str) -> tuple[int | None, str]:
    """Return the version that is likely to challenge, if any is newer than the one in use, and that one.

    The one in use is what the release alias points at, or else another alias, or else the last but one.
    """
    numbers = [version["version"] for version in call(list_versions, name, {"limit": 2})["items"]]
    newest = max(numbers)
    if aliases := alias_versions(name):
        alias = DEFAULT_ALIAS if DEFAULT_ALIAS in aliases else min(aliases)
        return newest if aliases[alias] != newest else None, f"{name}@{alias}"
    return newest if len(numbers) > 1 else None, f"{name}:{min(numbers)}"


def _page(name: str, form: Form) -> ResponseReturnValue:
    retraining = form.named("retrain")
    challenging = form.named("challenge")
    challenger, champion = _usual_rivals(name)
    retraining.fields.setdefault("version", str(call(get_model, name)["version"]))
    challenging.fields.setdefault("champion", champion)
    if challenger:
        challenging.fields.setdefault("version", str(challenger))
    path = f"/v1/models/{name}:{challenging.fields.get('version', 'VERSION')}/challenge"
    commands = {"challenge": curl_with_table(path, challenging, challenging.texts(_CHALLENGE_OPTIONS))}
    with suppress(ApiError):  # its JSON may be half typed
        path = f"/v1/models/{_version(name, retraining)}/retrain"
        commands["retrain"] = curl_with_table(path, retraining, _retraining_options(retraining))
    return model_page(
        "retrain",
        name,
        form,
        retraining=retraining,
        challenge=challenging,
        has_challenger=challenger is not None,
        commands=commands,
        datasets=newest_tables(),
    )
