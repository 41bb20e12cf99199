"""The curl command that does what a page does."""

import json
import shlex
from typing import Any

from flask import request

from service.api.context import current_service


def curl(path: str, body: Any = None, *, method: str | None = None, options: str = "") -> str:
    """`options` are the shell's words, as they stand. The key itself is never shown."""
    lines = ["curl " + (f"-X {method} " if method else "") + shlex.quote(request.host_url + path[1:])]
    if not current_service().settings.no_auth:
        lines.append('-H "Authorization: Bearer $CLASSIFYD_API_KEY"')
    if body is not None:
        lines.append("-d " + shlex.quote(json.dumps(body, ensure_ascii=False)))
    return " \\\n  ".join([*lines, options] if options else lines)
