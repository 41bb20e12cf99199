"""Jobs: their list, their progress, and results that have no other page, such as a ranking."""

from typing import get_args

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from models.selection import Comparison
from service.api.routing import needs
from service.console import choices, suggestions
from service.console.calls import call, find, is_product_deleted, table_names
from service.console.display.charts import axis_over
from service.console.forms import Form, page_query
from service.console.pages.learning import command_of, form_context, train_route
from service.console.pages.models import alias_versions
from service.errors import unless_missing
from service.jobs.client import Job, JobStatus
from service.operations.jobs import JobsQuery, cancel_job, get_job, list_jobs
from service.operations.monitoring.challenge import Challenge
from service.operations.registry.datasets import get_dataset
from service.store.registry.datasets import Dataset
from service.store.registry.names import parse_ref

pages = Blueprint("jobs", __name__, url_prefix="/console/jobs")

_FORMS = {"train": "train", "train-best": "table", "compare": "table"}  # the view that starts each kind


@pages.get("")
@needs("train")
def index() -> str:
    query = page_query(JobsQuery)
    return render_template(
        "jobs/jobs.html",
        page=call(list_jobs, query),
        status=query.get("status"),
        statuses=get_args(JobStatus),
        table_names=table_names(),
    )


@pages.get("/<job_id>")
@needs("train")
def show(job_id: str) -> ResponseReturnValue:
    """Show a job. With `follow`, go on to what it has made or, if it was refused, back to its form."""
    job = call(get_job, job_id)
    dataset_id = job["request"].get("dataset")  # a refresh may have null
    dataset = find(get_dataset, dataset_id) if dataset_id else None
    is_deleted = is_product_deleted(job)
    form_address = None
    product = None if is_deleted else _product_address(job)
    if dataset and job["kind"] in _FORMS:
        view = f"console.learning.{_FORMS[job['kind']]}"
        form_address = url_for(view, dataset_id=dataset["id"], job=job_id, name=request.args.get("name"))
    if job["kind"] == "refresh":
        form_address = url_for("console.health.show", name=job["request"]["name"], _anchor="refresh")
    following = form_address if job["status"] == "failed" and job["kind"] in _FORMS else product
    if following and "follow" in request.args:
        return redirect(following)
    context: dict[str, object] = {
        "job": job,
        "dataset": dataset,
        "product": product,
        "is_deleted": is_deleted,
        "form_address": form_address,
    }
    if job["status"] == "succeeded" and job["kind"] == "compare" and job["result"]["ranking"]:
        context["axis"] = _score_axis(job["result"])
        context |= _training_the_winner(job, dataset) if dataset else {}
    if job["status"] == "succeeded" and job["kind"] == "challenge":
        context |= _promotion(job["result"], job["result"]["model"], job["request"]["champion"])
    if job["status"] == "succeeded" and job["kind"] == "refresh" and job["result"]["challenge"]:
        in_use = f"{job['request']['name']}@{job['request']['alias']}"
        context |= _promotion(job["result"]["challenge"], job["result"]["model"], in_use)
    return render_template("jobs/job.html", **context)


@pages.post("/<job_id>")
@needs("train")
def cancel(job_id: str) -> ResponseReturnValue:
    if Form().is_sent:
        call(cancel_job, job_id)
    return redirect(url_for(".show", job_id=job_id, name=request.args.get("name")), 303)


def _product_address(job: Job) -> str | None:
    """Return the page of what the job has stored."""
    kind = job["kind"] if job["status"] == "succeeded" else None
    result = job["result"]
    if kind in ("train", "train-best"):
        return url_for("console.versions.show", name=result["name"], number=result["version"])
    if kind == "dataset":
        return url_for("console.learning.table", dataset_id=result["id"])
    if kind == "log-dataset":
        return url_for("console.retraining.retrain", name=job["request"]["log"], dataset=result["id"])
    return None


def _training_the_winner(job: Job, dataset: Dataset) -> dict[str, object]:
    """Make the form that trains a comparison's winner. It is tuned again, for an honest score."""
    form = Form("learn", choices.fields_of(job["request"], dataset))
    name = request.args.get("name") or suggestions.suggested_name(dataset, job["request"].get("target"))
    classifier = job["result"]["ranking"][0]["classifier"]
    form.fields.setdefault("task", "classification")  # as it was compared
    form.fields.update({"classifier": classifier, "grid": "auto", "name": name})
    command = command_of(form, dataset, *train_route(classifier))
    return {"form": form, "command": command, **form_context(form, dataset)}


def _promotion(challenge: Challenge, challenger_id: str, champion_ref: str) -> dict[str, object]:
    """Describe a verdict, and the move of an alias that would put the challenger in its champion's place."""
    challenger = parse_ref(challenger_id)
    champion = parse_ref(champion_ref)
    alias = champion.alias if champion.name == challenger.name else None
    number = (unless_missing(alias_versions, challenger.name) or {}).get(alias or "")
    return {
        "result": {**challenge, "model": challenger_id},  # a refresh judges by a trial model
        "challenger": challenger,
        "champion_ref": champion_ref,
        "alias": alias,
        "current": number and f"{challenger.name}:{number}",
    }


def _score_axis(comparison: Comparison) -> tuple[float, float]:
    metric = comparison["metric"]
    scores = [entry["metrics"].get(metric) for entry in comparison["ranking"]]
    ends = [end for entry in comparison["ranking"] for end in entry["intervals"].get(metric) or ()]
    return axis_over([*scores, *ends])
