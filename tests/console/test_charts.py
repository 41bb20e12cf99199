from datetime import UTC, datetime

import pytest

from service.console.charts import health_charts


def day(number):
    return datetime(2026, 3, number, tzinfo=UTC)


def charts(days, since):
    scores = {
        "expected": {"accuracy": 0.8},
        "metrics": {"accuracy": 0.7},
        "intervals": {"accuracy": [0.6, 0.75]},
    }
    periods = [{"start": day(at).isoformat(), "end": day(at + 1).isoformat(), **scores} for at in days]
    return health_charts(periods, "day", int(day(since).timestamp() * 1e6), None)


@pytest.mark.parametrize(
    ("days", "since", "origin", "lefts", "width"),
    [
        ([20], 1, "2026-03-11", [90], 10),
        ([20], 17, "2026-03-17", [75], 25),  # earlier days were not read, and must not look empty
        ([1, 2, 20], 1, "2026-03-01", [0, 5, 95], 5),
    ],
)
def test_periods_keep_their_places_in_time(days, since, origin, lefts, width):
    drawn = charts(days, since)
    assert (drawn["origin"], drawn["metric"], drawn["axis"]) == (origin, "accuracy", (0.6, 0.8))
    assert [period["left"] for period in drawn["periods"]] == pytest.approx(lefts)
    assert [period["width"] for period in drawn["periods"]] == pytest.approx([width] * len(days))
