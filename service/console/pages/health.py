"""The health of one of a model's versions, and the forms that share its page.

Reading a large log takes seconds, so a page does that only when its query has `now`. The script asks for it
once the page is on show; without the script, the reader follows a link.
"""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlencode

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from service.api.payload import envelope_of
from service.api.routing import needs
from service.console.calls import call, find, newest_tables
from service.console.display import charts
from service.console.display.curl import curl, curl_with_query, curl_with_table
from service.console.display.formats import plain
from service.console.forms import Form, Options
from service.console.pages.models import alias_versions, model_page
from service.errors import ApiError
from service.operations.monitoring.health.report import HealthQuery, ModelHealth, get_model_health
from service.operations.monitoring.log_settings import LogRequest
from service.operations.overviews import describe_drift, find_log
from service.operations.refresh.commands import RefreshRequest, ScheduleRequest, get_refresh_schedule
from service.store.prediction_log.catalogue import DAY, now
from service.store.registry.names import parse_ref

pages = Blueprint("health", __name__, url_prefix="/console/models/<name>")

_DAYS_SHOWN = {"hour": 2, "day": 90, "week": 364, "month": 730}
OUTCOME_OPTIONS = ("target", "time", "timezone", "id_column")
_MONTHLY = "0 3 1 * *"
_SPAN = ("every", "since", "until")


@pages.get("/health")
@needs("train")
def show(name: str) -> ResponseReturnValue:
    form = Form("health")
    if "now" in form.fields:
        with form.catching():
            return health_page(name, form, **_report(name, form))
    return health_page(name, form)


def _report(name: str, form: Form) -> dict[str, object]:
    query = form.checked(HealthQuery)
    until = min(query.get("until", now()), now())
    since = query.setdefault("since", until - _DAYS_SHOWN[query["every"]] * DAY)
    health, answering = _of_one_version(name, query)
    context: dict[str, object] = {"health": health, "every": query["every"]}
    if not health["periods"]:
        return context
    model = health["periods"][-1]["model"]
    timeline = charts.timeline(
        health["periods"], query["every"], _time(since), _time(until), form.fields.get("metric")
    )
    others = [(other, _address_of(other, form)) for other in answering if other != model]
    columns = call(describe_drift, name, timeline.drift.last.period) if timeline.drift else {}
    return context | {"model": model, "others": others, "timeline": timeline, "columns": columns}


def _of_one_version(name: str, query: HealthQuery) -> tuple[ModelHealth, list[str]]:
    """Return the health of the version that is asked for, or else of the one in use, and all that answered.

    Left to itself, the command describes whichever version was in use in each period.
    """
    health = call(get_model_health, name, query, envelope_of())
    periods = health["periods"]
    answering = list(dict.fromkeys(model for period in periods for model in period["models"]))
    if len({period["model"] for period in periods}) > 1:
        number = parse_ref(periods[-1]["model"]).version
        assert number is not None
        query.pop("alias", None)
        health = call(get_model_health, name, {**query, "version": number}, envelope_of())
    return health, answering


def _address_of(model: str, form: Form) -> str:
    """Return the address of another version's health, over the form's span of time."""
    ref = parse_ref(model)
    query = urlencode({"version": ref.version, "now": 1, **form.texts(_SPAN)})
    return f"{url_for('.show', name=ref.name)}?{query}"


def _time(microseconds: int) -> datetime:
    return datetime.fromtimestamp(max(microseconds, 0) / 1e6, UTC)


def log_options(form: Form) -> Options:
    """Return the log's settings as the form has them. A blank field puts its setting back to the default."""
    options = {"id": None, "keep_days": None} | form.options(LogRequest)
    if form.fields.get("counted_days") != form.fields.get("keep_days"):
        options.pop("force", None)  # the rows that would go were counted for another number
    return options


def health_page(name: str, form: Form, **report: object) -> ResponseReturnValue:
    """Render the page. `form` is the one of its forms that was sent."""
    path = f"/v1/models/{name}"
    log = call(find_log, name)
    schedule = find(get_refresh_schedule, name)
    outcomes = form.named("outcomes")
    settings = form.named("log")
    refreshing = form.named("refresh")
    scheduling = form.named("schedule")
    _show_stored(settings, LogRequest, log or {})
    _show_stored(scheduling, ScheduleRequest, schedule or {"cron": _MONTHLY})
    commands = {
        "health": curl_with_query(f"{path}/health", form.named("health").texts(["version", *_SPAN])),
        "outcomes": curl_with_table(f"{path}/outcomes", outcomes, outcomes.texts(OUTCOME_OPTIONS)),
    }
    with suppress(ApiError):  # a field may be half typed
        commands["log"] = curl(f"{path}/log", log_options(settings), method="PUT")
        commands["refresh"] = curl(f"{path}/refresh", refreshing.options(RefreshRequest))
        commands["schedule"] = curl(
            f"{path}/refresh/schedule", scheduling.options(ScheduleRequest), method="PUT"
        )
    return model_page(
        "health",
        name,
        form,
        log=log,
        log_form=settings,
        schedule=schedule,
        refreshing=refreshing,
        scheduling=scheduling,
        aliases=list(alias_versions(name)),
        datasets=newest_tables(),
        commands=commands,
        **report,
    )


def _show_stored(form: Form, shape: type, stored: Mapping[str, object]) -> None:
    """Fill a form that was not sent with the settings that are stored."""
    if not form.is_posted:
        given = {name: stored[name] for name in shape.__annotations__ if name in stored}
        # Only a choice of table tells null from a blank.
        form.fields = MultiDict(
            {name: plain(value) for name, value in given.items() if value is not None or name == "dataset"}
        )
