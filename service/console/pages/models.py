"""Models by name: their versions side by side, and their aliases."""

from functools import partial
from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.routing import needs
from service.api.schemas.registry import AliasRequest, ModelsQuery, RollbackRequest
from service.console.actions import unless_done
from service.console.differences import differences
from service.console.forms import PAGE_ITEMS, Form, page_cursor
from service.errors import unless_missing

pages = Blueprint("models", __name__, url_prefix="/console/models")

RELEASE = "production"  # the alias that the console offers to move
_PAGE_VERSIONS = 25  # each one's whole record is read
_MOST_ALIASES = 20  # shown with their history, which takes a query each
_SIDE_BY_SIDE = ("accuracy", "roc_auc", "f1", "rmse", "mae", "r2")


@pages.get("")
@needs("predict")
def index() -> str:
    page = current_service().store.models.list_models(PAGE_ITEMS, Form().checked(ModelsQuery()).get("after"))
    return render_template("models/models.html", page=page)


@pages.get("/<name>")
@needs("predict")
def show(name: str) -> ResponseReturnValue:
    return _page(name, Form())


def model_page(tab: str, name: str, form: Form, **context: Any) -> ResponseReturnValue:
    """Render one of the tabs that share a model's heading."""
    newest = current_service().store.models.record(name)
    return form.page(f"models/{tab}.html", name=name, newest=newest, **context)


def _page(name: str, form: Form) -> ResponseReturnValue:
    store = current_service().store
    page = store.models.list_versions(name, _PAGE_VERSIONS, page_cursor())
    versions = [each for item in page["items"] if (each := unless_missing(store.models.record, item["id"]))]
    measured = {key for version in versions for key in (version["validation"] or {}).get("metrics", ())}
    aliases = store.aliases.ever_set(name, _MOST_ALIASES)
    shown = {alias["alias"] for alias in aliases}
    return model_page(
        "model",
        name,
        form,
        page=page,
        versions=versions,
        differences=differences(versions),
        metrics=[key for key in _SIDE_BY_SIDE if key in measured],
        aliases=aliases,
        further_aliases=[alias for alias in store.aliases.list(name) if alias["alias"] not in shown],
    )


def _points_at(name: str, alias: str, version: int | None) -> bool:
    aliases = current_service().store.aliases.list(name)
    return any((each["alias"], each["version"]) == (alias, version) for each in aliases)


@pages.post("/<name>/aliases")
@needs("admin")
def set_alias(name: str) -> ResponseReturnValue:
    form = Form("alias")
    with form.catching(lambda fault: fault.get("field", "version")):
        alias, options = form.fields.get("alias", "").strip(), form.checked(AliasRequest())
        with unless_done(partial(_points_at, name, alias, options["version"])):
            current_service().store.aliases.set(name, alias, key_name=caller().name, **options)
        return redirect(url_for(".show", name=name), 303)
    return _page(name, form)


@pages.post("/<name>/aliases/<alias>/rollback")
@needs("admin")
def roll_back_alias(name: str, alias: str) -> ResponseReturnValue:
    form = Form(f"rollback {alias}")
    with form.catching(), unless_done(partial(_points_at, name, alias, form.fields.get("to", type=int))):
        expect = form.checked(RollbackRequest())["expect"]
        current_service().store.aliases.rollback(name, alias, expect, caller().name)
    return redirect(url_for(".show", name=name), 303) if form.status == 200 else _page(name, form)


@pages.post("/<name>/aliases/<alias>/delete")
@needs("admin")
def delete_alias(name: str, alias: str) -> ResponseReturnValue:
    with unless_done():
        current_service().store.aliases.delete(name, alias, caller().name)
    return redirect(url_for(".show", name=name), 303)
