"""The rows that judge a refresh."""

import numpy as np

from models.monitoring.holdout import held_out_size, newest_rows

NO_IDS = np.zeros(100, np.int64)
AFTER_HISTORY = np.arange(100) >= 40


def held(times=None, entities=NO_IDS):
    return np.flatnonzero(newest_rows(AFTER_HISTORY, 30, times, entities)).tolist()


def test_half_of_the_new_rows_are_held_out_or_fewer_where_that_is_ample():
    assert [held_out_size(rows, rows, 0.4) for rows in (1, 600, 3000, 10_000)] == [1, 300, 1000, 2000]
    assert held_out_size(10_000, 10_000, 0.003) == 5000


def test_more_rows_are_held_out_the_longer_a_champion_stays():
    assert [held_out_size(100, unseen, 0.4) for unseen in (100, 300, 3000, 9000)] == [50, 100, 1000, 1000]


def test_the_newest_rows_are_held_out():
    assert held() == list(range(70, 100))


def test_rows_of_one_time_stay_on_one_side():
    assert held(np.arange(100.0) // 25) == list(range(50, 100))
    assert held(np.repeat([0.0, 1, 2], [40, 50, 10])) == list(range(90, 100))
    assert held(np.zeros(100)) == list(range(70, 100))


def test_without_a_clock_an_entitys_unseen_rows_stay_on_one_side():
    assert held(entities=np.arange(100) % 10 + 1) == [row for row in range(40, 100) if row % 10 >= 5]
