"""The default folds find what a simulated table has, and nothing that it lacks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from models.data.problem import Recipe
from models.selection import Plan, Study, choose_folds, evident_scheme, train
from models.selection.structure import names
from tests.models.selection.problems import problem_of
from tests.models.selection.structured import (
    dates,
    drifting,
    in_order,
    of_entities,
    plain,
    spelled,
    with_column,
)

ORDERS = ["sorted", "reversed", "shuffled"]
STYLES = ["rising numbers", "random numbers", "words", "uuids"]
SHUFFLED = ("shuffled", None)
COPIES = ("groups", None)


def choose(problem, **plan):
    return choose_folds(problem, Plan(**{"adaptive": True} | plan))


def found(problem, **plan):
    choice = choose(problem, **plan)
    scheme = Study.of(choice.problem, Recipe("tree"), choice.plan).scheme
    assert scheme["inferred"] == (scheme["kind"] != "shuffled")
    return scheme["kind"], scheme["column"]


def doubted(problem):
    return [doubt["cv"] for doubt in choose(problem).plan.doubts]


@pytest.mark.parametrize("regression", [False, True])
def test_independent_rows_show_nothing_however_they_are_sorted(regression):
    for seed in range(20):
        rng, rows = np.random.default_rng(seed), (60, 300, 2000)[seed % 3]
        problem = plain(rows, seed, regression)
        age = np.clip(45 + 12 * problem.frame.numbers[:, 0], 18, 80).round()  # the target follows it
        problem = with_column(problem, "x9", age)
        problem = with_column(problem, "colour", rng.choice(list("abcdefghijklmnopqrstuvwxyz"), rows))
        problem = with_column(problem, "renewal", dates(rng.integers(3000, size=rows)), "date")
        for key in (np.arange(rows), age, problem.target):
            assert found(problem.take(np.argsort(key, kind="stable"))) == SHUFFLED
        assert doubted(problem) == []


@pytest.mark.parametrize("rows_a_day", [1, 7, 100])
@pytest.mark.parametrize("order", ORDERS)
def test_a_date_is_a_clock_by_its_order_or_by_its_name(order, rows_a_day):
    days = dates(np.arange(600) // rows_a_day)
    unnamed, named = (
        in_order(with_column(plain(), name, days, "date"), order) for name in ("c7", "OrderDate")
    )
    assert found(unnamed) == (SHUFFLED if order == "shuffled" else ("time", "c7"))
    assert found(named) == ("time", "OrderDate")
    assert choose(named).option == {"time": "OrderDate"}


def test_a_file_that_is_only_roughly_in_order_has_a_clock():
    late = np.random.default_rng(0).exponential(10, 600)
    assert found(with_column(plain(), "c7", dates(np.arange(600) - late), "date")) == ("time", "c7")


@pytest.mark.parametrize("rows_each", [3, 40])
@pytest.mark.parametrize("order", ["sorted", "reversed"])
def test_dates_in_order_within_each_entity_are_a_clock_and_new_entities_are_a_doubt(order, rows_each):
    problem, entities = of_entities(1200 // rows_each, rows_each)
    visits = np.arange(len(entities)) - np.searchsorted(entities, entities)
    problem = with_column(problem, "c7", dates(30 * visits + entities % 7), "date")
    problem = in_order(with_column(problem, "c8", spelled(entities, "words")), order)
    assert found(problem) == ("time", "c7")
    assert doubted(problem) == [{"groups": "c8"}]


def test_of_several_dates_the_one_that_orders_the_file_is_the_clock():
    problem = with_column(plain(), "date", dates(np.random.default_rng(0).integers(900, size=600)), "date")
    assert found(with_column(problem, "c7", dates(np.arange(600)), "date")) == ("time", "c7")


@pytest.mark.parametrize(
    ("name", "values", "kind", "order", "is_clock"),
    [
        ("date_of_birth", dates(np.arange(600)), "date", "sorted", False),
        ("Geburtsdatum", dates(np.arange(600)), "date", "sorted", False),
        ("DateOfJoining", dates(np.arange(600)), "date", "sorted", False),
        ("date", 45_000.0 + np.arange(600), "number", "shuffled", True),  # a spreadsheet's days
        ("day_of_week", np.arange(600) // 86, "number", "sorted", False),
        ("data", dates(np.arange(600)), "number", "shuffled", False),
        ("c7", 200_101.0 + np.arange(600), "number", "sorted", False),
        ("time", np.arange(600) * 60.0, "date", "sorted", False),  # times of day
        ("date", dates(np.arange(600) // 300), "date", "sorted", False),  # two days
        ("week", np.arange(600) // 20, "number", "sorted", True),
        ("week", np.arange(600) // 20, "number", "shuffled", False),
        ("timestamp", dates(np.arange(600)), "number", "shuffled", True),
        ("income", dates(np.arange(600)), "number", "sorted", False),
    ],
)
def test_what_else_is_or_is_not_a_clock(name, values, kind, order, is_clock):
    problem = in_order(with_column(plain(), name, values, kind), order)
    assert found(problem) == (("time", name) if is_clock else SHUFFLED)


@pytest.mark.parametrize("every", [3, 50])
def test_a_row_without_a_time_is_folded_with_its_neighbour(every):
    days = dates(np.arange(600))
    days[::every] = np.nan
    choice = choose(with_column(plain(), "date", days, "date"))
    folds = Study.of(choice.problem, Recipe("tree"), choice.plan).folds
    assert folds.forward and choice.option == {"time": "date"}
    for fold in range(len(folds)):
        assert folds.training_rows(fold).max() < folds.held_out_rows(fold).min()


@pytest.mark.parametrize("spelling", ["%b-%y", "%m/%Y", "%G-W%V", "%YM%m", "%Y%m", "%Y%m%d"])
def test_periods_and_calendar_numbers_count_as_dates(spelling):
    cells = np.array(pd.date_range("1996-01-01", periods=600, freq="5D").strftime(spelling), str)
    is_number = cells[0].isdigit()
    cells = cells.astype(float) if is_number else cells
    assert found(with_column(plain(), "c7", cells)) == ("time", "c7")
    choice = choose(in_order(with_column(plain(), "date", cells), "shuffled"))
    assert (np.diff(choice.problem.times[np.argsort(choice.problem.row_numbers)]) >= 0).all()
    assert choice.option == ({"time": "date"} if is_number else {})


def test_of_dates_in_order_the_named_or_else_the_more_orderly_is_the_clock():
    rng = np.random.default_rng(0)
    problem = with_column(plain(), "c7", dates(np.arange(600) + rng.integers(60, size=600)), "date")
    assert found(with_column(problem, "c8", dates(np.arange(600)), "date")) == ("time", "c8")
    problem = with_column(plain(), "signup_date", dates(np.arange(600)), "date")
    problem = with_column(problem, "order_date", dates(600 + rng.permutation(600)), "date")
    assert found(problem) == ("time", "order_date")


def test_a_shuffled_count_of_weeks_is_a_doubt():
    problem = in_order(with_column(drifting(), "week", np.arange(900) // 30 * 1.0), "shuffled")
    assert (found(problem), doubted(problem)) == (SHUFFLED, [{"time": "week"}])


def test_a_table_too_small_to_look_at_does_not_bind_its_retraining():
    problem = with_column(plain(30), "date", dates(np.arange(30)), "date")
    assert choose(problem).option == {"time": "date"}
    assert choose(problem.take(np.arange(29))).option == {}


def test_a_date_that_is_no_clock_is_doubted_only_if_the_scores_differ():
    days = dates(np.arange(900))
    problem = in_order(with_column(drifting(), "joined", days, "date"), "shuffled")
    (doubt,) = choose(problem).plan.doubts
    assert (found(problem), doubt["cv"], doubt["metric"]) == (SHUFFLED, {"time": "joined"}, "log_loss")
    assert doubt["score"] < 0.5 < np.log(2) < doubt["score_with_cv"]
    assert doubted(in_order(with_column(plain(900), "joined", days, "date"), "shuffled")) == []


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("name", ["c8", "PatientID"])
@pytest.mark.parametrize("style", STYLES)
def test_entities_are_certain_if_their_rows_stand_together_and_doubtful_if_not(style, name, regression):
    problem, entities = of_entities(regression=regression)
    problem = with_column(problem, name, spelled(entities, style))
    for order in ("sorted", "reversed"):
        assert found(in_order(problem, order)) == ("groups", name)
    assert np.array_equal(choose(problem).problem.groups, entities)
    shuffled = in_order(problem, "shuffled")
    assert (found(shuffled), doubted(shuffled)) == (SHUFFLED, [{"groups": name}])


@pytest.mark.parametrize(("count", "rows_each"), [(25, 300), (1000, 2)])
def test_entities_may_be_few_and_large_or_many_and_small(count, rows_each):
    problem, entities = of_entities(count, rows_each)
    assert found(with_column(problem, "c8", entities * 1.0)) == ("groups", "c8")


@pytest.mark.parametrize(
    "sizes", [[500, *range(2, 32)], [1, 1, 1, 2, 2] * 80, [40] * 15], ids=["one huge", "most lone", "few"]
)
@pytest.mark.parametrize("name", ["c8", "patient"])
def test_entities_may_be_very_uneven_or_few(name, sizes):
    problem, entities = of_entities(len(sizes), 1000)
    rows = np.concatenate([np.flatnonzero(entities == entity)[:size] for entity, size in enumerate(sizes)])
    problem = with_column(problem.take(rows), name, np.char.add("P-", entities[rows].astype(str)))
    assert found(problem) == ("groups", name)


@pytest.mark.parametrize("count", [8, 15])
def test_a_few_scattered_codes_are_a_doubt(count):
    problem, entities = of_entities(count, 60)
    problem = in_order(with_column(problem, "c8", spelled(entities, "uuids")), "shuffled")
    assert (found(problem), doubted(problem)) == (SHUFFLED, [{"groups": "c8"}])


def test_an_entity_that_many_rows_lack_is_still_found():
    problem, entities = of_entities()
    problem = with_column(problem, "patient", np.where(entities % 4, entities, np.nan))
    assert found(problem) == ("groups", "patient")


def test_of_many_scattered_ids_the_one_that_the_target_follows_is_measured():
    problem, entities = of_entities()
    rng = np.random.default_rng(0)
    for name in ("store_id", "device_id"):
        problem = with_column(problem, name, rng.integers(12, size=len(problem)) * 1.0)
    problem = in_order(with_column(problem, "customer_id", entities * 1.0), "shuffled")
    assert doubted(problem) == [{"groups": "customer_id"}]


@pytest.mark.parametrize("rows", [100, 900])
def test_a_file_sorted_by_a_category_of_any_name_keeps_it_as_a_feature(rows):
    levels = np.arange(rows) * 30 // rows
    assert found(with_column(plain(rows), "c8", spelled(levels, "words"))) == SHUFFLED


def test_patients_are_preferred_to_their_sites():
    problem, entities = of_entities()
    problem = with_column(problem, "site_id", entities // 5 * 1.0)
    assert found(with_column(problem, "patient_id", entities * 1.0)) == ("groups", "patient_id")


def test_entities_are_found_when_the_cases_come_before_the_controls():
    problem, entities = of_entities()
    problem = replace(problem, target=(entities >= 30).astype(np.int32))
    assert found(with_column(problem, "c8", entities * 1.0)) == ("groups", "c8")


def test_the_entity_is_preferred_to_its_attributes_and_the_coarser_of_two_ids():
    problem, entities = of_entities()
    problem = with_column(problem, "c7", spelled(entities // 2, "random numbers"))
    assert found(with_column(problem, "c8", spelled(entities, "words"))) == ("groups", "c8")
    problem = with_column(
        with_column(problem, "order_id", entities * 1.0), "customer_id", entities // 3 * 1.0
    )
    assert found(problem) == ("groups", "customer_id")


def test_a_file_sorted_by_a_place_keeps_it_as_a_feature():
    problem, entities = of_entities()
    problem = with_column(problem, "home_city", spelled(entities, "words"))
    assert (found(problem), doubted(problem)) == (SHUFFLED, [{"groups": "home_city"}])


def test_a_column_that_is_no_feature_still_counts():
    problem, entities = of_entities()
    left_out = with_column(
        problem_of(np.zeros(len(problem)), problem.target), "c8", spelled(entities, "uuids")
    )
    assert choose_folds(problem, Plan(), left_out.frame).option == {"groups": "c8"}


def test_a_table_shows_its_structure_before_a_target_is_chosen():
    problem, entities = of_entities()
    assert evident_scheme(problem.frame) is None
    problem = with_column(problem, "c8", entities * 1.0)
    assert evident_scheme(problem.frame) == {"kind": "groups", "column": "c8", "inferred": True}
    problem = with_column(problem, "date", dates(np.arange(len(problem))), "date")
    assert evident_scheme(problem.frame) == {"kind": "time", "column": "date", "inferred": True}


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("order", ORDERS)
def test_copies_share_a_fold(order, regression):
    problem = plain(200, regression=regression)
    problem = with_column(problem, "amount", np.random.default_rng(0).integers(10**6, size=200) * 1.0)
    problem = in_order(problem.take(np.repeat(np.arange(200), 3)), order)
    assert found(problem) == COPIES
    assert len(set(zip(choose(problem).problem.groups, problem.row_numbers, strict=True))) == 200


def test_copies_may_each_have_a_key_but_an_amount_beside_a_place_is_none():
    rng = np.random.default_rng(0)
    keys = rng.choice(10**6, 600, replace=False) * 1.0
    copied = in_order(plain(200).take(np.repeat(np.arange(200), 3)), "shuffled")
    assert found(with_column(copied, "c8", keys)) == COPIES
    places = problem_of(rng.normal(size=(30, 3))[rng.integers(30, size=600)], keys > 500_000)
    assert found(with_column(places, "c8", keys)) == SHUFFLED


def test_an_id_whose_rows_are_all_alike_is_still_the_entity():
    problem = with_column(plain(200), "patient", np.arange(200.0))
    assert found(problem.take(np.repeat(np.arange(200), 3))) == ("groups", "patient")


def test_an_oversampled_rare_class_is_copies():
    problem = problem_of(plain(3000).frame.numbers, np.arange(3000) < 30)
    assert found(problem.take(np.r_[np.arange(3000), np.tile(np.arange(30), 3)])) == COPIES


def test_long_texts_that_repeat_are_copies():
    texts = np.array([f"this is message number {row}, and it is long enough" for row in range(200)])
    problem = with_column(problem_of(np.zeros(200), np.arange(200) % 2), "message", texts, "text")
    assert found(problem.take(np.repeat(np.arange(200), 3))) == COPIES


@pytest.mark.parametrize(("columns", "levels", "changed"), [(3, 4, 1.0), (8, 10, 0.15)])
def test_rows_that_coincide_are_no_copies(columns, levels, changed):
    """The columns are independent, or else all follow one another but for a few changed cells."""
    rng = np.random.default_rng(0)
    shape = (2000, columns)
    X = np.where(
        rng.random(shape) < changed, rng.integers(levels, size=shape), rng.integers(levels, size=(2000, 1))
    )
    assert len(np.unique(X, axis=0)) < 1500
    assert found(problem_of(X, X[:, 0] % 2)) == SHUFFLED


def test_neighbours_that_are_alike_are_a_doubt():
    for problem in (drifting(), of_entities()[0], of_entities(regression=True)[0]):
        assert (found(problem), doubted(problem)) == (SHUFFLED, [{"shuffle": False}])
        assert doubted(in_order(problem, "shuffled")) == []


@pytest.mark.parametrize("adaptive", [False, True])
def test_folds_that_would_leave_nothing_to_learn_are_not_chosen(adaptive):
    X, rows = plain().frame.numbers, np.arange(600)
    one_class_after_the_other = with_column(problem_of(X, rows >= 520), "date", dates(rows), "date")
    only_the_first_rows_positive = with_column(problem_of(X, rows < 50), "date", dates(rows), "date")
    each_entity_a_class = with_column(problem_of(X, rows // 20), "speaker", rows // 20 * 1.0)
    for problem in (one_class_after_the_other, only_the_first_rows_positive, each_entity_a_class):
        assert found(problem, adaptive=adaptive) == SHUFFLED


def test_a_date_that_nearly_every_row_shares_is_no_clock_and_tiny_first_periods_are_not_scored():
    problem = plain(1000)
    assert found(with_column(problem, "date", dates(np.maximum(np.arange(1000), 994)), "date")) == SHUFFLED
    growing = dates(np.repeat(np.arange(6), [2, 8, 40, 100, 250, 600]))
    choice = choose(with_column(problem, "date", growing, "date"))
    assert np.diff(Study.of(choice.problem, Recipe("tree"), choice.plan).folds.starts).tolist() == [
        100,
        250,
        600,
    ]


def test_the_first_forward_folds_give_way_to_a_recipe_that_they_are_too_small_for():
    choice = choose(with_column(plain(120), "date", dates(np.arange(120)), "date"))
    trained = train(choice.problem, Recipe("knn", {"k": 51}, calibrate=True), choice.plan)
    assert trained.fitted.calibration and len(trained.validation["folds"]) == 3


def test_more_folds_than_there_are_days_stay_shuffled_and_repeats_give_way_to_a_clock():
    problem = with_column(plain(), "date", dates(np.arange(600) // 100), "date")
    assert found(problem, folds=10, adaptive=False) == SHUFFLED
    assert found(problem, repeats=3) == ("time", "date")


@pytest.mark.parametrize(
    "recipe", [Recipe("logistic"), Recipe("linear-svm", calibrate=True), Recipe("boosting")]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_rare_class_that_early_periods_lack_does_not_swamp_the_score(recipe, classes):
    problem, rows = plain(), np.arange(600)
    labels = np.where((rows > 250) & (rows % 15 == 0), 2, problem.target * (classes - 2))
    choice = choose(with_column(problem_of(problem.frame.numbers, labels), "date", dates(rows), "date"))
    report = train(choice.problem, recipe, choice.plan).validation
    assert report["scheme"]["kind"] == "time" and len(report["folds"]) == (3 if classes == 2 else 5)
    assert report["metrics"]["log_loss"] < 1.2 * report["baseline"]["log_loss"]


@pytest.mark.parametrize(
    ("says", "yes", "no"),
    [
        (
            names.says_when,
            "date timestamp created_at InvoiceDate orderdate Datum Bestelldatum fecha_de_venta 日期 "
            "createdon taxi_pickup_datetime UTCTime",
            "born signup_date update due x0 last_visit account_created_at payment_due birth_record_date",
        ),
        (
            names.says_entity,
            "id Subject store_id patientid account_no userID",
            "paid age category_id user_age x0",
        ),
    ],
)
def test_names(says, yes, no):
    assert [name for name in f"{yes} {no}".split() if says(name)] == yes.split()
