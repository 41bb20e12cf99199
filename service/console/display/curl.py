"""The curl command that does what a page does."""

import json
import shlex
from urllib.parse import urlencode

from flask import request

from service.api.context import current_service
from service.console.forms import READING, Form, Options


def _origin() -> str:
    """Return the address that the browser used. uvicorn itself heeds only a proxy on loopback."""
    is_secure = request.is_secure or request.headers.get("X-Forwarded-Proto", "").startswith("https")
    return f"{'https' if is_secure else 'http'}://{request.host}"


def curl(path: str, body: object = None, *, method: str | None = None, words: str = "") -> str:
    """Write a command. `words` are further arguments, already quoted. The key itself is never shown."""
    lines = ["curl " + (f"-X {method} " if method else "") + shlex.quote(_origin() + path)]
    if not current_service().settings.no_auth:
        lines.append('-H "Authorization: Bearer $CLASSIFYD_API_KEY"')
    if body is not None:
        lines.append("-d " + shlex.quote(json.dumps(body, ensure_ascii=False)))
    return " \\\n  ".join([*lines, words] if words else lines)


def curl_with_query(path: str, query: dict[str, str], method: str | None = None) -> str:
    return curl(f"{path}?{urlencode(query)}" if query else path, method=method)


def curl_with_table(path: str, form: Form, options: Options, words: str = "") -> str:
    """Write a command that sends the options with the form's table: its file, or else a stored dataset."""
    if "dataset" in form.fields and "file" not in form.fields:
        return curl(path, {"dataset": form.fields["dataset"], **options}, words=words)
    file_name = form.fields.get("file", "table.csv")
    if any(mark in file_name for mark in ',;"'):  # curl reads these as its own syntax, unless quoted
        file_name = json.dumps(file_name, ensure_ascii=False)
    parts = ["-F", f"file=@{file_name}"]
    for name, value in (options | form.texts(READING)).items():
        parts += ["--form-string", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return curl(path, words=f"{shlex.join(parts)} {words}".strip())
