"""The command that reports a name's health."""

from typing import Annotated, TypedDict

from models.errors import WarningJson, as_json
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.envelope import Envelope
from service.operations.monitoring.health.periods import Choice, Period, describe_periods
from service.operations.monitoring.health.survey import Every, period_edges
from service.operations.monitoring.window import Window, log_of, with_window
from service.operations.service import Service
from service.operations.shapes import Default, Range
from service.operations.shapes.common import Name, TimeSpan
from service.operations.workload import bounded_work


class _Chosen(TimeSpan, total=False):
    version: Annotated[int, Range(1), "Describe this version. Default: production's, or else the busiest."]
    alias: Annotated[Name, "Describe the version that answered most through this alias."]


class HealthQuery(_Chosen):
    every: Annotated[Every, Default("day"), "The length of a period, in UTC."]


class ModelHealth(TypedDict):
    name: str
    every: Every
    periods: Annotated[list[Period], "Those in which the version answered, oldest first."]
    warnings: list[WarningJson]


@command("train")
def get_model_health(
    service: Service, actor: Actor, name: str, request: HealthQuery, envelope: Envelope
) -> ModelHealth:
    """One version's rows, drift, and expected and realised metrics, for each period of the log."""
    if "version" in request and "alias" in request:
        raise ApiError.at(422, "Give `version` or `alias`, not both.", field="alias")
    settings = log_of(service.store, name)
    choice = Choice(request.get("version"), request.get("alias"))

    def report(window: Window) -> ModelHealth:
        periods = []
        if window.segments:
            edges = period_edges(window, request["every"])
            periods = describe_periods(window, service.cache.get, edges, choice)
        return {
            "name": name,
            "every": request["every"],
            "periods": periods,
            "warnings": as_json(window.warnings),
        }

    with bounded_work(service, envelope, is_large=True):
        return with_window(service.store, settings, request.get("since"), request.get("until"), report)
