"""Refreshing a model from its logged outcomes, now or on a schedule. The forms are on its Health page."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.console.actions import form_route, start_job, unless_gone
from service.console.calls import call
from service.console.forms import Form
from service.console.pages.health import health_page
from service.operations.refresh.commands import (
    RefreshRequest,
    ScheduleRequest,
    delete_refresh_schedule,
    refresh_model,
    set_refresh_schedule,
)

pages = Blueprint("refresh", __name__, url_prefix="/console/models/<name>/refresh")


@form_route(pages, "", "train")
def start(name: str) -> ResponseReturnValue:
    form = Form("refresh")
    if form.is_sent:
        with form.catching():
            return start_job(form, refresh_model, name, form.checked(RefreshRequest))
    return health_page(name, form)


@form_route(pages, "/schedule", "admin")
def schedule(name: str) -> ResponseReturnValue:
    form = Form("schedule")
    if form.is_sent:
        with form.catching():
            if "stop" in form.fields:
                with unless_gone():
                    call(delete_refresh_schedule, name)
            else:
                call(set_refresh_schedule, name, form.checked(ScheduleRequest))
            return redirect(url_for("console.health.show", name=name, _anchor="schedule"), 303)
    return health_page(name, form)
