"""The first page, and stored tables."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.api.context import caller
from service.api.routing import needs
from service.console import example
from service.console.actions import form_route, start_job, unless_gone
from service.console.calls import call, newest_tables
from service.console.display.curl import curl_with_table
from service.console.forms import READING, Form, Options, page_query
from service.console.pages import learning
from service.operations.registry.datasets import (
    DatasetRequest,
    add_dataset,
    delete_dataset,
    get_dataset,
    list_datasets,
)
from service.operations.registry.rereading import reread_dataset
from service.operations.shapes import check, schema_of
from service.operations.shapes.common import PageQuery

pages = Blueprint("datasets", __name__)

_RECENT_TABLES = 5
_LONGEST_NAME = 200


@pages.get("/")
@needs("predict")
def start() -> ResponseReturnValue:
    return upload() if caller().allows("train") else redirect(url_for("console.models.index"))


@pages.post("/console/datasets")
@needs("train")
def upload() -> ResponseReturnValue:
    form = Form()
    command = None
    with form.catching():
        options = _options(form, form.fields.get("file", "table.csv"))
        command = curl_with_table("/v1/datasets", form, options)
        if form.is_sent:
            request, file = form.with_table(schema_of(DatasetRequest), options)
            return start_job(form, add_dataset, request, file=file)
    recent = newest_tables(_RECENT_TABLES)
    return form.page("tables/start.html", datasets=recent, command=command)


def _options(form: Form, file_name: str) -> Options:
    """Return how to read a file, and what to call it if it is new. Each sheet gets a name of its own."""
    reading = form.values(schema_of(DatasetRequest), READING)
    name = f"{file_name} [{reading['sheet']}]" if "sheet" in reading else file_name
    return {"name": name[-_LONGEST_NAME:], "rename": False, **reading}


@form_route(pages, "/console/example", "train")
def take_example() -> ResponseReturnValue:
    form = Form()
    if not form.is_sent:
        return redirect("/", 303)
    return start_job(
        form, add_dataset, DatasetRequest(name=example.NAME, rename=False), file=example.churn_csv()
    )


@form_route(pages, "/console/datasets/<dataset_id>/reread", "train")
def reread(dataset_id: str) -> ResponseReturnValue:
    """Read the stored file in another way, so that it need not be uploaded twice."""
    form = Form("reread")
    dataset = call(get_dataset, dataset_id)
    if form.is_sent:
        with form.catching():
            file_name = dataset["name"] or dataset_id
            if "sheet" in form.fields:
                file_name = file_name.removesuffix(f" [{dataset['layout'].get('sheet')}]")
            return start_job(
                form, reread_dataset, dataset_id, check(DatasetRequest, _options(form, file_name))
            )
    return learning.table_page(form, dataset)


@pages.get("/console/datasets")
@needs("train")
def index() -> str:
    return render_template("tables/datasets.html", page=call(list_datasets, page_query(PageQuery)))


@form_route(pages, "/console/datasets/<dataset_id>/delete", "admin")
def delete(dataset_id: str) -> ResponseReturnValue:
    if not Form().is_sent:
        return redirect(url_for("console.learning.table", dataset_id=dataset_id), 303)
    with unless_gone():
        call(delete_dataset, dataset_id)
    return redirect(url_for(".index"), 303)
