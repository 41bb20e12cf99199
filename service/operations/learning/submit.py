"""Handing a request to the job queue. A web worker spools the table and never parses it."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import orjson

from models import selection
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import check_decision, resolve_params
from service.operations.learning.requests import (
    TrainingRequest,
    is_regression,
    plan_of,
    recipes_of,
    skips_validation,
)
from service.operations.service import Service
from service.operations.sources import TableSource, file_sha256
from service.settings import Settings
from service.tables import JsonRows

LEARNING_KINDS = ("train", "train-best", "cross-validate", "compare")


def submit(
    service: Service,
    kind: str,
    options: Mapping[str, Any],
    source: TableSource | None,
    scratch: Path,
    key_id: str,
    idempotency_key: str | None,
) -> str:
    """Queue a job and return its id. A table that is held in memory is first written to `scratch`."""
    if kind in LEARNING_KINDS:
        _check(kind, cast(TrainingRequest, options), service.settings)
    request = dict(options)
    upload: Path | bytes | None = source.file if source and not source.dataset else None
    if source and source.rows is not None:
        upload = _json_table(request.pop("rows"), request.pop("labels", None))
    if isinstance(upload, bytes):
        scratch.write_bytes(upload)
        upload = scratch
    fingerprint = _fingerprint(kind, request, upload) if idempotency_key else ""
    return service.jobs.submit(kind, request, upload, key_id, idempotency_key, fingerprint)


def _check(kind: str, options: TrainingRequest, settings: Settings) -> None:
    """Refuse what is wrong whatever the data. A compare goes ahead if any of its classifiers can."""
    skips_validation(options)
    plan = plan_of(kind, options, settings)
    regression = is_regression(options)
    selection.check_metric(plan.metric, regression)
    errors = []
    for recipe in recipes_of(options, settings):
        if kind == "train-best" and not regression:  # every candidate is given probabilities
            recipe = replace(recipe, calibrate=True)
        try:
            resolve_params(Recipe(recipe.classifier), settings.max_rows, regression)  # can it do the task?
            check_decision(recipe, regression)
            return selection.check_request(recipe, plan)
        except InvalidInput as error:
            errors.append(error)
    raise errors[0]


def _json_table(rows: JsonRows | list[Any], labels: list[Any] | None) -> bytes:
    """Return the table as JSON without the options, so that its hash is the same under any of them."""
    table = {"rows": orjson.Fragment(rows.text()) if isinstance(rows, JsonRows) else rows}
    return orjson.dumps(table if labels is None else {**table, "labels": labels})


def digest_of(*values: Any) -> str:
    return hashlib.sha256(orjson.dumps(values, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _fingerprint(kind: str, request: Mapping[str, Any], upload: Path | None) -> str:
    return digest_of(kind, request, upload and file_sha256(upload))
