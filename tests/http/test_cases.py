"""Small inputs with known answers, each of a kind that classifiers commonly get wrong."""

import pytest

from tests.http.calls import (
    LEAVE_ONE_OUT,
    codes,
    cross_validate,
    evaluate,
    fault,
    fit,
    inspect,
    messages,
    predict,
    send,
    train,
    try_train,
)

EPOCH = 1_700_000_000


def column(*values):
    return [[value] for value in values]


def fit_line(server, classifier, values, labels, **params):
    return fit(server, classifier, column(*values), labels=list(labels), scale="none", params=params)


def boundary(server, model):
    (plane,) = inspect(server, model)["hyperplanes"]
    return -plane["intercept"] / plane["weights"]["x0"]


def test_neighbours_are_exact_far_from_zero(server):
    model = fit_line(server, "knn", range(EPOCH, EPOCH + 20, 5), "abcd", k=1)
    result = predict(server, model, column(EPOCH + 1, EPOCH + 4, EPOCH + 8), include=["neighbors"])
    assert result["predictions"] == ["a", "b", "c"]
    assert [nearest["distance"] for (nearest,) in result["neighbors"]] == [1, 1, 2]


def test_an_exact_match_takes_all_the_weight(server):
    model = fit_line(server, "knn", [4, 4.25, 4.5], ["red", "blue", "blue"], k=3, weights="distance")
    result = predict(server, model, [[4]])
    assert (result["predictions"], result["probabilities"]) == (["red"], [[0, 1]])


@pytest.mark.parametrize("nearer", ["ant", "wasp"])
def test_a_tied_vote_goes_to_the_nearest_whatever_its_name(server, nearer):
    model = fit_line(server, "knn", [1, 4], [nearer, "bee"], k=2)
    assert predict(server, model, [[2]])["predictions"] == [nearer]


def test_a_tree_splits_between_large_neighbouring_integers(server):
    model = fit_line(server, "tree", range(EPOCH + 1, EPOCH + 5), "aabb")
    assert [node["threshold"] for node in inspect(server, model)["nodes"] if "rule" in node] == [EPOCH + 2.5]


@pytest.mark.parametrize(("classifier", "params"), [("linear-svm", {}), ("svm", {"kernel": "linear"})])
def test_a_linear_svm_solves_unscaled_rows(server, classifier, params):
    values, signs = range(100_000, 700_000, 100_000), [-1, -1, 1, -1, 1, 1]
    model = fit_line(server, classifier, values, "aababb", C=1, **params)
    scores = predict(server, model, column(*values), include=["scores"])["scores"]
    assert boundary(server, model) == pytest.approx(350_000, rel=1e-3)
    assert sum(max(0, 1 - y * f) for y, f in zip(signs, scores, strict=True)) == pytest.approx(
        8 / 3, rel=1e-3
    )


def test_lda_separates_classes_that_have_no_spread(server):
    assert boundary(server, fit_line(server, "lda", [2, 2, 7, 7], "aabb")) == pytest.approx(4.5)


@pytest.mark.parametrize("row_of", [lambda x: [x], lambda x: [x, 2 * x + 1]], ids=["plain", "collinear"])
def test_a_collinear_column_changes_nothing_for_lda(server, row_of):
    model = fit(server, "lda", [row_of(x) for x in (0, 2, 4, 6)], labels=list("aabb"))
    assert predict(server, model, [row_of(3.5)])["probabilities"][0][1] == pytest.approx(0.731059, abs=1e-6)


def test_logistic_weights_are_exact_and_stay_finite_without_a_penalty(server):
    (plane,) = inspect(server, fit_line(server, "logistic", [-2, -1, 1, 2], [0, 0, 1, 1], C=1))["hyperplanes"]
    assert (plane["weights"]["x0"], plane["intercept"]) == pytest.approx((1.0065943, 0), abs=1e-7)
    model = fit_line(server, "logistic", [-2, -1, 1, 2], [0, 0, 1, 1], penalty="none")
    assert "separable_data" in codes(server.get(model).json())
    assert 0 < inspect(server, model)["hyperplanes"][0]["weights"]["x0"] < 1e6


def test_a_constant_column_is_not_magnified_by_scaling(server):
    rows = [[x, 0.1] for x in (1, 2, 3, 7, 8, 9)]
    model = fit(server, "knn", rows, labels=list("aaabbb"), scale="standard", params={"k": 1})
    assert predict(server, model, [[8, 0.2]])["predictions"] == ["b"]


def leave_one_out(server, values, labels):
    options = {"scale": "none", "params": {"k": 1}, "cv": LEAVE_ONE_OUT, "include": ["predictions"]}
    return cross_validate(server, "knn", column(*values), labels=list(labels), **options)


def test_a_class_absent_from_a_fold_keeps_its_column(server):
    result = leave_one_out(server, [0, 1, 10, 11, 30], "bbcca")
    assert result["metrics"]["accuracy"] == 0.8
    assert result["probabilities"] == [[0, 1, 0]] * 2 + [[0, 0, 1]] * 3


def test_stratified_folds_are_equal(server):
    result = cross_validate(server, "knn", column(*range(12)), labels=list("aaaabbbbcccc"), cv={"folds": 3})
    assert [fold["size"] for fold in result["folds"]] == [4, 4, 4]


def test_leave_one_out_pools_its_predictions(server):
    metrics = leave_one_out(server, [0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1])["metrics"]
    assert (metrics["accuracy"], metrics["f1"], metrics["roc_auc"]) == (1, 1, 1)


def test_a_model_of_integers_takes_any_number_in_any_form_and_batch(server):
    model = fit(server, "logistic", [{"n": n, "m": n % 3} for n in range(1, 11)], labels=list("aaaababbbb"))
    rows = [{"n": n, "m": 1} for n in (8, 8.0, 7.5, None)]
    together = predict(server, model, rows)["probabilities"]
    assert together[0] == together[1] != together[2]
    assert predict(server, model, "n,m\n8,1\n8.0,1\n7.5,1\n,1\n")["probabilities"] == together
    assert [predict(server, model, [row])["probabilities"][0] for row in rows] == together
    assert predict(server, model, "n,m\n,1\n")["probabilities"] == together[3:]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ([{"height": 2, "width": 8}], {}),
        ([[2, 8]], {"columns": ["height", "width"]}),
        ([[8, 2]], {}),
        ("height,width\n2,8\n", {}),
    ],
)
def test_columns_match_by_name(server, table, options):
    model = fit(server, "knn", "width,height,shape\n9,1,flat\n1,9,tall\n", target="shape", params={"k": 1})
    assert predict(server, model, table, **options)["predictions"] == ["flat"]


def test_codes_with_leading_zeros_stay_apart(server):
    table = "code,label\n" + "007,007\n07,07\n7,7\n" * 2
    record = train(server, "logistic", table, target="label", cv=False)
    model = f"/v1/models/{record['id']}"
    assert record["classes"] == ["007", "07", "7"]
    assert set(inspect(server, model)["hyperplanes"][0]["weights"]) == {"code=007", "code=07", "code=7"}
    assert predict(server, model, "code\n7\n007\n07\n")["predictions"] == ["7", "007", "07"]


def test_an_unseen_level_counts_for_nothing_and_is_named(server):
    rows = [{"colour": colour} for colour in ("amber", "amber", "teal", "teal")]
    model = fit(server, "logistic", rows, labels=["no", "no", "yes", "yes"])
    result = predict(server, model, [{"colour": "violet"}])
    assert result["probabilities"][0] == pytest.approx([0.5, 0.5])
    assert "colour" in messages(result)


def test_a_metric_that_needs_both_classes_is_null(server):
    model = fit_line(server, "logistic", [0, 1, 8, 9], ["no", "no", "yes", "yes"])
    result = evaluate(server, model, column(0, 1), labels=["no", "no"])
    assert (result["metrics"]["accuracy"], result["metrics"]["roc_auc"]) == (1, None)
    assert result["confusion_matrix"] == [[2, 0], [0, 0]]


GOOD = '{"tenure": 1, "MonthlyCharges": 2, "Contract": "One year"}'


@pytest.mark.parametrize(
    ("rows", "status", "place"),
    [
        ('{"tenure": 1, "Contract": "One year"}', 422, {"column": "MonthlyCharges"}),
        (GOOD.replace("tenure", "tenur"), 422, {"column": "tenure"}),
        (GOOD + ', {"tenure": 1, "Contract": "One year"}', 422, {"row": 1, "column": "MonthlyCharges"}),
        ('[1, 2, "One year"], [1, 2]', 422, {"row": 1}),
        (GOOD + "," + GOOD.replace("2", '"abc"'), 422, {"row": 1, "column": "MonthlyCharges"}),
        (GOOD.replace("2", "NaN"), 400, {"row": 0, "column": "MonthlyCharges"}),
        (GOOD.replace("2", "1e999"), 400, {"row": 0, "column": "MonthlyCharges"}),
    ],
)
def test_a_bad_row_is_refused_with_its_place(server, churn, rows, status, place):
    refusal = fault(server.post(f"{churn}/predict", data=f'{{"rows": [{rows}]}}'), status)
    assert place.items() <= refusal.items()


@pytest.mark.parametrize(
    ("last", "place"),
    [("3,abc,One year", {"column": "MonthlyCharges"}), ("3,4", {}), ("3,1e999,One year", {})],
)
def test_a_bad_row_of_a_file_has_its_line_too(server, churn, last, place):
    table = f"tenure,MonthlyCharges,Contract\n1,2,One year\n\n5,6,One year\n{last}\n"
    assert {"row": 2, "line": 5, **place}.items() <= fault(send(server, f"{churn}/predict", table)).items()


def test_a_target_needs_two_classes(server):
    assert "class" in fault(try_train(server, "tree", column(1, 2, 3), labels=list("aaa")))["message"]


def test_a_target_of_distinct_decimals_points_to_regression(server):
    table = "x,y\n" + "".join(f"{x},{x * 1.37 + 0.01:.2f}\n" for x in range(30))
    assert "task" in fault(try_train(server, "tree", table, target="y"))["message"]


def test_rows_without_a_label_are_dropped_with_a_warning(server):
    table = "x,y\n1,a\n2,\n3,a\n7,b\n8, \n9,b\n"
    record = train(server, "tree", table, target="y", cv=False)
    assert record["rows"] == 4 and "2" in messages(record)
    result = cross_validate(server, "tree", table, target="y", cv={"folds": 2}, include=["predictions"])
    assert result["predictions"] == ["a", None, "a", "b", None, "b"]


def numbers_and(*cells):
    return "x,y\n" + "".join(f"{x},{'ab'[row % 2]}\n" for row, x in enumerate([*range(100, 140), *cells]))


def weights(server, table, **options):
    return set(
        inspect(server, fit(server, "logistic", table, target="y", **options))["hyperplanes"][0]["weights"]
    )


def test_the_usual_words_for_missing_are_missing_among_numbers(server):
    table = numbers_and("", " ", "NA", "N/A", "NaN", "null", "?", "-", "#N/A")
    (profile, _) = send(server, "/v1/datasets", table).json()["columns"]
    assert (profile["type"], profile["missing"]) == ("number", 9)


def test_the_same_words_are_levels_of_a_category_unless_listed(server):
    table = "x,y\n" + "NA,a\nZA,b\nBW,a\n" * 3
    assert "x=NA" in weights(server, table)
    assert "x=NA" not in weights(server, table, missing=["NA"])


def test_a_stray_word_among_numbers_is_an_error_with_a_way_out(server):
    refusal = fault(try_train(server, "logistic", numbers_and("unknown"), target="y"))
    assert (refusal["row"], refusal["column"], refusal["line"]) == (40, "x", 42)
    assert "unknown" in refusal["message"] and "missing" in refusal["message"]
    assert "x" in weights(server, numbers_and("unknown"), missing=["unknown"])


def test_a_short_list_of_numbers_and_words_is_a_category(server):
    assert weights(server, "x,y\n" + "0,a\n1,a\n2,b\n3+,b\n" * 15) == {"x=0", "x=1", "x=2", "x=3+"}


def test_an_offset_that_training_never_had_is_warned_of_once(server):
    rows = [{"t": f"2025-01-01 {hour:02}:00:00", "y": hour < 12} for hour in range(24)]
    model = fit(server, "logistic", rows, target="y")
    assert not codes(predict(server, model, [{"t": "2025-01-01 09:00:00"}]))
    zoned = [{"t": "2025-01-01 09:00:00-08:00", "y": True}]
    for result in (predict(server, model, zoned), evaluate(server, model, zoned)):
        assert [warning["code"] for warning in result["warnings"]].count("unexpected_offset") == 1
