from datetime import UTC, datetime

import pytest

from service.console.display.charts import timeline


def day(number, month=3):
    return datetime(2026, month, number, tzinfo=UTC)


def period(start, end, drifted=(), falls_short=False):
    scores = {
        "expected": {"accuracy": 0.8},
        "metrics": {"accuracy": 0.7},
        "intervals": {"accuracy": [0.6, 0.75]},
    }
    flags = {"drifted": drifted, "falls_short": falls_short}
    return {"start": start.isoformat(), "end": end.isoformat(), **scores, **flags}


def days(drifted, since=1, until=None):
    periods = [period(day(at), day(at + 1), columns) for at, columns in drifted.items()]
    return timeline(periods, "day", day(since), day(until or max(drifted)), None)


@pytest.mark.parametrize(
    ("numbers", "since", "lefts", "width"),
    [
        ([20], 1, [90], 10),
        ([20], 17, [75], 25),  # earlier days were not read, and must not look empty
        ([1, 2, 20], 1, [0, 5, 95], 5),
    ],
)
def test_periods_keep_their_places_in_time(numbers, since, lefts, width):
    drawn = days(dict.fromkeys(numbers, ()), since)
    assert (drawn.metric, drawn.scores) == ("accuracy", (0.6, 0.8))
    assert [point.at.left for point in drawn.points] == pytest.approx(lefts)
    assert [point.at.width for point in drawn.points] == pytest.approx([width] * len(numbers))


def test_silent_days_are_named_up_to_the_end_of_the_span_and_the_axis_has_dates():
    drawn = days(dict.fromkeys([1, 2, 6, 17], ()), until=21)
    assert drawn.covered[:3] == ("2026-03-01", "2026-03-20", 20)
    assert [(each.first[-2:], each.periods) for each in drawn.silences] == [("03", 3), ("07", 10), ("18", 3)]
    assert drawn.ticks == [(pytest.approx(5 * number - 2.5), f"Mar {number:02}") for number in (3, 8, 13, 18)]


@pytest.mark.parametrize(
    ("drifted", "spell"),
    [
        ({1: [], 2: ["a"], 3: [], 4: ["a"], 5: None, 9: ["b"]}, ("04", "09", False, False)),
        ({1: ["a"], 2: ["a"]}, ("01", "02", False, True)),
        ({1: [], 2: ["a"], 3: []}, ("02", "02", True, False)),
        ({1: [], 2: None}, None),
    ],
)
def test_a_change_began_with_its_latest_unbroken_run(drifted, spell):
    found = days(drifted).drift
    assert spell == (found and (found.first.at.first[-2:], found.last.at.first[-2:], *found[2:]))


def test_months_of_any_length_keep_their_names():
    periods = [period(day(1, month), day(1, month + 1)) for month in (1, 2, 7)]
    drawn = timeline(periods, "month", day(1, 1), day(9, 7), None)
    assert [point.at.first for point in drawn.points] == ["2026-01", "2026-02", "2026-07"]
    assert drawn.silences[0][:3] == ("2026-03", "2026-06", 4)
