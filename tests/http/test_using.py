"""What a stored model answers: predictions, CSV, metrics, coordinates, weights. And Gram matrices."""

import csv
import io

import numpy as np
import pytest

from tests.http.calls import (
    CHURN,
    CUSTOMER,
    answer,
    assert_no_upload_stays,
    codes,
    evaluate,
    fault,
    fit,
    inspect,
    predict,
    send,
)

AS_CSV = {"Accept": "text/csv"}
GRAM = "/v1/kernels/gram"


def csv_rows(response):
    assert (response.status_code, response.headers["Content-Type"]) == (200, "text/csv; charset=utf-8")
    return list(csv.DictReader(io.StringIO(response.text)))


@pytest.mark.parametrize("classifier", ["logistic", "perceptron", "linear-svm", "lda", "ridge"])
def test_inspected_weights_give_the_score_in_the_columns_own_units(server, classifier):
    model = fit(server, classifier, CHURN, target="Churn")
    (plane,) = inspect(server, model)["hyperplanes"]
    cells = {"tenure": 3, "MonthlyCharges": 80.5, "Contract=One year": 1}
    score = plane["intercept"] + sum(plane["weights"][name] * cell for name, cell in cells.items())
    result = predict(server, model, [CUSTOMER], include=["scores", "distances", "explanations"])
    (why,) = result["explanations"]
    assert result["scores"] == [pytest.approx(score)]
    assert why["intercept"] + sum(why["contributions"].values()) == pytest.approx(score)
    assert np.sign(result["distances"][0]) == np.sign(score)


def test_beyond_two_classes_there_is_a_score_and_a_hyperplane_for_each(server):
    model = fit(server, "logistic", CHURN, target="Contract")
    assert np.shape(predict(server, model, CHURN, include=["scores"])["scores"]) == (400, 3)
    assert len(inspect(server, model)["hyperplanes"]) == 3
    first = csv_rows(send(server, f"{model}/predict", CHURN, AS_CSV, include=["scores"]))[0]
    assert {"score_One year", "probability_One year"} <= first.keys()


def test_an_include_that_the_model_lacks_is_refused(server, churn):
    assert fault(send(server, f"{churn}/predict", [CUSTOMER], include=["neighbors"]))["field"] == "include"


def test_a_classifiers_route_refuses_anothers_model(server, churn):
    response = send(server, "/v1/classifiers/knn/predict", [CUSTOMER], model=churn.rpartition("/")[2])
    assert fault(response)["field"] == "model"


def test_a_threshold_moves_predictions_and_metrics(server, churn):
    result = predict(server, churn, CHURN, threshold=0.2)
    assert result["predictions"] == ["Yes" if p >= 0.2 else "No" for _, p in result["probabilities"]]
    matrix = np.array(evaluate(server, churn, CHURN, threshold=0.2)["confusion_matrix"])
    assert matrix[:, 1].sum() == result["predictions"].count("Yes")


def test_evaluate_takes_the_models_target_another_column_or_labels(server, churn):
    result = evaluate(server, churn, CHURN, include=["importance"])
    assert {entry["column"] for entry in result["importance"]} == set(CUSTOMER)
    text = CHURN.read_text()
    labels = [line.rpartition(",")[2] for line in text.splitlines()[1:]]
    renamed = text.replace("Churn", "Left")
    assert evaluate(server, churn, renamed, target="Left")["metrics"] == result["metrics"]
    assert evaluate(server, churn, renamed, labels=labels)["metrics"] == result["metrics"]
    assert "Churn" in fault(send(server, f"{churn}/evaluate", renamed))["message"]


def test_principal_components_are_those_of_numpy(server):
    X = np.random.default_rng(0).normal(size=(20, 3)) * [5, 2, 1]
    model = fit(server, "knn", X.tolist(), labels=[0, 1] * 10, pca=2, scale="none")
    result = answer(send(server, f"{model}/transform", X.tolist()))
    left, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    assert result["columns"] == ["pc1", "pc2"]
    np.testing.assert_allclose(np.abs(result["coordinates"]), np.abs(left * lengths)[:, :2], atol=1e-9)


def test_a_model_without_axes_says_how_to_get_them(server, churn):
    assert "pca" in fault(send(server, f"{churn}/transform", [CUSTOMER]))["message"]


@pytest.mark.parametrize(("classifier", "options"), [("lda", {}), ("logistic", {"pca": 2})])
def test_every_route_warns_of_an_unseen_level(server, classifier, options):
    model = fit(server, classifier, CHURN, target="Churn", **options)
    rows = [CUSTOMER | {"Contract": "Ten years", "Churn": "No"}]
    for verb in ("predict", "evaluate", "transform"):
        assert "unseen_category" in codes(answer(send(server, f"{model}/{verb}", rows))), verb
    assert send(server, f"{model}/predict", rows, AS_CSV).headers["X-Warnings"] == "unseen_category"


def test_csv_answers_are_the_json_ones_in_order_with_kept_columns(server, churn):
    response = send(server, f"{churn}/predict", CHURN, AS_CSV, keep=["tenure", "Churn"])
    rows, expected = csv_rows(response), predict(server, churn, CHURN)
    assert list(rows[0]) == ["tenure", "Churn", "prediction", "probability_No", "probability_Yes"]
    assert [row["tenure"] for row in rows] == [row["tenure"] for row in csv.DictReader(CHURN.open())]
    assert [row["prediction"] for row in rows] == expected["predictions"]
    assert [float(row["probability_Yes"]) for row in rows] == [p for _, p in expected["probabilities"]]
    assert response.headers["X-Model"] == expected["model"]


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(server, churn):
    rows = [CUSTOMER | {"note": "=1+1", "balance": -5}]
    (row,) = csv_rows(send(server, f"{churn}/predict", rows, AS_CSV, keep=["note", "balance"]))
    assert (row["note"], row["balance"]) == ("'=1+1", "-5")


def test_a_bad_last_row_of_a_large_file_is_an_error_and_not_a_short_answer(server, churn):
    table = "tenure,MonthlyCharges,Contract\n" + "1,2.5,One year\n" * 200_000
    assert send(server, f"{churn}/predict", table, AS_CSV).text.count("\n") == 200_001
    refusal = fault(send(server, f"{churn}/predict", table + "soon,2.5,One year\n", AS_CSV))
    assert (refusal["row"], refusal["line"], refusal["column"]) == (200_000, 200_002, "tenure")
    assert_no_upload_stays(server)


def test_keep_needs_a_column_that_exists(server, churn):
    assert fault(send(server, f"{churn}/predict", CHURN, keep=["tenur"]))["field"] == "keep"
    assert "tenure" in fault(send(server, f"{churn}/predict", CHURN, AS_CSV, keep=["tenur"]))["message"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kernel": "linear"}, [[1, 1], [1, 5]]),
        ({"params": {"kernel": "polynomial", "degree": 2, "gamma": 1, "coef0": 1}}, [[4, 4], [4, 36]]),
        ({"kernel": "rbf", "params": {"sigma": 2}}, np.exp([[0, -0.5], [-0.5, 0]])),
    ],
)
def test_a_kernels_gram_matrix_is_positive_semidefinite(server, options, expected):
    result = answer(send(server, GRAM, [[1, 0], [1, 2]], **options))
    np.testing.assert_allclose(result["matrix"], expected)
    np.testing.assert_allclose(result["eigenvalues"], np.linalg.eigvalsh(expected)[::-1])
    assert result["symmetric"] and result["positive_semidefinite"]
    assert answer(send(server, GRAM, "a,b\n1,0\n1,2\n", **options)) == result


def test_a_given_matrix_is_judged(server):
    result = answer(server.post(GRAM, json={"matrix": [[1, 2], [2, 1]]}))
    assert (result["symmetric"], result["positive_semidefinite"]) == (True, False)
    assert result["eigenvalues"] == pytest.approx([3, -1])
    assert not answer(server.post(GRAM, json={"matrix": [[1, 2], [0, 1]]}))["symmetric"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"matrix": []}, "matrix"),
        ({"matrix": [[1, 2], [3]]}, "matrix"),
        ({"matrix": [[1, 2], 3]}, "matrix.1"),
        ({"matrix": [[1, True], [3, 4]]}, "matrix.0.1"),
        ({"matrix": [[1, 2], [None, "4"]]}, "matrix.1.0"),
        ({"matrix": [[1]], "kernel": "rbf"}, "matrix"),
        ({"matrix": [[1]] * 2001}, "matrix"),
        ({"rows": [[1]] * 2001}, "rows"),
        ({"rows": [[1]], "kernel": "linear", "params": {"kernel": "rbf"}}, "kernel"),
        ({"rows": [[1]], "kernel": "linear", "params": {"gamma": 1}}, "params.gamma"),
    ],
)
def test_a_bad_gram_request_names_its_field(server, body, field):
    assert fault(server.post(GRAM, json=body))["field"] == field


@pytest.mark.slow
def test_the_largest_matrix_is_taken(server):
    result = answer(server.post(GRAM, json={"matrix": np.diag(np.arange(2000)).tolist()}))
    assert result["eigenvalues"] == pytest.approx(np.arange(2000)[::-1])
