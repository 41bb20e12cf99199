"""One version: its scores, a form to try a row, its plots, and its release."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from models.errors import InvalidInput
from service.api.context import caller, current_service
from service.api.replies import as_api_error
from service.api.routes.plots import list_plots
from service.api.routing import needs
from service.console import trial
from service.console.commands import curl
from service.console.forms import submitted
from service.errors import ApiError
from service.operations.serving.served_model import ServedModel
from service.plots.kinds import chosen_axes

pages = Blueprint("versions", __name__, url_prefix="/console/models/<name>/<number>")

RELEASE = "production"


@pages.route("", methods=["GET", "POST"])
@needs("predict")
def show(name: str, number: str) -> ResponseReturnValue:
    service, sees_rows = current_service(), caller().allows("train")
    model = service.cache.get(f"{name}:{number}")
    cells = trial.cells_of(model, submitted() if request.method == "POST" else None, sees_rows)
    body = trial.request_of(model, cells, sees_rows)
    outcome = error = None
    if request.method == "POST":
        try:
            outcome = trial.outcome_of(service, model, body)
        except (ApiError, InvalidInput) as raised:
            error = as_api_error(raised)
    aliases = {alias["alias"]: alias["version"] for alias in service.store.aliases.list(name)}
    release = {"version": model.record["version"], "expect": aliases.get(RELEASE)}
    page = render_template(
        "versions/version.html",
        version=model.record,
        aliases=[alias for alias, version in aliases.items() if version == release["version"]],
        release=release,
        release_command=curl(f"/v1/models/{name}/aliases/{RELEASE}", release, method="PUT"),
        cells=cells,
        outcome=outcome,
        error=error and error.document(),
        command=curl(f"/v1/models/{model.id}/predict", body),
        plots=_plots(model) if sees_rows else None,
        curl=curl,
    )
    return page, error.status if error else 200


def _plots(model: ServedModel) -> list[dict[str, Any]]:
    """Each with its `chosen` axes. The query gives one as `regions.x=2`: a position among the choices."""
    plots = list_plots(model.id)["items"]
    for plot in plots:
        by_position = {str(position): choice for position, choice in enumerate(plot["choices"])}
        asked = {axis: request.args.get(f"{plot['kind']}.{axis}", "") for axis in plot["axes"]}
        given = {axis: by_position[at] for axis, at in asked.items() if at in by_position}
        if len(set(given.values())) < len(given):
            del given["y"]
        plot["chosen"] = chosen_axes(model, plot["kind"], given)
    return plots


@pages.post("/delete")
@needs("admin")
def delete(name: str, number: str) -> ResponseReturnValue:
    current_service().store.models.delete(f"{name}:{number}")
    return redirect(url_for("console.models.index"), 303)
