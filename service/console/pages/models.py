"""Models by name: their versions side by side, and their aliases."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.routing import needs
from service.api.schemas.registry import AliasRequest, ModelsQuery, RollbackRequest
from service.console.commands import curl
from service.console.forms import PAGE_ITEMS, checked, page_cursor, submitted

pages = Blueprint("models", __name__, url_prefix="/console/models")

_MOST_ALIASES = 20  # shown with their history, which takes a query each
_SIDE_BY_SIDE = ("accuracy", "roc_auc", "f1", "rmse", "mae", "r2")


@pages.get("")
@needs("predict")
def index() -> str:
    page = current_service().store.models.list_models(PAGE_ITEMS, checked(ModelsQuery()).get("after"))
    return render_template("models/models.html", page=page, command=curl("/v1/models"))


@pages.get("/<name>")
@needs("predict")
def show(name: str) -> str:
    store = current_service().store
    page = store.models.list_versions(name, PAGE_ITEMS, page_cursor())
    measured = {metric for item in page["items"] for metric in (item["validation"] or {}).get("metrics", ())}
    aliases = store.aliases.list(name)
    return render_template(
        "models/model.html",
        name=name,
        page=page,
        metrics=[metric for metric in _SIDE_BY_SIDE if metric in measured],
        aliases=[store.aliases.get(name, alias["alias"]) for alias in aliases[:_MOST_ALIASES]],
        further_aliases=aliases[_MOST_ALIASES:],
        command=curl(f"/v1/models/{name}/versions"),
    )


@pages.post("/<name>/aliases")
@needs("admin")
def set_alias(name: str) -> ResponseReturnValue:
    alias = submitted().get("alias", "").strip()
    current_service().store.aliases.set(name, alias, key_name=caller().name, **checked(AliasRequest()))
    return redirect(url_for(".show", name=name), 303)


@pages.post("/<name>/aliases/<alias>/rollback")
@needs("admin")
def roll_back_alias(name: str, alias: str) -> ResponseReturnValue:
    current_service().store.aliases.rollback(name, alias, checked(RollbackRequest())["expect"], caller().name)
    return redirect(url_for(".show", name=name), 303)


@pages.post("/<name>/aliases/<alias>/delete")
@needs("admin")
def delete_alias(name: str, alias: str) -> ResponseReturnValue:
    current_service().store.aliases.delete(name, alias, caller().name)
    return redirect(url_for(".show", name=name), 303)
