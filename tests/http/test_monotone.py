"""The option `monotone`, through the API."""

import numpy as np

from tests.http.calls import CHURN, CUSTOMER, answer, fault, new_name, predict, send, train, try_train

AGAINST_THE_DATA = {"MonthlyCharges": "down"}


def rises(server, version):
    """Returns how the risk moves at each step, as one customer's charges grow."""
    rows = [CUSTOMER | {"MonthlyCharges": charges} for charges in range(10, 130)]
    return np.diff([yes for _, yes in predict(server, f"/v1/models/{version['id']}", rows)["probabilities"]])


def test_the_best_model_obeys_and_so_does_its_retraining(server):
    options = {"target": "Churn", "monotone": AGAINST_THE_DATA, "name": new_name()}
    best = answer(send(server, "/v1/train", CHURN, **options), 201)
    assert best["options"]["monotone"] == best["recipe"]["monotone"] == AGAINST_THE_DATA
    again = answer(send(server, f"/v1/models/{best['id']}/retrain", CHURN), 201)
    assert rises(server, best).max() <= 0 and rises(server, again).max() <= 0
    assert rises(server, train(server, "boosting", CHURN, target="Churn", cv=False)).max() > 0


def test_what_cannot_obey_is_refused_by_name(server):
    for classifier, monotone, words in (
        ("logistic", AGAINST_THE_DATA, "logistic cannot obey"),
        ("boosting", {"Contract": "up"}, "'Contract' is a category"),
        ("boosting", {"tenure": "sideways"}, "up"),
    ):
        refusal = fault(try_train(server, classifier, CHURN, target="Churn", monotone=monotone))
        assert refusal["field"].startswith("monotone") and words in refusal["message"]


def test_compare_ranks_only_what_obeys(server):
    found = answer(send(server, "/v1/compare", CHURN, target="Churn", monotone=AGAINST_THE_DATA))
    assert [each["classifier"] for each in found["ranking"]] == ["boosting"]
