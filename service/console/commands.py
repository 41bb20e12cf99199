"""The curl command that does what a page does."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from flask import request

from service.api.context import current_service


def _origin() -> str:
    """Return the address that the browser used. uvicorn itself heeds only a proxy on loopback."""
    is_secure = request.is_secure or request.headers.get("X-Forwarded-Proto", "").startswith("https")
    return f"{'https' if is_secure else 'http'}://{request.host}"


def curl(path: str, body: Any = None, *, method: str | None = None, options: str = "") -> str:
    """Write a command. `options` are shell words, already quoted. The key itself is never shown."""
    lines = ["curl " + (f"-X {method} " if method else "") + shlex.quote(_origin() + path)]
    if not current_service().settings.no_auth:
        lines.append('-H "Authorization: Bearer $CLASSIFYD_API_KEY"')
    if body is not None:
        lines.append("-d " + shlex.quote(json.dumps(body, ensure_ascii=False)))
    return " \\\n  ".join([*lines, options] if options else lines)


def curl_with_file(path: str, file_name: str, fields: Mapping[str, Any], options: str = "") -> str:
    """Write a command that sends a file and its options as a multipart form."""
    if any(mark in file_name for mark in ',;"'):  # curl reads these as its own syntax, unless quoted
        file_name = json.dumps(file_name, ensure_ascii=False)
    words = ["-F", f"file=@{file_name}"]
    for name, value in fields.items():
        words += ["--form-string", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return curl(path, options=f"{shlex.join(words)} {options}".strip())
