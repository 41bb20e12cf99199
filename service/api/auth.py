"""Finds the key that a request came with. The express lane and Flask ask the same gate."""

import re

from service.actor import DEVELOPER, Actor
from service.errors import ApiError
from service.store import Store

Headers = dict[bytes, bytes]  # as ASGI gives them: names in lower case

CONSOLE_COOKIE = "classifyd_key"

_COOKIE = re.compile(rb"(?:^|;\s*)" + CONSOLE_COOKIE.encode() + rb"=([^;]*)")
_LOOPBACK_HOST = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_FORWARDING = {b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-forwarded-proto", b"x-real-ip"}


class Gate:
    def __init__(self, store: Store) -> None:
        self._keys = store.keys
        self._is_open = store.settings.no_auth

    def recognise(self, method: str, headers: Headers) -> Actor | None:
        """Return the caller's key if that takes no query; else None, and `identify` must decide."""
        if self._is_open:
            return None if _not_local(headers) else DEVELOPER
        secret = _secret(method, headers)
        return self._keys.peek(secret) if secret else None

    def identify(self, method: str, headers: Headers) -> Actor:
        """Return the caller's key, or refuse the request. This may query the database."""
        if key := self.recognise(method, headers):
            return key
        if self._is_open:
            raise ApiError.at(403, f"With --no-auth only local callers are served; {_not_local(headers)}.")
        if not (secret := _secret(method, headers)):
            raise ApiError.at(401, "Send a key, as the header `Authorization: Bearer KEY`.")
        if key := self._keys.check(secret):
            return key
        raise ApiError.at(401, "The key is unknown or revoked.", code="unknown_key")


def is_same_origin(headers: Headers) -> bool:
    """Tell whether the browser says that our own page sent the request. Scripts cannot set these headers."""
    if site := headers.get(b"sec-fetch-site"):
        return site == b"same-origin"
    return b"origin" in headers and _origin_is_host(headers)


def _origin_is_host(headers: Headers) -> bool:
    return headers[b"origin"].partition(b"://")[2].lower() == headers.get(b"host", b"?").lower()


def _secret(method: str, headers: Headers) -> str | None:
    if authorization := headers.get(b"authorization"):
        scheme, _, secret = authorization.decode("latin-1").partition(" ")
        return secret.strip() if scheme.lower() == "bearer" else None
    # A browser attaches the console's cookie by itself, so it only counts for a change from our own pages.
    cookie = _COOKIE.search(headers.get(b"cookie", b""))
    if cookie and (method in ("GET", "HEAD") or is_same_origin(headers)):
        return bytes.decode(cookie[1], "latin-1")
    return None


def _not_local(headers: Headers) -> str | None:
    """Return why a request to loopback seems to come from a proxy or another site's page, or else None."""
    if not _LOOPBACK_HOST.fullmatch(headers.get(b"host", b"")):
        return "the Host header is not a loopback name"
    if not _FORWARDING.isdisjoint(headers):
        return "this request came through a proxy"
    if b"origin" in headers and not _origin_is_host(headers):
        return "this request came from another origin"
    return None
