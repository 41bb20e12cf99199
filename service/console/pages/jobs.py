"""Jobs: the list, live progress, and a comparison's ranking.

A finished job forgets its request, so the form's fields ride along in the query of the job's page.
"""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.api.context import current_service
from service.api.routing import needs
from service.api.schemas.registry import JOB_STATUSES, JobsQuery
from service.console.commands import curl
from service.console.forms import (
    PAGE_ITEMS,
    Fields,
    carried,
    checked,
    learning_options,
    model_name,
    submitted,
    train_route,
)
from service.errors import ApiError

pages = Blueprint("jobs", __name__)


def follow(job_id: str, fields: Sequence[tuple[str, str]] = ()) -> ResponseReturnValue:
    """To the job's page, which moves on by itself to whatever the job makes."""
    query = urlencode([("follow", "1"), *fields])
    return redirect(f"{url_for('console.jobs.show', job_id=job_id)}?{query}", 303)


@pages.get("/console/jobs")
@needs("train")
def index() -> str:
    query = checked(JobsQuery())
    status = query.get("status")
    return render_template(
        "jobs/jobs.html",
        page=current_service().jobs.list(PAGE_ITEMS, query.get("after"), status),
        status=status,
        statuses=JOB_STATUSES,
        command=curl(f"/v1/jobs?status={status}" if status else "/v1/jobs"),
    )


@pages.get("/console/jobs/<job_id>")
@needs("train")
def show(job_id: str) -> ResponseReturnValue:
    job, fields = current_service().jobs.get(job_id), submitted()
    product = _product(job)
    if product and "follow" in fields:
        return redirect(product)
    ranking = job["result"] and job["result"].get("ranking")
    command = ranking and _train_command(ranking[0]["classifier"], fields)
    return render_template(
        "jobs/job.html",
        job=job,
        product=product,
        form=_form(job["kind"], fields.get("dataset")),
        dataset_id=command and fields["dataset"],
        train_command=command,
        carried=carried(fields),
        span=ranking and _span(ranking, job["result"]["metric"]),
        command=curl(f"/v1/jobs/{job_id}"),
        curl=curl,
    )


@pages.post("/console/jobs/<job_id>")
@needs("train")
def cancel(job_id: str) -> ResponseReturnValue:
    current_service().jobs.cancel(job_id)
    return redirect(_with_query(url_for(".show", job_id=job_id)), 303)


def _with_query(path: str) -> str:
    return f"{path}?{urlencode(list(request.args.items(multi=True)))}".removesuffix("?")


def _product(job: dict[str, Any]) -> str | None:
    """The page of what the job has stored."""
    if job["status"] == "succeeded" and job["kind"] == "train":
        return url_for("console.versions.show", name=job["result"]["name"], number=job["result"]["version"])
    if job["status"] == "succeeded" and job["kind"] == "dataset":
        return url_for("console.learning.compare", dataset_id=job["result"]["id"])
    return None


def _form(kind: str, dataset_id: str | None) -> str | None:
    """The form that started the job, as it was filled in."""
    if kind == "dataset":
        return url_for("console.datasets.start", reading=1)
    if dataset_id and kind in ("compare", "train"):
        return _with_query(url_for(f"console.learning.{kind}", dataset_id=dataset_id))
    return None


def _train_command(classifier: str, fields: Fields) -> str | None:
    """None if the comparison's table is unknown or gone.

    The winner is tuned again, so that its version gets a score that is corrected for the tuning.
    """
    schema, path = train_route(classifier)
    try:
        dataset = current_service().store.datasets.get(fields.get("dataset", ""))
        return curl(
            path, {"name": model_name(dataset), "grid": "auto"} | learning_options(schema, dataset, fields)
        )
    except ApiError:
        return None


def _span(ranking: list[dict[str, Any]], metric: str) -> tuple[float, float]:
    """The start and the length of an axis that holds every score and interval."""
    ends = [
        value
        for entry in ranking
        for value in (entry["metrics"].get(metric), *(entry["intervals"].get(metric) or ()))
        if value is not None
    ] or [0]
    return min(ends), max(ends) - min(ends) or 1
