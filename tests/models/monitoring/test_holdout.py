"""The rows that judge a refresh."""

import numpy as np

from models.monitoring.holdout import newest_rows

NO_IDS = np.zeros(100, np.int64)
AFTER_HISTORY = np.arange(100) >= 40


def held(new_rows, times=None, entities=NO_IDS):
    return np.flatnonzero(newest_rows(AFTER_HISTORY, new_rows, times, entities)).tolist()


def test_half_of_the_new_rows_or_a_third_of_the_unseen_are_held_out():
    assert held(60) == list(range(70, 100))
    assert held(10) == list(range(80, 100))


def test_rows_of_one_time_stay_on_one_side():
    assert held(60, np.arange(100.0) // 25) == list(range(50, 100))
    assert held(60, np.repeat([0.0, 1, 2], [40, 50, 10])) == list(range(90, 100))
    assert held(60, np.zeros(100)) == list(range(70, 100))


def test_without_a_clock_an_entitys_unseen_rows_stay_on_one_side():
    assert held(60, entities=np.arange(100) % 10 + 1) == [row for row in range(40, 100) if row % 10 >= 5]
