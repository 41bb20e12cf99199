"""Actions that are safe to repeat, as a double click or a reload does.

A job is started once for each filling-in of a form. Any other change counts as done if its result is there.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.api.payload import Payload
from service.api.replies import Reply
from service.api.routes.jobs import get_job
from service.console.forms import Form
from service.console.lookups import is_product_deleted
from service.errors import ApiError
from service.operations.learning.submit import LEARNING_KINDS, digest_of
from service.operations.sources import file_sha256

# A job that fails within the wait shows its fault on the form, which is then still filled in. Learning from a
# stored table needs only the short wait, as its job's page can fill the form in again.
_SHORT_WAIT_SECONDS, _LONG_WAIT_SECONDS = 1, 20


def set_header(name: str, value: str) -> None:
    """Give the request a header that a form cannot send, before it is handed to a view of the API."""
    request.environ[f"HTTP_{name.upper().replace('-', '_')}"] = value


def start_job(form: Form, view: Callable[..., Reply], payload: Payload, **onward: Any) -> ResponseReturnValue:
    """Start a job through a view of the API, and lead to the job's page, with `onward` in its query.

    The idempotency key is made of the form's token and all that it asks for, so the same form sent again
    leads to the same job, and a changed one starts another. So does the same form, once its job has been
    cancelled or what that stored has been deleted.
    """
    checksum = None if payload.file is None else _checksum(payload.file)
    key = digest_of(form.fields.get("token", form.token), request.path, form.fields.to_dict(False), checksum)
    job = _submit(view, payload, key)
    can_resubmit = not isinstance(payload.file, Path)  # submitting takes a spooled file away
    while can_resubmit and (job["status"] == "cancelled" or is_product_deleted(job)):
        job = _submit(view, payload, digest_of(key, job["id"]))
    can_refill = job["kind"] in LEARNING_KINDS and payload.file is None
    set_header("Prefer", f"wait={_SHORT_WAIT_SECONDS if can_refill else _LONG_WAIT_SECONDS}")
    if (job := get_job(job["id"]))["status"] == "failed":
        raise ApiError.from_document(job["error"])
    return redirect(url_for("console.jobs.show", job_id=job["id"], follow=1, **onward), 303)


def _checksum(file: Path | bytes) -> str:
    return file_sha256(file) if isinstance(file, Path) else hashlib.sha256(file).hexdigest()


def _submit(view: Callable[..., Reply], payload: Payload, key: str) -> dict[str, Any]:
    set_header("Idempotency-Key", key)
    set_header("Prefer", "respond-async")
    return orjson.loads(view(payload=payload).content)


@contextmanager
def unless_done(is_done: Callable[[], bool] | None = None) -> Iterator[None]:
    """Ignore the refusal that a change meets when it is sent again.

    That is a 409 while `is_done()` holds. Without `is_done`, it is the 404 that a second deletion gets.
    """
    try:
        yield
    except ApiError as error:
        if not (error.status == 409 and is_done() if is_done else error.status == 404):
            raise
