"""The options of the forms that learn from a table, and the questions that they ask first."""

import html
import random
import re

import pytest

from service.console.display.formats import score
from service.console.example import churn_csv
from tests.console.pages import commands_of, faults_of, fields_of, finished, text_of, upload
from tests.console.tables import csv_of, train

pytestmark = pytest.mark.slow


@pytest.fixture
def shells(server, admin):
    """The page of a table with a count to predict, a mark for missing, and codes that look like numbers."""
    draw = random.Random(0)
    rows = [
        {
            "size": -999 if at % 9 == 0 else at % 25 + draw.random(),
            "bay": at % 4,
            "diver": draw.randrange(10),
            "rings": at % 25,
        }
        for at in range(150)
    ]
    return upload(server, admin, csv_of(rows), "shells.csv").url


def test_a_typed_name_outlasts_a_comparison(server, admin, churn):
    form = {"compare": "1", "target": "2", "name": "console-typed", "more": '{"classifiers": ["lda"]}'}
    ranking = finished(server, admin, admin.post(churn, data=form))
    for link in re.findall(r'href="(/console/datasets/[^"]+)"', ranking.text):
        assert fields_of(admin.get(html.unescape(link)))["name"] == ["console-typed"]
    page = finished(server, admin, admin.post(f"{churn}/train", data=fields_of(ranking)))
    assert page.url.endswith("/console-typed/1") and "predicting Contract" in text_of(page)


def test_a_name_changes_its_target_only_when_asked_to(server, admin, churn):
    train(server, "lda", "console-taken", churn_csv(), "Churn", cv=False)
    form = {"classifier": "lda", "target": "2", "name": "console-taken"}
    asked = admin.post(f"{churn}/train", data=form)
    assert asked.status_code == 409 and "which predicts “Churn”. Callers who" in text_of(asked)
    assert server.get("/v1/models/console-taken").json()["version"] == 1
    assert finished(
        server, admin, admin.post(f"{churn}/train", data=form | {"new_target": "true"})
    ).url.endswith("/2")


def test_many_numbers_are_asked_about_and_a_quantity_gets_classifiers_that_can_predict_one(
    server, admin, shells
):
    asked = admin.post(shells, data={"target": "3"})
    assert "“rings” holds 25 different numbers" in faults_of(asked)["learn-task"]
    request = {"dataset": shells.rpartition("/")[2], "target": "rings"}
    for task, is_warned in (({}, True), ({"task": "classification"}, False)):
        answer = server.post("/v1/classifiers/lda/cross-validate", json=request | task).json()
        assert ("numbered_classes" in [warning["code"] for warning in answer["warnings"]]) == is_warned
    assert "different numbers" not in admin.get(f"{shells}?target=1").text
    form = admin.get(f"{shells}/train?target=3&task=regression")
    assert 'value="forest"' in form.text and 'value="perceptron"' not in form.text
    assert "cannot predict a quantity" not in form.text


def test_the_options_that_messages_name_have_fields_which_a_version_fills_in_again(server, admin, shells):
    assert "“Marks for missing”" in text_of(admin.get(shells))
    form = {"classifier": "tree", "name": "console-fields", "target": "3", "task": "regression"}
    options = {"missing": "-999", "types": "1:category", "cv.groups": "2", "cv.folds": "3"}
    page = finished(server, admin, admin.post(f"{shells}/train", data=form | options))
    recipe = server.get("/v1/models/console-fields").json()["recipe"]
    assert (recipe["missing"], recipe["types"]["bay"]) == (["-999"], "category")
    assert (recipe["cv"]["groups"], recipe["cv"]["folds"]) == ("diver", 3)
    assert "on rows with a new “diver”, it is off by" in text_of(page)
    again = admin.get(html.unescape(re.search(r'href="([^"]+)">Train again', page.text)[1]))
    finished(server, admin, admin.post(f"{shells}/train", data=fields_of(again)))
    second = server.get("/v1/models/console-fields").json()
    assert (second["version"], second["recipe"]) == (2, recipe)


def patients(is_sorted):
    """Twelve recordings of each of 40 patients, whose voices tell who they are but not who is ill."""
    draw = random.Random(0)
    rows = []
    for number in range(40):
        voice = [draw.gauss(0, 1) for _ in range(3)]
        for _ in range(12):
            sounds = {f"sound{at}": round(draw.gauss(tone, 0.05), 3) for at, tone in enumerate(voice)}
            rows.append({"patient_id": f"P{number}", **sounds, "ill": ["no", "yes"][number % 2]})
    return csv_of(rows if is_sorted else draw.sample(rows, len(rows)))


def trained_on(server, admin, table, name):
    form = {"classifier": "knn", "target": "4", "name": name}
    return finished(server, admin, admin.post(f"{upload(server, admin, table).url}/train", data=form))


def test_doubtful_folds_show_both_figures_and_one_press_trains_the_other_way(server, admin):
    page = trained_on(server, admin, patients(is_sorted=False), "console-doubt")
    [doubt] = server.get("/v1/models/console-doubt").json()["validation"]["doubts"]
    assert "Perhaps better than guessing" in page.text
    assert f"{score(doubt['score'])} on rows held out at random, but" in text_of(page)
    assert f"{score(doubt['score_with_cv'])} on rows with a new “patient_id”" in text_of(page)
    again = finished(server, admin, admin.post("/console/models/console-doubt/retrain", data=fields_of(page)))
    assert (
        "than guessing: on rows with a new “patient_id”" in text_of(again) and "too hopeful" not in again.text
    )
    assert "patient_id" not in server.get("/v1/models/console-doubt:2").json()["recipe"]["features"]


def test_what_was_found_is_said_and_can_be_overruled(server, admin):
    table = upload(server, admin, patients(is_sorted=True))
    assert "Rows with the same “patient_id” were found to belong together" in text_of(table)
    overruled = admin.get(f"{table.url}?cv.shuffle=true")
    assert (
        "overrules what was found" in overruled.text
        and '"cv": {"shuffle": true}' in commands_of(overruled)[0]
    )
    page = trained_on(server, admin, patients(is_sorted=True), "console-found")
    assert "Rows with the same “patient_id” were found to belong together" in text_of(page)
    again = finished(server, admin, admin.post("/console/models/console-found/retrain", data=fields_of(page)))
    assert "Better than guessing: on rows held out at random" in text_of(again)


def test_a_column_is_made_monotone_and_a_classifier_that_cannot_obey_says_so(server, admin, churn):
    form = {"target": "3", "name": "console-monotone", "monotone": "0:down", "params.rounds": "20"}
    finished(server, admin, admin.post(f"{churn}/train", data=form | {"classifier": "boosting"}))
    assert server.get("/v1/models/console-monotone").json()["recipe"]["monotone"] == {"tenure": "down"}
    refused = finished(server, admin, admin.post(f"{churn}/train", data=form | {"classifier": "knn"}))
    assert "cannot obey monotone" in text_of(refused) and fields_of(refused)["monotone"] == ["0:down"]
