"""The options and answers of train, cross-validate and compare."""

import numpy as np
import pytest

from tests.http.calls import (
    CHURN,
    CLASSIFIERS,
    CUSTOMER,
    answer,
    codes,
    cross_validate,
    fault,
    fit,
    inspect,
    new_name,
    predict,
    send,
    train,
    try_train,
)

LINE = [[x] for x in range(10)]
HALVES = list("aaaaabbbbb")


def names(record):
    return [feature["name"] for feature in record["features"]]


def test_the_classifiers_are_listed_with_their_parameters(server):
    listed = answer(server.get("/v1/classifiers"))["items"]
    assert sorted(item["name"] for item in listed) == sorted(CLASSIFIERS)
    assert [answer(server.get(f"/v1/classifiers/{item['name']}")) for item in listed] == listed
    logistic = answer(server.get("/v1/classifiers/logistic"))
    assert {param["name"]: param["default"] for param in logistic["params"]}["C"] == 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_training_stores_a_validated_version_that_predicts(server, classifier):
    name = new_name()
    response = try_train(server, classifier, CHURN, target="Churn", name=name)
    record = answer(response, 201)
    stated = {"id": f"{name}:1", "name": name, "version": 1, "classifier": classifier, "target": "Churn"}
    stated |= {"classes": ["No", "Yes"], "rows": 400, "positive": "Yes"}
    assert stated.items() <= record.items()
    assert {"params", "data_sha256", "created_at", "converged", "warnings", "threshold"} <= record.keys()
    assert record["features"][0] == {"name": "tenure", "type": "number"}
    assert record["options"]["scale"] == (
        "none" if classifier in ("tree", "lda", "forest", "boosting") else "standard"
    )
    assert answer(server.get(response.headers["Location"])) == record
    again = train(server, classifier, CHURN, target="Churn", params=record["params"], cv=False)
    assert again["params"] == record["params"]
    validated = cross_validate(server, classifier, CHURN, target="Churn")
    assert record["validation"]["metrics"] == validated["metrics"]

    result = predict(server, f"/v1/models/{name}", [CUSTOMER])
    assert ("probabilities" in result) == (classifier not in ("perceptron", "linear-svm", "svm", "ridge"))
    assert (result["model"], result["classes"], result["warnings"]) == (f"{name}:1", ["No", "Yes"], [])
    assert predict(server, f"/v1/classifiers/{classifier}", [CUSTOMER], model=name) == result


def test_a_model_is_named_after_its_classifier_by_default(server):
    response = send(server, "/v1/classifiers/linear-svm/train", LINE, labels=HALVES, cv=False)
    assert (answer(response, 201)["name"], response.json()["validation"]) == ("linear-svm", None)


@pytest.mark.parametrize(
    ("labels", "classes", "positive"),
    [
        ([10, 9], [9, 10], 10),
        (["10", "9"], ["10", "9"], "9"),
        ([True, False], [False, True], True),
        (["YES", "no"], ["YES", "no"], "YES"),
        ([1, -1], [-1, 1], 1),
        (["legit", "fraud"], ["fraud", "legit"], "legit"),
    ],
)
def test_labels_return_in_their_json_type(server, labels, classes, positive):
    record = train(server, "tree", [[0], [1]], labels=labels, cv=False)
    assert repr((record["classes"], record["positive"])) == repr((classes, positive))
    assert repr(predict(server, f"/v1/models/{record['id']}", [[0], [1]])["predictions"]) == repr(labels)


@pytest.mark.parametrize(
    ("cells", "classes"), [("10 9", [9, 10]), ("1 x", ["1", "x"]), ("true false", ["false", "true"])]
)
def test_labels_of_a_file_are_text_unless_all_are_integers(server, cells, classes):
    table = "x,y\n0,{}\n1,{}\n".format(*cells.split())
    assert repr(train(server, "tree", table, target="y", cv=False)["classes"]) == repr(classes)


def test_columns_with_another_role_are_not_features(server):
    rows = [
        {"id": n, "code": f"c{n}", "x": n % 7, "w": 1 + n % 2, "shop": n % 6, "y": n % 7 > 3}
        for n in range(60)
    ]
    assert names(train(server, "tree", rows, target="y", weight="w", cv={"groups": "shop"})) == ["x"]
    assert names(train(server, "tree", rows, target="y", exclude=["w"], cv={"time": "shop"})) == ["x"]
    assert names(train(server, "tree", rows, target="y", features=["id", "x"], cv=False)) == ["id", "x"]
    typed = train(server, "tree", rows, target="y", types={"code": "category", "x": "category"}, cv=False)
    assert typed["features"][:2] == [{"name": "code", "type": "category"}, {"name": "x", "type": "category"}]
    assert "id" in names(train(server, "tree", rows[:7], target="y", cv=False))


def test_regression_predicts_numbers_and_is_scored_by_rmse(server):
    options = {"labels": [x / 2 for x in range(10)], "task": "regression", "params": {"k": 2}}
    record = train(server, "knn", LINE, **options)
    assert (record["classes"], record["validation"]["metric"]) == (None, "rmse")
    assert predict(server, f"/v1/models/{record['id']}", [[2.5]])["predictions"] == [1.25]


def test_a_polynomial_map_solves_exclusive_or(server):
    corners, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = fit(server, "linear-svm", corners, labels=labels, polynomial=2, params={"margin": "hard"})
    assert predict(server, model, corners)["predictions"] == labels
    refused = try_train(server, "linear-svm", corners, labels=labels, params={"margin": "hard"})
    assert "separa" in fault(refused)["message"]


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ({}, 1 / 4),
        ({"class_weight": "balanced"}, 1 / 2),
        ({"class_weight": {"1": 6}}, 2 / 3),
        ({"weight": "w"}, 2 / 5),
        ({"weight": "w", "class_weight": {"1": 6}}, 4 / 5),
    ],
)
def test_weights_shift_the_probabilities(server, options, share):
    model = fit(server, "tree", "x,w,y\n1,1,0\n1,1,0\n1,1,0\n1,2,1\n", target="y", features=["x"], **options)
    assert predict(server, model, [[1]])["probabilities"][0][1] == pytest.approx(share)


def test_costs_set_the_threshold_of_the_named_positive_class(server):
    options = {"labels": ["fraud"] * 5 + ["legit"] * 5, "costs": {"false_positive": 1, "false_negative": 9}}
    assert fault(try_train(server, "logistic", LINE, **options))["field"] == "positive"
    record = train(server, "logistic", LINE, positive="fraud", **options)
    assert (record["positive"], record["threshold"]) == ("fraud", pytest.approx(0.1))
    result = predict(server, f"/v1/models/{record['id']}", LINE)
    assert result["predictions"] == ["fraud" if p >= 0.1 else "legit" for p, _ in result["probabilities"]]
    assert 5 < result["predictions"].count("fraud") < 10


def test_a_form_names_an_integer_class_as_text(server):
    record = train(server, "logistic", "x,y\n0,3\n1,7\n", target="y", positive="3", threshold=0.2, cv=False)
    assert (record["positive"], record["threshold"]) == (3, 0.2)


def test_calibration_gives_an_svm_probabilities(server):
    record = train(server, "svm", CHURN, target="Churn", calibrate=True, threshold=0.3)
    result = predict(server, f"/v1/models/{record['id']}", CHURN)
    assert result["predictions"] == ["Yes" if p >= 0.3 else "No" for _, p in result["probabilities"]]
    assert record["validation"]["metrics"]["log_loss"] < record["validation"]["baseline"]["log_loss"]


def test_cross_validation_reports_its_out_of_fold_predictions_and_stores_no_model(server):
    before = answer(server.get("/v1/models?prefix=logistic"))
    result = cross_validate(server, "logistic", CHURN, target="Churn", include=["predictions"])
    truth = [line.rpartition(",")[2] for line in CHURN.read_text().splitlines()[1:]]
    pairs = list(zip(truth, result["predictions"], strict=True))
    counts = [[pairs.count((true, said)) for said in result["classes"]] for true in result["classes"]]
    assert result["confusion_matrix"] == counts
    low, high = result["intervals"]["accuracy"]
    assert low < result["metrics"]["accuracy"] == np.trace(counts) / 400 < high
    assert result["baseline"]["accuracy"] == truth.count("No") / 400
    assert [fold["size"] for fold in result["folds"]] == [80] * 5
    assert {"best_params", "candidates", "warnings"} <= result.keys()
    assert answer(server.get("/v1/models?prefix=logistic")) == before


def test_unshuffled_folds_are_contiguous_with_the_larger_first(server):
    cv = {"folds": 3, "shuffle": False, "stratify": False}
    options = {
        "labels": list(range(10)),
        "task": "regression",
        "params": {"k": 1},
        "include": ["predictions"],
    }
    result = cross_validate(server, "knn", LINE, cv=cv, scale="none", **options)
    assert [fold["size"] for fold in result["folds"]] == [4, 3, 3]
    assert result["predictions"] == [4, 4, 4, 4, 3, 3, 7, 6, 6, 6]


def test_folds_in_time_never_hold_out_the_earliest_rows(server):
    rows = [{"day": 30 - n, "x": n % 2, "y": n % 2} for n in range(30)]
    result = cross_validate(server, "tree", rows, target="y", cv={"time": "day"}, include=["predictions"])
    assert result["predictions"] == [n % 2 for n in range(25)] + [None] * 5


def test_a_group_stays_in_one_fold(server):
    rows = [{"who": n // 4, "x": n // 4, "y": n // 4 % 2} for n in range(24)]
    options = {"target": "y", "params": {"k": 1}, "cv": {"folds": 6, "groups": "who"}}
    assert cross_validate(server, "knn", rows, **options)["metrics"]["accuracy"] == 0


def test_the_seed_and_repeats_shape_the_folds(server):
    def folds(**cv):
        return cross_validate(server, "lda", CHURN, target="Churn", cv=cv)["folds"]

    defaults = {"folds": 5, "shuffle": True, "stratify": True, "seed": 0, "repeats": 1, "inner_folds": None}
    assert folds() == folds(**defaults) != folds(seed=1)
    assert len(folds(repeats=3)) == 15


def test_default_folds_adapt_to_a_tiny_table_and_stated_ones_do_not(server):
    assert train(server, "logistic", [[0], [1]], labels=["a", "b"])["warnings"]
    refusal = fault(try_train(server, "logistic", [[0], [1]], labels=["a", "b"], cv={"folds": 5}))
    assert refusal["field"] == "cv.folds"


@pytest.mark.parametrize("cv", [{}, {"inner_folds": 2}])
def test_training_refits_the_best_of_a_grid(server, cv):
    record = train(server, "knn", CHURN, target="Churn", grid={"k": [1, 25]}, metric="roc_auc", cv=cv)
    first, second = record["validation"]["candidates"]
    assert first["score"] < second["score"]
    assert record["params"]["k"] == record["validation"]["best_params"]["k"] == 25


def test_the_best_of_an_automatic_grid_can_be_sent_back(server):
    result = cross_validate(server, "svm", LINE, labels=HALVES, grid="auto")
    assert len(result["candidates"]) > 1
    model = fit(server, "svm", LINE, labels=HALVES, params=result["best_params"])
    assert inspect(server, model)["support_vectors"]


def test_a_grid_may_hold_lists_and_maps(server):
    priors = ["uniform", [1, 2], {"No": 9, "Yes": 1}]
    record = train(server, "lda", CHURN, target="Churn", grid={"priors": [*priors, [1, 2]]})
    assert [candidate["params"]["priors"] for candidate in record["validation"]["candidates"]] == priors


def test_compare_ranks_every_classifier_best_first(server):
    result = answer(send(server, "/v1/compare", LINE, labels=HALVES))
    assert sorted(entry["classifier"] for entry in result["ranking"]) == sorted(CLASSIFIERS)
    scores = [entry["metrics"]["accuracy"] for entry in result["ranking"]]
    assert scores == sorted(scores, reverse=True)
    assert {"intervals", "confusion_matrix", "folds", "best_params", "candidates"} <= result["ranking"][
        0
    ].keys()


def test_compare_reports_a_classifier_that_cannot_take_part(server):
    options = {"classifiers": ["perceptron", "lda"], "metric": "log_loss", "time_budget": 30}
    result = answer(send(server, "/v1/compare", CHURN, target="Churn", **options))
    assert [entry["classifier"] for entry in result["ranking"]] == ["lda"]
    assert [entry["classifier"] for entry in result["unranked"]] == ["perceptron"]


def test_compare_of_a_regression_takes_those_that_suit_it(server):
    result = answer(send(server, "/v1/compare", LINE, labels=list(range(10)), task="regression"))
    assert {entry["classifier"] for entry in result["ranking"]} == {
        "knn",
        "tree",
        "ridge",
        "forest",
        "boosting",
    }
    assert (result["metric"], result["unranked"]) == ("rmse", [])


def test_a_column_that_gives_the_target_away_is_named(server):
    rows = [{"x": n % 5, "copy": "ab"[n % 2], "y": n % 2} for n in range(100)]
    assert "target_leak" in codes(train(server, "logistic", rows, target="y"))
