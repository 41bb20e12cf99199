"""After a release: the prediction log, outcomes, drift, health, retraining and challenges."""

from dataclasses import replace
from io import BytesIO
from typing import Any
from urllib.parse import urlencode

from flask import request

from service.api.auth import require_scope
from service.api.context import caller, current_service, wants_csv
from service.api.payload import Payload, load
from service.api.replies import Reply
from service.api.routes.jobs import run_job
from service.api.routing import TEXT, Resource
from service.api.schemas import monitoring as schemas
from service.api.schemas.answers import monitoring as answers
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.learning import Version
from service.api.schemas.learning import TrainBestRequest, classifier_requests
from service.errors import ApiError
from service.operations.monitoring import challenge, drift, health, predictions
from service.operations.monitoring.releases import retraining_request
from service.operations.monitoring.window import log_of
from service.operations.workload import bounded_work
from service.store.prediction_log.catalogue import LogSettings

resource = Resource("monitoring", __name__)

_NAME, _REF = "/v1/models/{name}", "/v1/models/{ref}"
_PREDICTIONS = {"application/json": page_of(answers.LoggedPrediction), "text/csv": TEXT}


@resource.operation(f"PUT {_NAME}/log", scope="admin", body=schemas.LogRequest, answers={200: answers.Log})
def set_log(name: str, payload: Payload) -> dict[str, Any]:
    """Log every prediction by any version of a model, through any protocol."""
    return _described(current_service().store.log.start(name, **payload.options))


@resource.operation(f"GET {_NAME}/log", scope="train", answers={200: answers.Log})
def get_log(name: str) -> dict[str, Any]:
    """A log's settings, or 404 if it is off."""
    settings = current_service().store.log.settings(name)
    if not (settings and settings.is_on):
        raise ApiError.at(404, f"The prediction log of {name} is off. An admin can turn it on with PUT.")
    return _described(settings)


@resource.operation(f"DELETE {_NAME}/log", scope="admin", answers={204: None})
def delete_log(name: str) -> Any:
    """Stop logging. What is logged can be read until it expires."""
    current_service().store.log.stop(name)
    return "", 204


def _described(settings: LogSettings) -> dict[str, Any]:
    return {key: value for key, value in settings._asdict().items() if key != "is_on"}


@resource.operation(
    f"GET {_NAME}/predictions", scope="train", query=schemas.PredictionsQuery, answers={200: _PREDICTIONS}
)
def list_predictions(name: str, query: dict[str, Any]) -> dict[str, Any] | Reply:
    """Find logged predictions, the newest call first.

    With `Accept: text/csv` the answer is CSV, and a `Link` header leads to the next page.
    """
    service, as_csv = current_service(), wants_csv()
    query.setdefault("limit", schemas.LARGEST_PAGE if as_csv else schemas.DEFAULT_PAGE)
    with bounded_work():
        page = predictions.list_predictions(service.store, service.cache.get, name, query)
    if not as_csv:
        return page
    file, headers = BytesIO(), [("Content-Type", "text/csv; charset=utf-8")]
    predictions.write_csv(page["items"], file)
    if page["next"]:
        following = urlencode(request.args.to_dict() | {"after": page["next"]})
        headers.append(("Link", f'<{request.path}?{following}>; rel="next"'))
    return Reply(file.getvalue(), 200, headers)


@resource.operation(
    f"DELETE {_NAME}/predictions", scope="admin", query=schemas.ErasureQuery, answers={204: None}
)
def erase_predictions(name: str, query: dict[str, Any]) -> Any:
    """Erase one ID's predictions and outcomes from the log's files."""
    predictions.erase(current_service().store, name, query["id"])
    return "", 204


@resource.operation(
    f"POST {_NAME}/outcomes",
    scope="train",
    body=schemas.OutcomesRequest,
    answers={200: answers.OutcomesReceipt},
    is_job=True,
)
def add_outcomes(name: str, payload: Payload) -> Reply:
    """Record what happened: a table with the log's `id` column, the target, and optionally `time`.

    An outcome belongs to its ID's last prediction before its time, and a later one replaces it.
    """
    log_of(current_service().store, name, needs_id=True)
    return run_job("outcomes", payload, name=name)


@resource.operation(
    f"GET {_NAME}/health", scope="train", query=schemas.HealthQuery, answers={200: answers.ModelHealth}
)
def get_model_health(name: str, query: dict[str, Any]) -> dict[str, Any]:
    """Rows, drift, and expected and realised metrics for each period of the log."""
    service = current_service()
    with bounded_work(is_large=True):
        return health.health(service.store, service.cache.get, name, query)


@resource.operation(
    f"POST {_REF}/drift", scope="train", body=schemas.DriftRequest, answers={200: answers.DriftReport}
)
def check_drift(ref: str, payload: Payload) -> dict[str, Any]:
    """Compare a table, and the answers for it, with a version's training rows."""
    service, source = current_service(), payload.table()
    with bounded_work(source=source):
        return drift.drift(service.cache.get(ref), source, service.limits)


@resource.operation(
    f"POST {_REF}/retrain", scope="train", body=schemas.RetrainRequest, answers={201: Version}, is_job=True
)
def retrain(ref: str, payload: Payload) -> Reply:
    """Train the name's next version on a new table, by this version's recipe.

    An option that is given overrides the recipe's, and null drops it.
    """
    kind, options = retraining_request(current_service().store, ref, payload.options)
    if kind == "train-best":
        return run_job(kind, replace(payload, options=load(TrainBestRequest(), options)))
    classifier = options.pop("classifier")
    checked = load(classifier_requests(classifier)[0](), options)
    return run_job(kind, replace(payload, options=checked), classifier=classifier)


@resource.operation(
    f"POST {_REF}/challenge",
    scope="train",
    body=schemas.ChallengeRequest,
    answers={200: answers.Challenge},
    is_job=True,
)
def challenge_champion(ref: str, payload: Payload) -> Reply:
    """Compare this version with a champion on labelled rows that neither was trained on."""
    if payload.options.get("promote"):
        require_scope(caller(), "admin", "Promoting a version")
    versions = challenge.resolve(current_service().store, ref, payload.options, caller().name)
    return run_job("challenge", payload, **versions)
