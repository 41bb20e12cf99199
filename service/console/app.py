"""Adds the console to the Flask application, with what its pages share: headers, errors and signing in."""

import re
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Flask, Response, g, redirect, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from models.selection import METRICS
from service.api.auth import CONSOLE_COOKIE, is_same_origin
from service.api.context import current_exchange, current_service
from service.api.replies import as_api_error
from service.api.routing import needs
from service.console.display import formats, scores
from service.console.display.curl import curl
from service.console.forms import KEY_FIELD, READING, Fields, submitted
from service.console.pages import (
    aliases,
    datasets,
    health,
    history,
    jobs,
    learning,
    log,
    models,
    packages,
    refresh,
    retraining,
    versions,
)
from service.errors import ApiError, title_of
from service.store.registry.names import DEFAULT_ALIAS

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_OWN_PAGE = re.compile(r"/console/[!-~]*")
_FITS_A_COOKIE = re.compile(r"[!#-+\--:<-\[\]-~]{1,1024}")  # ASCII without spaces, quotes, ',', ';' and '\'

console = Blueprint("console", __name__, template_folder="templates")
for _module in (
    datasets,
    learning,
    jobs,
    models,
    aliases,
    health,
    log,
    history,
    packages,
    refresh,
    retraining,
    versions,
):
    console.register_blueprint(_module.pages)


def add_console(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= formats.FILTERS
    app.jinja_env.globals |= {"may": _may, "settings": lambda: current_service().settings, "curl": curl}
    app.jinja_env.globals |= {"READING": READING, "METRICS": METRICS, "scores": scores, "zip": zip}
    app.jinja_env.globals["DEFAULT_ALIAS"] = DEFAULT_ALIAS
    app.register_blueprint(console)


def _may(scope: str) -> bool:
    return "caller" in g and g.caller.allows(scope)


@console.after_request
def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["Referrer-Policy"] = "same-origin"  # with less, a browser posts `Origin: null`
    # Under `no-store`, Back would show an error in place of an answered form, and Firefox would empty it.
    response.headers.setdefault("Cache-Control", "private, max-age=0")
    response.vary.add("Cookie")
    return response


@console.errorhandler(Exception)
def _error_page(raised: Exception) -> ResponseReturnValue:
    error = as_api_error(raised)
    if error.status == 401:
        return _ask_to_sign_in(error)
    title = title_of(error.status).capitalize()
    return render_template("error.html", title=title, error=error.document()), error.status


def _ask_to_sign_in(error: ApiError) -> ResponseReturnValue:
    """Say why the key is needed. A form that was sent from one of our pages is held, to be shown again."""
    here = request.full_path.removesuffix("?")
    reason = "Your key has been revoked, or is not known here." if error.code == "unknown_key" else None
    if request.method != "POST":
        return _sign_in_page(here, reason)
    if request.endpoint == "console.sign_out" or not is_same_origin(current_exchange().headers):
        return _sign_in_page("/")
    held: Fields = MultiDict()
    with suppress(ApiError):
        held = submitted()
    held.pop("file", None)
    held["preview"] = "1"
    reason = f"{reason or 'You have been signed out.'} Nothing was done. Sign in to get your form back."
    return _sign_in_page(here, reason, held)


def _sign_in_page(
    destination: str, complaint: str | None = None, held: Fields | None = None
) -> ResponseReturnValue:
    page = render_template(
        "sign_in.html", destination=destination, complaint=complaint, held=held or MultiDict()
    )
    return page, 401, {"WWW-Authenticate": "Bearer"}


@console.get("/console/static/<filename>")
@needs(None)
def static(filename: str) -> Response:
    return send_from_directory(Path(__file__).with_name("static"), filename)


@console.post("/console/sign-in")
@needs(None)
def sign_in() -> ResponseReturnValue:
    if not is_same_origin(current_exchange().headers):
        raise ApiError.at(403, "Sign in from the console's own page.")
    fields = submitted()
    secret = request.form.get(KEY_FIELD, "").strip()
    destination = fields.get("destination", "")
    held = fields if "preview" in fields else None
    if not current_service().store.keys.check(secret):
        return _sign_in_page(destination, "The key is unknown or revoked.", held)
    if not _FITS_A_COOKIE.fullmatch(secret):
        complaint = "This key has characters that a cookie cannot hold. Use one from `classifyd keys create`."
        return _sign_in_page(destination, complaint, held)
    if _OWN_PAGE.fullmatch(destination):
        response = redirect(destination, 307 if held else 303)  # a 307 posts the held fields on
    else:
        response = redirect("/", 303)
    # Behind a proxy that ends TLS, the browser's Origin still tells the scheme.
    is_secure = request.is_secure or (request.origin or "").startswith("https://")
    response.set_cookie(CONSOLE_COOKIE, secret, httponly=True, samesite="Strict", secure=is_secure)
    return response


@console.post("/console/sign-out")
@needs("predict")
def sign_out() -> ResponseReturnValue:
    response = redirect("/", 303)
    response.delete_cookie(CONSOLE_COOKIE, httponly=True, samesite="Strict")
    response.headers["Clear-Site-Data"] = '"cache"'  # the pages that Back would show
    return response


@console.get("/console/", defaults={"rest": ""})
@console.get("/console/<path:rest>")
@needs("predict")
def elsewhere(rest: str) -> ResponseReturnValue:
    if rest in ("", "sign-in"):
        return redirect("/")
    raise ApiError.at(404, "The console has no such page.")
