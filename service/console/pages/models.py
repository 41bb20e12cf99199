"""Models by name, and their versions side by side."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from service.api.routing import needs
from service.console.calls import call, find
from service.console.display.differences import differences
from service.console.forms import Form, page_query
from service.operations.overviews import describe_aliases
from service.operations.registry.aliases import list_aliases
from service.operations.registry.versions import (
    ModelsQuery,
    VersionsQuery,
    get_model,
    list_models,
    list_versions,
)

pages = Blueprint("models", __name__, url_prefix="/console/models")

_PAGE_VERSIONS = 25  # each one's whole record is read
_MOST_ALIASES = 20  # shown with their history, which takes a query each
_SIDE_BY_SIDE = ("accuracy", "roc_auc", "f1", "rmse", "mae", "r2")


@pages.get("")
@needs("predict")
def index() -> str:
    return render_template("models/models.html", page=call(list_models, page_query(ModelsQuery)))


@pages.get("/<name>")
@needs("predict")
def show(name: str) -> ResponseReturnValue:
    return versions_page(name, Form())


def model_page(tab: str, name: str, form: Form, **context: object) -> ResponseReturnValue:
    """Render one of the tabs that share a model's heading."""
    return form.page(f"models/{tab}.html", name=name, newest=call(get_model, name), **context)


def versions_page(name: str, form: Form) -> ResponseReturnValue:
    page = call(list_versions, name, page_query(VersionsQuery, _PAGE_VERSIONS))
    versions = [version for item in page["items"] if (version := find(get_model, item["id"]))]
    measured = {
        key for version in versions if version["validation"] for key in version["validation"]["metrics"]
    }
    aliases = call(describe_aliases, name, _MOST_ALIASES)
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
        further_aliases=[alias for alias in call(list_aliases, name)["items"] if alias["alias"] not in shown],
    )


def alias_versions(name: str) -> dict[str, int]:
    """Return the version that each of a model's aliases points at."""
    return {alias["alias"]: alias["version"] for alias in call(list_aliases, name)["items"]}
