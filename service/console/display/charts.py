"""Scores and health, laid out for the templates to draw. Places are percentages of a picture's sides."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from service.operations.monitoring.health.periods import Period

_PREFERRED_METRICS = ("accuracy", "rmse")
_FEWEST_PERIODS = 10  # on the time axis, or a new log's only bar would fill the picture
_MOST_TICKS = 4  # a phone has room for no more
_LABELS = {"hour": "%Y-%m-%d %H:%M", "day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m"}
_TICKS = {"hour": "%a %H:%M", "day": "%b %d", "week": "%b %d", "month": "%b %Y"}


class Stretch(NamedTuple):
    """One or more whole periods on the time axis."""

    first: str
    last: str
    periods: int
    left: float
    width: float

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


class Point(NamedTuple):
    """A period in which the version answered, with its figures for the metric that is drawn."""

    period: Period
    at: Stretch
    expected: float | None
    realised: float | None
    interval: list[float] | None


class Spell(NamedTuple):
    """The latest run of periods in which something was wrong."""

    first: Point
    last: Point
    is_over: bool
    may_be_older: bool  # no sound period comes before it


@dataclass(frozen=True)
class TimeAxis:
    every: str
    start: datetime
    end: datetime
    length: timedelta  # of one period; months differ a little

    def stretch(self, start: datetime, end: datetime) -> Stretch:
        whole = self.end - self.start
        first = self._label(start, _LABELS)
        last = self._label(end - self.length, _LABELS)
        periods = round((end - start) / self.length)
        return Stretch(
            first, last, periods, 100 * ((start - self.start) / whole), 100 * ((end - start) / whole)
        )

    def ticks(self) -> list[tuple[float, str]]:
        """Return the places and labels of a few evenly spaced periods, which keep clear of the sides."""
        count = round((self.end - self.start) / self.length)
        step = math.ceil(count / _MOST_TICKS)
        starts = [self.start + index * self.length for index in range(step // 2, count - step // 6, step)]
        return [
            (self.stretch(start, start + self.length).middle, self._label(start, _TICKS)) for start in starts
        ]

    def _label(self, start: datetime, formats: dict[str, str]) -> str:
        within = start + self.length / 2 if self.every == "month" else start  # its start is only near
        return within.strftime(formats[self.every])


@dataclass(frozen=True)
class Timeline:
    """One version's health over a span of time."""

    points: list[Point]
    silences: list[Stretch]
    covered: Stretch  # from its first answer to the end of the span
    ticks: list[tuple[float, str]]
    metric: str | None
    metrics: list[str]  # all that could be drawn
    scores: tuple[float, float]  # the ends of their axis

    @property
    def drift(self) -> Spell | None:
        return self._spell(lambda period: None if period["drifted"] is None else bool(period["drifted"]))

    @property
    def shortfall(self) -> Spell | None:
        return self._spell(lambda period: period["falls_short"])

    def _spell(self, is_wrong: Callable[[Period], bool | None]) -> Spell | None:
        """Periods that could not be judged neither end a spell nor start one."""
        judged = [point for point in self.points if is_wrong(point.period) is not None]
        wrong = [index for index, point in enumerate(judged) if is_wrong(point.period)]
        if not wrong:
            return None
        backwards = judged[wrong[-1] :: -1]
        run = list(takewhile(lambda point: is_wrong(point.period), backwards))
        return Spell(run[-1], run[0], wrong[-1] < len(judged) - 1, len(run) == len(backwards))


def timeline(
    periods: Sequence[Period], every: str, since: datetime, until: datetime, metric: str | None
) -> Timeline:
    """Lay out at least one period, of a log that was read from `since` to `until`."""
    starts = [datetime.fromisoformat(period["start"]) for period in periods]
    ends = [datetime.fromisoformat(period["end"]) for period in periods]
    length = ends[-1] - starts[-1]
    end = (
        ends[-1] + max(0, (until - ends[-1]) // length) * length
    )  # a period counts as silent once it is over
    # Time that was not read must not look empty, so the axis is never padded beyond `since`.
    padding = min(_FEWEST_PERIODS - round((end - starts[0]) / length), (starts[0] - since) // length)
    axis = TimeAxis(every, starts[0] - max(padding, 0) * length, end, length)
    measured = _measured_metrics(periods)
    metric = next((name for name in (metric, *_PREFERRED_METRICS, *measured) if name in measured), None)
    points = [
        _point(period, axis.stretch(*times), metric or "")
        for period, *times in zip(periods, starts, ends, strict=True)
    ]
    gaps = zip(ends, [*starts[1:], end], strict=True)
    scores = [
        score for point in points for score in (point.expected, point.realised, *(point.interval or ()))
    ]
    return Timeline(
        points=points,
        silences=[axis.stretch(start, end) for start, end in gaps if start < end],
        covered=axis.stretch(starts[0], end),
        ticks=axis.ticks(),
        metric=metric,
        metrics=measured,
        scores=axis_over(scores),
    )


def _point(period: Period, at: Stretch, metric: str) -> Point:
    expected = (period["expected"] or {}).get(metric)
    realised = (period["metrics"] or {}).get(metric)
    return Point(period, at, expected, realised, (period["intervals"] or {}).get(metric))


def _measured_metrics(periods: Sequence[Period]) -> list[str]:
    reports = [report or {} for period in periods for report in (period["metrics"], period["expected"])]
    return list(dict.fromkeys(name for each in reports for name, value in each.items() if value is not None))


def axis_over(scores: Sequence[float | None]) -> tuple[float, float]:
    """Return the two ends, never equal, of an axis that holds all the known scores."""
    known = [score for score in scores if score is not None] or [0]
    low = min(known)
    high = max(known)
    margin = 0.01 * max(abs(low), 1) if low == high else 0
    return low - margin, high + margin
