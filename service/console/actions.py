"""Actions that are safe to repeat, as a double click or a reload does.

A job is started once for each filling-in of a form. Any other change counts as done if its result is there.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.api.payload import envelope_of
from service.api.routing import View, needs
from service.console.calls import call, is_product_deleted
from service.console.forms import Form, Upload
from service.errors import ApiError
from service.jobs.client import Job
from service.operations.access import Command
from service.operations.jobs import Queued, digest_of, get_job
from service.operations.learning.commands import LEARNING_KINDS
from service.operations.sources import file_sha256

# A job that fails within the wait shows its fault on the form, which is then still filled in. Learning from a
# stored table needs only the short wait, as its job's page can fill the form in again.
_SHORT_WAIT_SECONDS = 1
_LONG_WAIT_SECONDS = 20


def form_route(pages: Blueprint, rule: str, scope: str) -> Callable[[View], View]:
    """Declare the address that a form posts to. The view acts only if its form `is_sent`.

    A refusal leaves that address in the browser, so it also answers a GET, with the form's page.
    """
    return lambda view: pages.route(rule, methods=["GET", "POST"])(needs(scope)(view))


def start_job(
    form: Form, command: Command[..., Queued[Any]], *arguments: Any, file: Upload = None, **onward: Any
) -> ResponseReturnValue:
    """Call a command that starts a job, and lead to the job's page, with `onward` in its query.

    The idempotency key is made of the form's token and all that it asks for, so the same form sent again
    leads to the same job, and a changed one starts another. So does the same form, once its job has been
    cancelled or what that stored has been deleted.
    """

    def submit(key: str) -> Job:
        queued = call(command, *arguments, replace(envelope_of(file), idempotency_key=key))
        return call(get_job, queued.id)

    token = form.fields.get("token", form.token)
    key = digest_of(token, request.path, form.fields.to_dict(False), _checksum(file))
    job = submit(key)
    can_resubmit = not isinstance(file, Path)  # submitting takes a spooled file away
    while can_resubmit and (job["status"] == "cancelled" or is_product_deleted(job)):
        job = submit(digest_of(key, job["id"]))
    can_refill = job["kind"] in LEARNING_KINDS and file is None
    job = call(get_job, job["id"], _SHORT_WAIT_SECONDS if can_refill else _LONG_WAIT_SECONDS)
    if job["status"] == "failed" and job["error"]:
        raise ApiError.from_document(job["error"])
    return redirect(url_for("console.jobs.show", job_id=job["id"], follow=1, **onward), 303)


def _checksum(file: Upload) -> str | None:
    if file is None:
        return None
    return file_sha256(file) if isinstance(file, Path) else hashlib.sha256(file).hexdigest()


@contextmanager
def unless_gone() -> Iterator[None]:
    """Ignore the refusal that a second deletion gets."""
    try:
        yield
    except ApiError as error:
        if error.status != 404:
            raise


@contextmanager
def unless_moved_to(version: int | None) -> Iterator[None]:
    """Ignore the refusal that a move of an alias gets if the alias is already where it should go."""
    try:
        yield
    except ApiError as error:
        if error.code != "alias_moved" or error.facts["current"] != version:
            raise
