import threading

import pytest

from models.numerics.clock import seconds_left, time_budget
from models.numerics.pool import free_threads, parallel_map


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("CLASSIFYD_THREADS", "3")


def test_items_run_side_by_side_under_the_callers_budget_and_come_back_in_order():
    together = threading.Barrier(3, timeout=60)

    def work(item):
        together.wait()
        return item, free_threads(), seconds_left() <= 1000

    with time_budget(1000):
        assert parallel_map(work, range(9)) == [(item, 1, True) for item in range(9)]
    assert free_threads() == 3


def test_the_earliest_error_is_raised_and_no_later_item_is_started():
    together, started = threading.Barrier(3, timeout=60), []

    def fail(item):
        started.append(item)
        together.wait()
        raise ValueError(item)

    with pytest.raises(ValueError, match="0"):
        parallel_map(fail, range(50))
    assert sorted(started) == [0, 1, 2] and free_threads() == 3


def test_items_held_to_one_thread_may_each_spread():
    assert parallel_map(lambda _: free_threads(), range(2), most_threads=1) == [3, 3]
