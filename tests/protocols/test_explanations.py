"""A caller can work each prediction out again from its explanation alone."""

import re
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from tests.protocols.conftest import FEATURES, churn_rows, predict, train

TABLE = churn_rows()
QUERIES = [*TABLE[:40], {"tenure": None, "MonthlyCharges": 55.5, "Contract": "One year"}]
# The same rows under two classes and under three.
TASKS = {
    "two": ("Churn", FEATURES),
    "three": ("Contract", ["tenure", "MonthlyCharges", "Churn"]),
}


def explained(server, classifier, task, *include):
    target, features = TASKS[task]
    name = f"explained-{classifier}-{task}"
    train(server, classifier, name, rows=TABLE, target=target, features=features)
    queries = [{"Churn": "No"} | row for row in QUERIES]
    answer = predict(server, name, queries, include=["explanations", *include])
    assert len(set(answer["predictions"])) > 1
    return answer, queries


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("classifier", ["logistic", "perceptron", "linear-svm", "lda"])
def test_contributions_add_up_to_the_score_that_decides(server, classifier, task):
    answer, _ = explained(server, classifier, task, "scores")
    for why, scores, label in zip(
        answer["explanations"], answer["scores"], answer["predictions"], strict=True
    ):
        assert set(why["contributions"]) == set(TASKS[task][1])
        total = why["intercept"] + sum(why["contributions"].values())
        assert total == pytest.approx(np.max(scores), abs=1e-9)
        assert label == (why["class"] if task == "three" or total >= 0 else "No")


@pytest.mark.parametrize("task", TASKS)
def test_support_vectors_add_up_to_the_score_that_decides(server, task):
    answer, _ = explained(server, "svm", task, "scores")
    for why, scores, label in zip(
        answer["explanations"], answer["scores"], answer["predictions"], strict=True
    ):
        vectors = why["support_vectors"]
        assert all(TABLE[vector["row"]][TASKS[task][0]] == vector["label"] for vector in vectors)
        total = why["intercept"] + why["others"] + sum(vector["contribution"] for vector in vectors)
        assert total == pytest.approx(scores if task == "two" else why["score"], abs=1e-6)
        assert label == (why["class"] if task == "three" or total >= 0 else why["against"])


def test_a_support_vectors_contribution_is_its_coefficient_times_the_kernel(server):
    X = np.random.default_rng(0).normal(size=(60, 2))
    options = {"labels": (X[:, 0] * X[:, 1] > 0).tolist(), "scale": "none", "params": {"gamma": 0.7}}
    name = train(server, "svm", "explained-kernel", rows=X.tolist(), **options)["id"]
    learned = server.get(f"/v1/models/{name}/inspect").json()
    rows = learned["support_vectors"]
    terms = np.array(learned["dual_coefficients"]) * rbf_kernel([[0.3, -1]], X[rows], gamma=0.7)[0]
    (why,) = predict(server, name, [[0.3, -1]], include=["explanations"])["explanations"]
    shown = {vector["row"]: vector["contribution"] for vector in why["support_vectors"]}
    largest = np.argsort(-np.abs(terms))[: len(shown)]
    assert shown == pytest.approx({rows[index]: terms[index] for index in largest}, abs=1e-6)
    assert why["others"] == pytest.approx(terms.sum() - terms[largest].sum(), abs=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_the_neighbours_votes_are_the_probabilities(server, task):
    answer, _ = explained(server, "knn", task)
    by_row = zip(answer["explanations"], answer["probabilities"], answer["predictions"], strict=True)
    for why, probabilities, label in by_row:
        votes = Counter()
        for neighbor in why["neighbors"]:
            votes[TABLE[neighbor["row"]][TASKS[task][0]]] += neighbor["weight"]
        assert [votes[each] for each in answer["classes"]] == pytest.approx(probabilities)
        assert votes[label] == pytest.approx(max(votes.values()))


def holds(step, row):
    """Reads the rule as a person would."""
    cell, rule = row[step["column"]], step["rule"]
    if cell is not None and (lower := re.match(r"\(?([-+.\de]+) < ", rule)) and cell <= float(lower[1]):
        return False
    if bound := re.search(r" (<=|>) ([-+.\de]+)", rule):
        return "or missing" in rule if cell is None else (cell <= float(bound[2])) == (bound[1] == "<=")
    is_named = "missing" in rule if cell is None else repr(cell) in rule
    return is_named != (" not " in rule)


@pytest.mark.parametrize("task", TASKS)
def test_a_trees_rules_hold_and_select_the_rows_behind_the_answer(server, task):
    answer, queries = explained(server, "tree", task)
    of_training = predict(server, answer["model"], TABLE, include=["explanations"])["explanations"]
    leaves = [why["leaf"] for why in of_training]
    for why, row, label in zip(answer["explanations"], queries, answer["predictions"], strict=True):
        assert why["path"] and all(holds(step, row) for step in why["path"]), (why, row)
        assert why["class"] == label
        if None not in row.values():
            alike = [other for other, leaf in zip(TABLE, leaves, strict=True) if leaf == why["leaf"]]
            # A path names only the row's own level, so it may select a part of the leaf, but nothing else.
            assert all(other in alike for other in TABLE if all(holds(step, other) for step in why["path"]))
            counts = Counter(other[TASKS[task][0]] for other in alike)
            assert len(alike) == why["rows"] and counts[label] == max(counts.values())


@pytest.mark.parametrize("classifier", ["knn", "logistic", "perceptron", "linear-svm", "svm", "tree", "lda"])
def test_permutation_importance_finds_the_column_that_matters(server, classifier):
    numbers = np.random.default_rng(1).normal(size=(400, 2)).tolist()
    rows = [{"noise": a, "signal": b, "kind": "ab"[at % 2], "y": b > 0} for at, (a, b) in enumerate(numbers)]
    name = train(server, classifier, f"importance-{classifier}", rows=rows[:200], target="y")["id"]
    answer = server.post(
        f"/v1/models/{name}/evaluate", json={"rows": rows[200:], "include": ["importance"]}
    ).json()
    loss = {entry["column"]: entry["importance"] for entry in answer["importance"]}
    # With its only useful column shuffled, a model is right half the time.
    expected = {"signal": answer["metrics"]["accuracy"] - 0.5, "noise": 0, "kind": 0}
    assert loss == pytest.approx(expected, abs=0.07) and loss["signal"] > 0.3
