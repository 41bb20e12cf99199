"""Moving an alias. Every form names the version that its page showed, so a stale page moves nothing."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.console.actions import form_route, unless_gone, unless_moved_to
from service.console.calls import call
from service.console.display.curl import curl
from service.console.forms import Form
from service.console.pages.models import alias_versions, model_page, versions_page
from service.errors import Fault
from service.operations.overviews import find_breaks
from service.operations.registry.aliases import (
    AliasRequest,
    RemovalQuery,
    RollbackRequest,
    delete_alias,
    roll_back_alias,
    set_alias,
)

pages = Blueprint("aliases", __name__, url_prefix="/console/models/<name>/aliases")


@form_route(pages, "", "admin")
def point(name: str) -> ResponseReturnValue:
    """Move an alias, or else show what that would do to its callers, and ask."""
    form = Form("alias")
    if not (form.fields or form.is_posted):
        return _to_the_model(name)
    alias = form.fields.get("alias", "").strip()
    with form.catching(_field_of):
        request = form.checked(AliasRequest)
        breaks = call(find_breaks, name, alias, request["version"])
    if form.refusal:
        return versions_page(name, form)
    if form.is_sent:
        with form.catching(), unless_moved_to(request["version"]):
            call(set_alias, name, alias, request)
        if not form.refusal:
            return _to_the_model(name)
    current = alias_versions(name).get(alias)
    move = {"version": request["version"], "expect": current, **form.texts(["comment"])}
    command = curl(f"/v1/models/{name}/aliases/{alias}", move, method="PUT")
    return model_page("release", name, form, alias=alias, move=move, breaks=breaks, command=command)


def _field_of(fault: Fault) -> str:
    return fault.get("field", "version")


@form_route(pages, "/<alias>/rollback", "admin")
def roll_back(name: str, alias: str) -> ResponseReturnValue:
    form = Form("move")
    if form.is_sent:
        with form.catching(), unless_moved_to(form.fields.get("to", type=int)):
            call(roll_back_alias, name, alias, form.checked(RollbackRequest))
    return versions_page(name, form) if form.refusal else _to_the_model(name)


@form_route(pages, "/<alias>/delete", "admin")
def remove(name: str, alias: str) -> ResponseReturnValue:
    form = Form("move")
    if form.is_sent:
        with form.catching(), unless_gone():
            call(delete_alias, name, alias, form.checked(RemovalQuery))
    return versions_page(name, form) if form.refusal else _to_the_model(name)


def _to_the_model(name: str) -> ResponseReturnValue:
    return redirect(url_for("console.models.show", name=name), 303)
