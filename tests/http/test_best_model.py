"""POST /v1/train, and the blend that it publishes, through every door."""

import numpy as np
import pytest

from tests.http.calls import CHURN, answer, evaluate, fault, inspect, new_name, predict, send, train


def mixed_rows(count, seed):
    """A line fits the sum well and trees fit the step, so a blend is best."""
    rng = np.random.default_rng(seed)
    X, colours = rng.normal(size=(count, 6)).round(3), rng.choice(["red", "green", "blue"], count)
    signal = X[:, 1:].sum(axis=1) + 3 * ((X[:, 0] > 0) == (colours == "red")) - 1.5
    return [
        {**dict(zip("abcdef", numbers, strict=True)), "colour": colour, "y": "up" if up else "down"}
        for numbers, colour, up in zip(
            X.tolist(), colours.tolist(), signal > rng.logistic(size=count) / 2, strict=True
        )
    ]


@pytest.fixture(scope="module")
def blend(server):
    return answer(send(server, "/v1/train", mixed_rows(400, 0), target="y", name=new_name()), 201)


def test_the_record_names_the_members_and_every_candidate(blend):
    assert (blend["classifier"], blend["validation"]["metric"], blend["warnings"]) == (
        "blend",
        "log_loss",
        [],
    )
    assert sum(member["weight"] for member in blend["members"]) == pytest.approx(1)
    assert {each["classifier"] for each in blend["leaderboard"]} == {"boosting", "logistic", "forest", "svm"}


def test_a_blend_is_served_like_any_version(server, blend):
    path, rows = f"/v1/models/{blend['id']}", mixed_rows(200, 1)
    found = predict(server, path, rows[:2], include=["explanations"])
    for explanation, probabilities in zip(found["explanations"], found["probabilities"], strict=True):
        total = explanation["intercept"] + sum(explanation["contributions"].values())
        assert total == pytest.approx(probabilities[found["classes"].index(explanation["class"])])
    scored = evaluate(server, path, rows, include=["importance"])
    assert scored["metrics"]["log_loss"] < scored["baseline"]["log_loss"] - 0.2
    assert len(inspect(server, path)["members"]) == len(blend["members"])
    inputs = [
        {
            "name": name,
            "shape": [2],
            "datatype": "BYTES" if name == "colour" else "FP64",
            "data": [row[name] for row in rows[:2]],
        }
        for name in [*"abcdef", "colour"]
    ]
    over_v2 = answer(server.post(f"/v2/models/{blend['name']}/infer", json={"inputs": inputs}))
    assert over_v2["outputs"][0]["data"] == found["predictions"]
    over_mlflow = answer(server.post(f"{path}/invocations", json={"dataframe_records": rows[:2]}))
    assert over_mlflow["predictions"] == found["predictions"]
    assert "explanations" in fault(send(server, f"{path}/predict", rows, include=["scores"]))["detail"]
    for plot in answer(server.get(f"{path}/plots"))["items"]:
        assert server.get(f"{path}/plots/{plot['kind']}.svg").status_code == 200


def test_a_blend_is_retrained_by_its_recipe(server, blend):
    retrained = answer(send(server, f"/v1/models/{blend['id']}/retrain", mixed_rows(400, 0)), 201)
    assert (retrained["name"], retrained["members"]) == (blend["name"], blend["members"])


def test_one_explainable_model_can_be_asked_for(server):
    options = {"target": "Churn", "blend": False, "classifiers": ["linear-svm", "logistic"]}
    record = answer(send(server, "/v1/train", CHURN, **options), 201)
    assert (record["name"], record["probabilities"], "members" in record) == ("best", True, False)
    assert record["classifier"] == record["leaderboard"][0]["classifier"]


def test_sending_a_recipe_again_trains_the_same_model(server, blend):
    latest = answer(server.get(f"/v1/models/{blend['name']}"))
    again = answer(send(server, "/v1/train", mixed_rows(400, 0), **blend["recipe"]), 201)
    assert (again["id"], again["members"], again["validation"]) == (
        f"{blend['name']}:{latest['version'] + 1}",
        blend["members"],
        blend["validation"],
    )
    first = train(server, "logistic", CHURN, target="Churn", threshold={"recall": 0.8}, grid="auto")
    second = train(server, "logistic", CHURN, **first["recipe"])
    same = ("recipe", "features", "params", "threshold", "validation")
    assert [second[key] for key in same] == [first[key] for key in same]
    assert first["recipe"]["positive"] == "Yes" and first["recipe"]["types"]["Contract"] == "category"


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"threshold": {"recall": 0.8, "share": 0.1}}, "threshold"),
        ({"threshold": {"recal": 0.8}}, "threshold"),
        ({"threshold": {"recall": 0}}, "threshold"),
        ({"metric": "rmse"}, "metric"),
    ],
)
def test_options_that_cannot_hold_are_refused(server, options, field):
    assert fault(send(server, "/v1/train", CHURN, target="Churn", **options))["field"].startswith(field)
