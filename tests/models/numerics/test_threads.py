import gc
import threading
import weakref
from contextlib import suppress

import numpy as np
import pytest

from models.numerics.runtime.deadline import seconds_left, time_budget
from models.numerics.runtime.threads import free_threads, parallel_map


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


def test_a_call_beside_a_long_one_neither_waits_nor_leaves_its_results_in_the_queue():
    all_busy, release = threading.Barrier(4, timeout=60), threading.Event()
    long = threading.Thread(
        target=parallel_map, args=(lambda _: (all_busy.wait(), release.wait(60)), range(3))
    )
    long.start()
    all_busy.wait()
    result = weakref.ref(parallel_map(np.zeros, [1, 1])[0])
    is_freed = result() is None
    release.set()
    long.join()
    assert is_freed


def test_errors_that_are_not_raised_free_their_frames_without_a_collection():
    together, held = threading.Barrier(3, timeout=60), weakref.WeakValueDictionary()

    def fail(item):
        held[item] = rows = np.zeros(1)
        together.wait()
        raise ValueError(len(rows))

    gc.disable()
    try:
        with suppress(ValueError):
            parallel_map(fail, range(3))
        assert not held
    finally:
        gc.enable()
