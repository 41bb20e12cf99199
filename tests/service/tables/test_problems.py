import gc
import json
import weakref

import numpy as np
import pytest

from service.tables import (
    Limits,
    Roles,
    TableSchema,
    build_problem,
    labelled_problem,
    segments_of,
    table_of_rows,
)
from tests.service.tables.helpers import (
    LIMITS,
    ask,
    column_file,
    labels,
    learn,
    learn_column,
    place,
    read,
    refusal,
    values,
    workbook,
)  # fmt: skip


def target_file(targets):
    return "x,y\n" + "".join(f"{index},{label}\n" for index, label in enumerate(targets))


def target_rows(targets):
    return [{"x": index, "y": label} for index, label in enumerate(targets)]


def codes(warnings):
    return [warning.code for warning in warnings]


@pytest.mark.parametrize(
    "cells",
    [["007", "07", "7"], ["0", "1", "2", "3+"] * 5, ["NA", "US", "?"], ["36 months", "60 months"] * 3],
)
def test_codes_and_short_lists_are_categories(cells):
    assert learn_column(cells) == ("category", cells)


@pytest.mark.parametrize(
    "cells", [[*range(100, 140)], [1.5, 2.5, 7.25, 9], [f"2024-01-{day}" for day in range(10, 30)]]
)
def test_a_stray_word_among_many_values_is_an_error_with_ways_out(cells):
    dirty = [*cells, "unknown"]
    error = refusal(learn_column, dirty)
    assert place(error) == {"row": len(cells), "column": "x", "line": len(cells) + 2}
    assert "'unknown'" in error.detail and "`missing`" in error.detail
    assert learn_column(dirty, missing=["unknown"])[1][-1] is None
    assert learn_column(dirty, types={"x": "category"})[1][-1] == "unknown"


def test_sentences_are_text_and_repeated_phrases_are_categories():
    assert learn_column([f"the parcel came {days} days late" for days in range(30)])[0] == "text"
    assert learn_column(["No internet service", "Bank transfer by post"] * 20)[0] == "category"


def test_many_distinct_categories_stay_one_column_of_codes():
    frame = learn(column_file(f"shop{index % 100_000}" for index in range(100_500))).problem.frame
    assert frame.codes.shape == (100_500, 1) and len(frame.levels[0]) == 100_000


def test_a_table_that_is_typed_on_threads_keeps_its_order_and_its_first_error():
    content = "a,c,b,y\n" + "".join(f"{row}.5,{'pqr'[row % 3]},-{row}.5,{row % 2}\n" for row in range(45_000))
    halves = [row + 0.5 for row in range(45_000)]
    expected = {"a": halves, "c": list("pqr") * 15_000, "b": [-half for half in halves]}
    assert values(learn(content).problem.frame) == expected
    assert place(refusal(learn, content + "oops,p,oops,1\n"))["column"] == "a"


def identifier_file(rows):
    lines = (f"k{row},{row * 2},{row * 3},{row}.5,{row * 7},{row % 2}\n" for row in range(rows))
    return "token,CustomerID,paid,ratio_id,order no,y\n" + "".join(lines)


def test_identifiers_are_left_out_from_eight_rows_unless_named():
    _, schema, warnings = learn(identifier_file(50))
    assert schema.names == ["paid", "ratio_id"] and codes(warnings) == ["identifier_column"] * 3
    assert learn(identifier_file(8)).schema.names == schema.names
    assert len(learn(identifier_file(7)).schema.names) == 5
    assert learn(identifier_file(50), features=["token", "customerid"]).schema.names == [
        "token",
        "CustomerID",
    ]
    assert "CustomerID" in learn(identifier_file(50), types={"CustomerID": "number"}).schema.names


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["007", "07", "7"], ("007", "07", "7")),
        (["10", "9", "-1"], (-1, 9, 10)),
        (["true", "false"], ("false", "true")),
        (["1.0", "0.0"], ("0.0", "1.0")),
        (["1", "0", "1.0"], (0, 1)),
        (["Yes", "no", "YES"], ("Yes", "no")),
        (["NA", "US"], ("NA", "US")),
        (["1", "0", "NA"], (0, 1)),
    ],
)
def test_labels_of_a_file_are_text_unless_all_are_plain_integers(written, classes):
    assert repr(learn(target_file(written)).problem.classes) == repr(classes)


@pytest.mark.parametrize("sent", [["2", "10"], [10, 9], [True, False], [0.5, 1.0] * 3, [2**63, 1]])
def test_json_labels_keep_their_type(sent):
    assert repr(labels(learn(target_rows(sent)).problem)) == repr(sent)
    assert repr(labels(learn(target_file(sent), labels=sent).problem)) == repr(sent)


@pytest.mark.parametrize("sent", [[1, "1", 2], [True, 1, 0], ["a", ["b"]]])
def test_labels_of_several_types_are_refused(sent):
    assert place(refusal(learn, target_rows(sent)))["row"] == 1


def test_a_target_that_holds_no_classes_is_refused():
    assert "one class" in refusal(learn, target_file("aaa")).detail
    assert "`task`" in refusal(learn, target_file([0.5, 1.5, 2.25])).detail
    assert "MAX_CLASSES" in refusal(learn, target_file("abcd"), Limits(max_classes=3)).detail
    assert learn(target_file([0.5, 1.5, 2.25]), task="regression").problem.target.tolist() == [0.5, 1.5, 2.25]


def test_rows_without_a_label_are_dropped_with_a_warning():
    problem, _, warnings = learn(target_file(["a", "", "b", " "]))
    assert (problem.row_numbers.tolist(), labels(problem), codes(warnings)) == (
        [0, 2],
        ["a", "b"],
        ["missing_target"],
    )


def test_weights_groups_and_times_are_no_features():
    content = "x,w,g,t,y\n1,2,p,2024-01-02,a\n2,0,q,2024-01-01,c\n3,0.5,p,2024-01-03,b\n"
    problem, schema, warnings = learn(content, weight="w", groups="g", time="t")
    assert (schema.names, problem.classes, codes(warnings)) == (["x"], ("a", "b"), ["zero_weights"])
    assert (problem.weights.tolist(), problem.groups.tolist(), np.diff(problem.times)) == (
        [2, 0.5],
        [0, 0],
        86400,
    )
    assert place(refusal(learn, content.replace("0.5", "-1"), weight="w")) == {
        "row": 2,
        "column": "w",
        "line": 4,
    }
    assert learn(content.replace("q", ""), groups="g").problem.groups.tolist() == [0, 1, 0]
    assert np.diff(learn(content.replace("2024-01-01", ""), time="t").problem.times).tolist() == [0, 86400]
    assert place(refusal(learn, content.replace("p", ""), groups="g"))["row"] == 0


@pytest.mark.parametrize(
    ("roles", "field"),
    [
        ({"target": "z"}, "target"),
        ({"target": None}, "target"),
        ({"labels": ["a"]}, "labels"),
        ({"labels": ["a", "b"], "target": "y"}, "target"),
        ({"features": ["y"]}, "features"),
        ({"exclude": ["x"]}, "features"),
        ({"exclude": ["z"]}, "exclude"),
        ({"types": {"z": "number"}}, "types"),
    ],
)
def test_a_role_that_does_not_fit_names_its_option(roles, field):
    assert place(refusal(learn, target_file("ab"), **roles))["field"] == field


def test_columns_match_by_name_in_any_order_and_case():
    schema = learn("width,height,y\n9,1,flat\n1,9,tall\n").schema
    assert ask("HEIGHT,note,Width\n2,x,8\n", schema) == {"width": [8], "height": [2]}
    error = refusal(ask, "hieght,width\n2,8\n", schema)
    assert place(error) == {"column": "height"} and "'hieght'" in error.detail
    assert place(refusal(ask, "HEIGHT,Height,width\n2,3,8\n", schema)) == {"column": "height"}


def test_one_column_never_serves_two_features():
    assert place(refusal(ask, "a,b\n1,2\n", learn("a,A,y\n1,2,u\n3,4,v\n").schema)) == {"column": "A"}


def test_levels_that_differ_in_case_stay_apart_with_a_warning():
    problem, _, warnings = learn(column_file(["Rome", "Paris", "Paris", "PARIS"]))
    assert len(problem.frame.levels[0]) == 3 and codes(warnings) == ["similar_levels"]
    assert "rows 1 and 3" in warnings[0].message and "paris" not in warnings[0].message.lower()


def test_a_row_of_totals_is_refused():
    content = "c,x,y\np,1,a\nq,2,b\n"
    assert place(refusal(learn, content + "Total,3,\n"))["row"] == 2
    assert place(refusal(ask, content + "Total,3,\n", learn(content).schema))["row"] == 2
    assert len(learn(content + "Total,7,a\n").problem) == 3


def test_a_problem_holds_only_writable_arrays():
    rows = [{"x": 1.5, "w": 1.5, "g": "p", "y": 0.5}, {"x": 2.5, "w": 2.5, "g": "q", "y": 1.5}]
    problem = learn(rows, task="regression", weight="w", groups="g", time="x", features=["x", "g"]).problem
    arrays = [problem.target, problem.weights, problem.groups, problem.times, problem.frame.numbers]
    assert all(array.flags.writeable for array in arrays)


def test_a_dropped_table_is_freed_without_the_cycle_collector():
    table = read("x,c,y\n1.5,p,a\n2,q,b\n")
    columns = [weakref.ref(column) for column in table.columns]
    gc.disable()
    try:
        learned = build_problem(table, Roles(target="y"), LIMITS)
        del table
        assert len(learned.problem) == 2 and not any(column() for column in columns)
    finally:
        gc.enable()


def test_a_schema_survives_storage():
    schema = learn("x;b;d;y\n1,5 €;Yes;25/01/2024;a\n2 €;No;;b\n", missing=["none"]).schema
    assert TableSchema.from_state(json.loads(json.dumps(schema.to_state()))) == schema


def test_evaluation_matches_labels_across_formats_and_names_unknown_ones():
    problem, schema, _ = learn(target_rows([True, False]))
    found, warnings = labelled_problem(read(target_file(["TRUE", "", "false"])), schema, problem.classes)
    assert (labels(found), codes(warnings)) == ([True, False], ["missing_target"])
    found, _ = labelled_problem(table_of_rows([[5], [6]], None, LIMITS), schema, (1, 2), labels=["2", 1.0])
    assert labels(found) == [2, 1]
    found, _ = labelled_problem(read(target_file(["a", "b.", "NULL"])), schema, ("a", "b"))
    assert (found.classes, labels(found)) == (("a", "b", "b."), ["a", "b."])
    error = refusal(labelled_problem, read(target_file(["", "b."])), schema, ("a", "b"))
    assert "'b.'" in error.detail and "unknown" in error.detail and place(error)["line"] == 3
    found, _ = labelled_problem(read(target_file(["a", *range(500)])), schema, ("a", "b"))
    assert len(found) == 501 and found.classes[-1] == "(480 more labels)"


def test_segments_follow_the_rows_that_have_labels():
    table = read("x,region,y\n1,north,a\n2,south,\n3,,b\n4,south,b\n")
    schema = learn(target_file("ab")).schema
    name, levels, rows = segments_of(table, schema, "Region", labelled_problem(table, schema, ("a", "b"))[0])
    assert (name, levels, rows.tolist()) == ("region", ["north", "south"], [0, -1, 1])


def test_a_regression_target_is_evaluated_with_the_mark_of_training():
    schema = learn("x;y\n1;1,5\n2;2,5\n", task="regression").schema
    assert labelled_problem(read("x;y\n1;1,234\n"), schema, None)[0].target.tolist() == [1.234]


def test_a_profile_describes_each_column_and_warns_where_training_would_refuse():
    rows = [
        ["n", "c", "d", "odd"],
        [1.5, "p", "2024-01-02", "03/04/2026"],
        [None, "q", None, None],
        [4, "q", "2024-05-06"],
    ]
    profile = json.loads(json.dumps(read(workbook(Data=rows)).profile(), allow_nan=False))
    number, category, date, _ = profile["columns"]
    assert (profile["rows"], profile["layout"]["sheet"]) == (3, "Data")
    assert [number[key] for key in ("type", "missing", "distinct", "min", "max")] == ["number", 1, 2, 1.5, 4]
    assert category["top_levels"] == [{"level": "q", "count": 2}, {"level": "p", "count": 1}]
    assert (date["min"], date["max"]) == ("2024-01-02", "2024-05-06")
    assert "`date_order`" in profile["warnings"][0]["message"]


def test_a_column_without_values_is_kept_with_a_warning():
    problem, _, warnings = learn("x,e,y\n1,,a\n2,,b\n")
    assert values(problem.frame)["e"] == [None, None] and codes(warnings) == ["empty_column"]
