"""The first page, and stored tables."""

import shutil
from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller, current_service
from service.api.payload import Payload, load, scratch_file
from service.api.routes.datasets import add_dataset
from service.api.routing import needs
from service.api.schemas.tables import NewDataset
from service.console import example
from service.console.actions import start_job, unless_done
from service.console.commands import curl_with_table
from service.console.forms import PAGE_ITEMS, READING, Form, page_cursor
from service.console.pages import learning
from service.operations.sources import READING_OPTIONS

pages = Blueprint("datasets", __name__)


@pages.get("/")
@needs("predict")
def start() -> ResponseReturnValue:
    return upload() if caller().allows("train") else redirect(url_for("console.models.index"))


@pages.post("/console/datasets")
@needs("train")
def upload() -> ResponseReturnValue:
    form, command = Form(), None
    with form.catching():
        options = _options(form, form.fields.get("file", "table.csv"))
        command = curl_with_table("/v1/datasets", form, options)
        if form.is_sent:
            return start_job(form, add_dataset, form.payload(NewDataset(), options))
    recent = current_service().store.datasets.list(5)["items"]
    return form.page("tables/start.html", datasets=recent, command=command)


def _options(form: Form, file_name: str) -> dict[str, Any]:
    """Return how to read a file and what to call it. A workbook's sheets get names of their own."""
    reading = form.values(NewDataset(), READING)
    name = f"{file_name} [{reading['sheet']}]" if "sheet" in reading else file_name
    return {"name": name[-200:], **reading}


@pages.post("/console/example")
@needs("train")
def take_example() -> ResponseReturnValue:
    return start_job(Form(), add_dataset, Payload({"name": example.NAME}, example.churn_csv()))


@pages.post("/console/datasets/<dataset_id>/reread")
@needs("train")
def reread(dataset_id: str) -> ResponseReturnValue:
    """Store the same file again under other reading options, so that it need not be uploaded twice."""
    form = Form("reread")
    path, before, dataset = current_service().store.datasets.open(dataset_id)
    with form.catching():
        file_name = dataset["name"] or dataset_id
        if "sheet" in form.fields:
            file_name = file_name.removesuffix(f" [{dataset['layout'].get('sheet')}]")
        options = {name: before[name] for name in READING_OPTIONS if name in before}
        options |= load(NewDataset(), _options(form, file_name))
        return start_job(form, add_dataset, Payload(options, shutil.copyfile(path, scratch_file())))
    return learning.table_page(form, dataset)


@pages.get("/console/datasets")
@needs("train")
def index() -> str:
    page = current_service().store.datasets.list(PAGE_ITEMS, page_cursor())
    return render_template("tables/datasets.html", page=page)


@pages.post("/console/datasets/<dataset_id>/delete")
@needs("admin")
def delete(dataset_id: str) -> ResponseReturnValue:
    with unless_done():
        current_service().store.datasets.delete(dataset_id)
    return redirect(url_for(".index"), 303)
