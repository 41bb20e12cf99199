"""The curl command that does what a page does."""

import json
import shlex
from typing import Any

from flask import request

from service.api.context import current_service


def _origin() -> str:
    """uvicorn heeds a proxy on loopback only. Behind any other, a command would send its key in clear."""
    is_secure = request.is_secure or request.headers.get("X-Forwarded-Proto", "").startswith("https")
    return f"{'https' if is_secure else 'http'}://{request.host}"


def curl(path: str, body: Any = None, *, method: str | None = None, options: str = "") -> str:
    """`options` are the shell's words, as they stand. The key itself is never shown."""
    lines = ["curl " + (f"-X {method} " if method else "") + shlex.quote(_origin() + path)]
    if not current_service().settings.no_auth:
        lines.append('-H "Authorization: Bearer $CLASSIFYD_API_KEY"')
    if body is not None:
        lines.append("-d " + shlex.quote(json.dumps(body, ensure_ascii=False)))
    return " \\\n  ".join([*lines, options] if options else lines)
