"""Jobs: their list, their progress, and results that have no other page, such as a ranking."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import current_service
from service.api.routing import needs
from service.api.schemas.registry import JOB_STATUSES, JobsQuery
from service.console import choices, suggestions
from service.console.charts import axis_over
from service.console.forms import PAGE_ITEMS, Form
from service.console.lookups import is_product_deleted
from service.console.pages.learning import command_of, form_context, train_route
from service.errors import unless_missing
from service.store.database.pages import Record
from service.store.registry.names import parse_ref

pages = Blueprint("jobs", __name__, url_prefix="/console/jobs")

_FORMS = {"train": "train", "train-best": "table", "compare": "table"}  # the view that starts each kind


@pages.get("")
@needs("train")
def index() -> str:
    query, service = Form().checked(JobsQuery()), current_service()
    page = service.jobs.list(PAGE_ITEMS, query.get("after"), query.get("status"))
    # A wide table's record is large, so the names come from the summaries of the newest tables.
    names = {dataset["id"]: dataset["name"] for dataset in service.store.datasets.list(1000)["items"]}
    return render_template(
        "jobs/jobs.html", page=page, status=query.get("status"), statuses=JOB_STATUSES, table_names=names
    )


@pages.get("/<job_id>")
@needs("train")
def show(job_id: str) -> ResponseReturnValue:
    """Show a job. With `follow`, go on to what it has made or, if it was refused, back to its form."""
    service = current_service()
    job = service.jobs.get(job_id)
    dataset = unless_missing(service.store.datasets.get, job["request"].get("dataset", ""))
    is_deleted, form_address = is_product_deleted(job), None
    product = None if is_deleted else _product_address(job)
    if dataset and job["kind"] in _FORMS:
        view = f"console.learning.{_FORMS[job['kind']]}"
        form_address = url_for(view, dataset_id=dataset["id"], job=job_id, name=request.args.get("name"))
    following = form_address if job["status"] == "failed" else product
    if following and "follow" in request.args:
        return redirect(following)
    context: dict[str, Any] = {
        "job": job,
        "dataset": dataset,
        "product": product,
        "is_deleted": is_deleted,
        "form_address": form_address,
    }
    if job["status"] == "succeeded" and job["kind"] == "compare" and job["result"]["ranking"]:
        context["axis"] = _score_axis(job["result"]["ranking"], job["result"]["metric"])
        context |= _training_the_winner(job, dataset) if dataset else {}
    if job["status"] == "succeeded" and job["kind"] == "challenge":
        context |= _promotion(job)
    return render_template("jobs/job.html", **context)


@pages.post("/<job_id>")
@needs("train")
def cancel(job_id: str) -> ResponseReturnValue:
    if Form().is_sent:
        current_service().jobs.cancel(job_id)
    return redirect(url_for(".show", job_id=job_id, name=request.args.get("name")), 303)


def _product_address(job: Record) -> str | None:
    """Return the page of what the job has stored."""
    kind, result = job["kind"] if job["status"] == "succeeded" else None, job["result"]
    if kind in ("train", "train-best"):
        return url_for("console.versions.show", name=result["name"], number=result["version"])
    if kind == "dataset":
        return url_for("console.learning.table", dataset_id=result["id"])
    if kind == "log-dataset":
        return url_for("console.retraining.retrain", name=job["request"]["log"], dataset=result["id"])
    return None


def _training_the_winner(job: Record, dataset: Record) -> dict[str, Any]:
    """Make the form that trains a comparison's winner. It is tuned again, for an honest score."""
    form = Form("learn", choices.fields_of(job["request"], dataset))
    name = request.args.get("name") or suggestions.suggested_name(dataset, job["request"].get("target"))
    classifier = job["result"]["ranking"][0]["classifier"]
    form.fields.setdefault("task", "classification")  # as it was compared
    form.fields.update({"classifier": classifier, "grid": "auto", "name": name})
    command = command_of(form, dataset, *train_route(classifier))
    return {"form": form, "command": command, **form_context(form, dataset)}


def _promotion(job: Record) -> dict[str, Any]:
    """Describe the move of an alias that would put a challenger in its champion's place."""
    challenger, champion = parse_ref(job["result"]["model"]), parse_ref(job["request"]["champion"])
    aliases = unless_missing(current_service().store.aliases.list, challenger.name) or []
    alias = champion.alias if champion.name == challenger.name else None
    current = next((each["model"] for each in aliases if each["alias"] == alias), None)
    return {"challenger": challenger, "alias": alias, "current": current}


def _score_axis(ranking: list[Record], metric: str) -> tuple[float, float]:
    scores = [entry["metrics"].get(metric) for entry in ranking]
    return axis_over(scores + [end for entry in ranking for end in entry["intervals"].get(metric) or ()])
