"""HTTP with a key, retries and errors. Every request that passes here is safe to repeat."""

import random
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import requests

from classifyd_client.errors import Refused, Unreachable

_WORTH_RETRYING = frozenset({429, 502, 503, 504})
_LOST = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)
_CONNECT_SECONDS = 10
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8.0
_LONGEST_RETRY_AFTER = 120  # told to stay away for longer, a call fails instead of hanging


def path_of(*parts: str) -> str:
    """Join a path in which each part stays one segment, so that a bad name cannot reach another route."""
    if odd := {"", ".", ".."}.intersection(parts):
        raise ValueError(f"{odd.pop()!r} is not a name or an ID.")
    return "/v1/" + "/".join([quote(part, safe=":@") for part in parts])


class Transport:
    def __init__(self, url: str, key: str | None, timeout: float, retries: int) -> None:
        self._url = url.rstrip("/")
        self._retries = retries
        self.session = session = requests.Session()
        # Read once: requests would scan the environment on every call, and let ~/.netrc replace the key.
        environment = session.merge_environment_settings(self._url, {}, None, None, None)
        self._sending: dict[str, Any] = {
            **environment,
            "timeout": (min(_CONNECT_SECONDS, timeout), timeout),
            "allow_redirects": False,
        }
        session.trust_env = False
        if key:
            session.headers["Authorization"] = f"Bearer {key.strip()}"

    def json(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        answer: dict[str, Any] = self.send(method, path, **request).json()
        return answer

    def send(self, method: str, path: str, **request: Any) -> requests.Response:
        prepared, attempt = self._prepare(method, path, **request), 0
        while True:
            is_last = attempt >= self._retries
            pause = min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE)
            try:
                response = self.session.send(prepared, **self._sending)
            except (*_LOST, requests.Timeout) as error:
                # After a time-out the service may still be at work, and a repeat would only add to it.
                if is_last or not isinstance(error, _LOST):
                    raise Unreachable(f"No answer to {method} {path}: {error}") from error
            else:
                if response.status_code < 300:
                    return response
                asked = _retry_after(response.headers)
                if is_last or response.status_code not in _WORTH_RETRYING or asked > _LONGEST_RETRY_AFTER:
                    raise _error(response)
                pause = max(pause, asked)
            time.sleep(pause * random.uniform(1, 1.25))  # so that callers turned away together return apart
            attempt += 1

    def _prepare(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **content: Any
    ) -> requests.PreparedRequest:
        """Build a request directly. Session.request's merging of settings costs a fifth of a small call."""
        prepared = requests.PreparedRequest()
        all_headers = {**self.session.headers, **(headers or {})}
        prepared.prepare(method, self._url + path, all_headers, cookies=self.session.cookies, **content)
        return prepared


def _retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds to wait, which the header gives as a number or as a date."""
    text = headers.get("Retry-After", "0")
    try:
        return int(text) if text.isdigit() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0


def _error(response: requests.Response) -> Refused:
    request_id = response.headers.get("X-Request-Id")
    try:
        return Refused.of(response.json(), request_id)
    except (ValueError, KeyError, TypeError):  # a proxy's page, or a redirect
        detail = f"{response.reason} {response.headers.get('Location', response.text[:200])}"
        return Refused(response.status_code, detail.strip(), [], request_id)
