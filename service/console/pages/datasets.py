"""The first page, and stored tables."""

from pathlib import Path
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.payload import Payload, load, scratch_file
from service.api.routes.jobs import start_job
from service.api.routing import needs
from service.api.schemas.tables import NewDataset
from service.console import example
from service.console.commands import curl
from service.console.forms import PAGE_ITEMS, page_cursor, submitted, values_of
from service.console.pages.jobs import follow
from service.errors import ApiError

pages = Blueprint("datasets", __name__)

_READING = ("header", "delimiter", "decimal", "date_order", "encoding", "sheet")


@pages.get("/")
@needs("predict")
def start() -> ResponseReturnValue:
    if not caller().allows("train"):
        return redirect(url_for("console.models.index"))
    return _start_page()


def _start_page(error: dict[str, Any] | None = None) -> str:
    return render_template(
        "tables/start.html",
        datasets=current_service().store.datasets.list(5)["items"],
        command=curl("/v1/datasets", options="-F file=@churn.csv -F name=churn.csv"),
        fields=submitted(),
        error=error,
    )


@pages.post("/console/datasets")
@needs("train")
def upload() -> ResponseReturnValue:
    reading = values_of(NewDataset(), submitted(), _READING)
    try:
        file = request.files.get("file")
        if not (file and file.filename):
            raise ApiError.at(422, "Choose a file first.", field="file")
        file.stream.flush()
        return _store(Path(file.stream.name), file.filename[-200:], reading)
    except ApiError as error:
        return _start_page(error.document()), error.status


@pages.post("/console/example")
@needs("train")
def take_example() -> ResponseReturnValue:
    file = scratch_file()
    file.write_bytes(example.churn_csv())
    return _store(file, example.NAME, {})


def _store(file: Path, name: str, reading: dict[str, Any]) -> ResponseReturnValue:
    return follow(start_job("dataset", Payload(load(NewDataset(), {"name": name, **reading}), file)))


@pages.get("/console/datasets")
@needs("train")
def index() -> str:
    page = current_service().store.datasets.list(PAGE_ITEMS, page_cursor())
    return render_template("tables/datasets.html", page=page, command=curl("/v1/datasets"))


@pages.post("/console/datasets/<dataset_id>/delete")
@needs("admin")
def delete(dataset_id: str) -> ResponseReturnValue:
    current_service().store.datasets.delete(dataset_id)
    return redirect(url_for(".index"), 303)
