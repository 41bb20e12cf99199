"""A model's whole life through the console's forms, as a browser without JavaScript sends them."""

import csv
import io
import json
import random
import re
import shutil
import subprocess

import pandas as pd
import pytest

from service.console.example import churn_csv
from tests.console.pages import commands_of, faults_of, finished, hidden_fields, text_of, upload
from tests.console.tables import csv_of, customers, train
from tests.server import Server
from tests.service.store.released import ARCHIVES

pytestmark = pytest.mark.slow


def test_the_best_model_is_found_once_for_a_form_sent_twice(server, admin, churn):
    more = '{"classifiers": ["logistic", "forest"]}'
    form = hidden_fields(admin.get(churn)) | {"target": "3", "name": "console-best", "more": more}
    first, second = (finished(server, admin, admin.post(churn, data=form)) for _ in range(2))
    assert first.url == second.url == f"{server.url}/console/models/console-best/1"
    record = server.get("/v1/models/console-best").json()
    assert all(
        f"{entry['classifier']} {entry['score']:.3f}" in text_of(first) for entry in record["leaderboard"]
    )
    assert "tenure 2 " in text_of(admin.post(first.url, data={"cell-0": "2"}))
    assert "version 2 of console-best" in text_of(admin.get(f"{churn}?name=console-best"))


def test_a_comparison_opened_from_jobs_trains_its_winner(server, admin, churn):
    form = {"compare": "1", "target": "3", "exclude": "1", "more": '{"classifiers": ["lda"]}'}
    finished(server, admin, admin.post(churn, data=form))
    jobs = admin.get("/console/jobs")
    table_name = server.get(f"/v1/datasets/{churn.rpartition('/')[2]}").json()["name"]  # its first upload's
    assert f"Comparing classifiers predicting Churn from {table_name}" in text_of(jobs)
    ranking = admin.get(re.search(r'href="([^"]+)">Comparing', jobs.text)[1])
    finished(
        server, admin, admin.post(f"{churn}/train", data=hidden_fields(ranking) | {"name": "console-won"})
    )
    record = server.get("/v1/models/console-won").json()
    assert (record["classifier"], record["recipe"]["features"]) == ("lda", ["tenure", "Contract"])


def test_a_fault_that_only_the_job_finds_stands_beside_its_field(server, admin, churn):
    form = {"classifier": "knn", "target": "3", "params.k": "5000"}
    page = finished(server, admin, admin.post(f"{churn}/train", data=form))
    assert list(faults_of(page)) == ["learn-params.k"] and 'value="5000"' in page.text


def test_a_question_about_a_file_is_answered_on_its_page(server, admin):
    asked = upload(server, admin, b"1,2,0\n3,4,1\n5,6,0\n")
    assert "“First row is a header” to No" in faults_of(asked)["-header"]
    asked = upload(server, admin, b"size\tkind\n1,234\ta\n5,678\tb\n")
    assert "Set “Decimal mark”" in text_of(asked)
    answered = finished(server, admin, admin.post(f"{asked.url}/reread", data={"decimal": ","}))
    assert "1.234 to 5.678" in text_of(answered)
    headless = upload(server, admin, b"a,b\n1,x\n2,y\n", header="false")
    again = finished(server, admin, admin.post(f"{headless.url}/reread", data={"quote": "none"}))
    assert again.url != headless.url and "3 rows" in text_of(again)


def test_answering_questions_about_a_file_leaves_one_table_unless_a_model_learned_from_another(server, admin):
    def reread(page, **options):
        return finished(server, admin, admin.post(f"{page.url}/reread", data=options))

    def stored():
        return [
            each["id"] for each in server.get("/v1/datasets").json()["items"] if each["name"] == "twice.tsv"
        ]

    lines = [
        f"{at % 9 + 1},{100 + at}\t0{at % 9 + 1}/0{at % 7 + 1}/2026\t{'ab'[at % 2]}\n" for at in range(40)
    ]
    page = upload(server, admin, ("size\tborn\tkind\n" + "".join(lines)).encode(), "twice.tsv")
    page = reread(reread(page, decimal=","), date_order="dmy")
    assert stored() == [page.url.rpartition("/")[2]]
    assert re.search("Read with:.* decimal , .*date order dmy", text_of(page))
    form = {"classifier": "lda", "target": "2", "name": "console-twice"}
    finished(server, admin, admin.post(f"{page.url}/train", data=form))
    reread(page, date_order="mdy")
    assert len(stored()) == 2


def test_tables_of_one_name_get_models_of_different_names_and_no_guessed_target(server, admin):
    train(server, "lda", "console-data", churn_csv(), "Churn", cv=False)
    names = set()
    for number, name in enumerate(["console data.csv", "客户.csv", "订单.csv"]):
        page = upload(server, admin, f"size,port\n{number},S\n7,C\n".encode(), name)
        names.add(re.search(r'name="name"[^>]* value="([^"]+)"', page.text)[1])
        assert " selected>port" not in page.text
    assert len(names - {"console-data"}) == 3


def test_each_of_many_columns_can_be_left_out(server, admin):
    page = upload(server, admin, csv_of([{f"c{at}": at + row for at in range(250)} for row in range(3)]))
    form = admin.get(f"{page.url}/train?exclude=249")
    assert form.text.count('name="exclude"') == 250 and 'Leave out c249" checked' in form.text


@pytest.mark.parametrize("classifier", ["logistic", "forest", "boosting"])
def test_reasons_give_a_texts_words_and_a_blank_as_missing(server, admin, classifier):
    notes = ["please claim your free prize now number", "see you at the lunch meeting number"]
    rows = [{"note": f"{notes[at % 2]} {at}", "hour": at % 7, "spam": 1 - at % 2} for at in range(80)]
    train(server, classifier, f"console-{classifier}", csv_of(rows), "spam", types={"note": "text"})
    page = admin.post(f"/console/models/console-{classifier}/1", data={"cell-0": notes[0]})
    assert "hour (missing)" in text_of(page) and "Towards “1”" in text_of(page)
    assert "/export.onnx" not in page.text
    if classifier == "logistic":  # trees may as well go by a word that the row lacks
        assert re.search("The words that counted “(please|claim|your|free|prize|now)", text_of(page))


def test_a_cut_off_trains_a_version_that_explains_it(server, admin, churn):
    finished(server, admin, admin.post(f"{churn}/train", data={"target": "3", "name": "console-cut"}))
    model, form = "/console/models/console-cut", {"version": "1", "dataset": churn.rpartition("/")[2]}
    page = finished(server, admin, admin.post(f"{model}/retrain", data=form | {"threshold": "0.3"}))
    row = {"cell-0": "45", "cell-1": "65", "cell-2": "Month-to-month"}
    assert re.search(
        r"Yes Yes: [34][\d.]+% is above the cut-off of 30%", text_of(admin.post(page.url, data=row))
    )
    loyal = text_of(admin.post(page.url, data=row | {"cell-2": "Two year"}))
    assert re.search(r"No: [\d.]+% for “Yes” is below the cut-off of 30%", loyal)
    assert "cut-off 0.3" in text_of(admin.get(model))


def test_a_predict_key_scores_a_file(server, visit, keys):
    train(server, "lda", "console-file", churn_csv(), "Churn", cv=False)
    visitor, page = visit(keys["predict"]), "/console/models/console-file/1?score"
    answer = visitor.post(page, files={"file": ("né.csv", churn_csv())}, data={"keep": "tenure"})
    expected = server.post("/v1/models/console-file/predict", files={"file": churn_csv()}).json()
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(answer.text))] == expected["predictions"]
    assert (
        answer.text.startswith("tenure,")
        and "n%C3%A9-console-file-1.csv" in answer.headers["Content-Disposition"]
    )
    refused = visitor.post(page, files={"file": ("a.csv", churn_csv())}, data={"keep": "nothing"})
    assert refused.status_code == 422 and "nothing" in faults_of(refused)["score-keep"]


def test_a_released_model_is_watched_retrained_and_replaced(server, admin, visit, keys):
    name, model = "console-life", "/console/models/console-life"
    train(server, "logistic", name, csv_of(customers(0)), "left", features=["age", "plan"])
    admin.post(f"{model}/aliases", data={"alias": "production", "version": "1"})
    assert "Nothing is logged" in admin.get(f"{model}/predictions").text
    assert list(faults_of(admin.post(f"{model}/log", data={"keep_days": "0"}))) == ["log-keep_days"]
    assert visit(keys["train"]).post(f"{model}/log").status_code == 403
    admin.post(f"{model}/log", data={"id": "customer"})
    assert "No predictions in this time" in admin.get(f"{model}/health?now=1").text

    def send(action, rows, **fields):
        return finished(
            server, admin, admin.post(model + action, files={"file": ("a.csv", csv_of(rows))}, data=fields)
        )

    later = customers(1, later=True)
    send("/1?score", later)
    assert "300 matched" in text_of(send("/outcomes", later))
    health = text_of(admin.get(f"{model}/health?now=1&every=week"))
    assert (
        re.search(r"age Training Recent .* above [\d.]+ 0% → \d\d%", health) and "plan Training" not in health
    )
    found = text_of(admin.get(f"{model}/predictions?now=1&id={later[5]['customer']}"))
    assert found.count("Outcome:") == 1 and f"Outcome: {later[5]['left']}" in found and "Towards" in found

    logged = server.post("/v1/datasets", json={"log": name}).json()["id"]
    page = finished(server, admin, admin.post(f"{model}/retrain", data={"version": "1", "dataset": logged}))
    assert page.url.endswith(f"{model}/2")
    assert list(faults_of(send("/challenge", later, version="2", champion=f"{name}:9"))) == [
        "challenge-champion"
    ]
    verdict = send("/challenge", customers(2, later=True), version="2", champion=f"{name}@production")
    assert "Better" in verdict.text and "Promote to production" in verdict.text
    assert "Promote to" not in visit(keys["train"]).get(verdict.url).text
    admin.post(f"{model}/aliases", data=hidden_fields(verdict))
    assert server.get(f"/v1/models/{name}@production").json()["version"] == 2


def test_a_version_that_cannot_stand_in_is_released_only_by_force(server, admin):
    for target in ("Churn", "Contract"):
        train(server, "lda", "console-force", churn_csv(), target, cv=False)
    path, form = "/console/models/console-force/aliases", {"alias": "live", "version": "2"}
    admin.post(path, data=form | {"version": "1"})
    refused = admin.post(path, data=form)
    assert (
        refused.status_code == 409
        and "Its target would change" in refused.text
        and 'name="force"' in refused.text
    )
    assert "Nothing has moved." in text_of(refused) and "What would break for its callers" in refused.text
    assert "Its target would change" in admin.get(path, params=form).text  # the address alone moves nothing
    assert "predicts Contract" in text_of(admin.get("/console/models/console-force"))
    assert "live → version 2" in text_of(admin.post(path, data=form | {"force": "true"}))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_blend_has_its_members_reasons_and_plots(server, admin, task):
    draw = random.Random(0)
    points = [(draw.gauss(0, 1), draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(400)]
    values = [2 * x + 3 * (abs(y) > 1) + noise for x, y, noise in points]
    targets = values if task == "regression" else [value > 1 for value in values]
    rows = [{"x": x, "y": y, "target": target} for (x, y, _), target in zip(points, targets, strict=True)]
    more = '{"classifiers": ["forest", "boosting", "knn"]}'
    form = {"target": "2", "task": task, "name": f"console-{task}", "more": more}
    page = finished(server, admin, admin.post(upload(server, admin, csv_of(rows)).url, data=form))
    assert "A blend of" in page.text and "/plots/regions.svg" in page.text
    has_file = server.get(f"/v1/models/console-{task}/export.onnx").status_code == 200
    assert ("Download the ONNX file" in page.text) == has_file
    answer = text_of(admin.post(page.url, data={"cell-0": "1.5", "cell-1": "0"}))
    assert re.search(r"x 1\.5 \+", answer) and ("Raises the prediction" in answer) == (task == "regression")
    assert "blend" in admin.get(page.url.rpartition("/")[0]).text


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_an_earlier_release_stored_has_its_pages(tmp_path, release):
    shutil.unpack_archive(ARCHIVES / f"{release}.tar.gz", tmp_path / "data", filter="data")
    with Server(tmp_path / "data") as server:
        listed = "".join(server.get(f"/console/{part}").text for part in ("models/churn", "datasets", "jobs"))
        paths = set(re.findall(r'href="(/console/(?:models|datasets|jobs)/[^"]+)"', listed))
        assert len(paths) > 15
        assert {path: server.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)
        for path in filter(re.compile(r".*/churn/\d+").fullmatch, paths):
            assert "Why" in server.post(path, data={"cell-0": ""}).text


def test_the_upload_command_stores_the_chosen_file_as_the_form_would(server, admin, tmp_path):
    name = "o'clock, été; 1.csv"
    (tmp_path / name).write_text("a;b\n1,5;x\n2,5;y\n")
    preview = admin.post("/console/datasets", data={"preview": "1", "file": name, "header": "false"})
    done = subprocess.run(
        commands_of(preview)[0], shell=True, cwd=tmp_path, env=server.env, capture_output=True
    )
    stored = json.loads(done.stdout)
    assert (stored["name"], stored["rows"]) == (name, 3)


def test_a_table_keeps_its_first_name_and_a_sheet_its_own(server, admin):
    for name in ("first.csv", "second.csv"):
        assert "<h1>first.csv</h1>" in upload(server, admin, b"a,b\n41,x\n42,y\n", name).text
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet in ("May", "June"):
            pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).to_excel(writer, sheet_name=sheet, index=False)
    assert "'May'" in faults_of(upload(server, admin, book.getvalue(), "book.xlsx"))["-sheet"]
    assert "book.xlsx [June]" in upload(server, admin, book.getvalue(), "book.xlsx", sheet="June").text


def test_a_form_sent_again_after_its_version_was_deleted_trains_another(server, admin, churn):
    form = {"token": "same", "classifier": "lda", "target": "3", "name": "console-again"}
    first = finished(server, admin, admin.post(f"{churn}/train", data=form))
    job = server.get("/v1/jobs?limit=1").json()["items"][0]["id"]
    admin.post(f"{first.url}/delete")
    note = text_of(admin.get(f"/console/jobs/{job}?follow=1"))
    assert "console-again:1, which has been deleted" in note and "Back to the form" in note
    pages = [finished(server, admin, admin.post(f"{churn}/train", data=form)) for _ in range(2)]
    assert [(page.status_code, page.url[-15:]) for page in pages] == [(200, "console-again/2")] * 2


def test_true_outcomes_of_held_out_rows_realise_the_expected_score(server, admin):
    rows = [{"id": at, **row} for at, row in enumerate(csv.DictReader(io.StringIO(churn_csv().decode())))]
    train(server, "logistic", "console-true", csv_of(rows[:250]), "Churn", exclude=["id"])
    server.put("/v1/models/console-true/log", json={"id": "id"})
    answer = server.post("/v1/models/console-true/predict", files={"file": csv_of(rows[250:])}).json()
    server.post("/v1/models/console-true/outcomes", files={"file": csv_of(rows[:249:-1])})
    right = sum(row["Churn"] == label for row, label in zip(rows[250:], answer["predictions"], strict=True))
    expected = sum(map(max, answer["probabilities"])) / 150
    health = text_of(admin.get("/console/models/console-true/health?now=1"))
    assert f"{right / 150:.3f} on 150 outcomes, against {expected:.3f} expected" in health
    assert right / 150 == pytest.approx(expected, abs=0.03)


def test_a_mostly_blank_row_of_a_wide_table_gets_one_warning(server, admin):
    rows = [{f"c{at}": "abc"[row * (at + 1) % 7 % 3] for at in range(20)} for row in range(70)]
    train(server, "logistic", "console-blank", csv_of(rows), "c0", cv=False)
    page = admin.post("/console/models/console-blank/1", data={"cell-0": "a"})
    warnings = re.search(r'aria-label="Answer".*?aria-label="Warnings">(.*?)</ul>', page.text, re.DOTALL)[1]
    assert warnings.count("<li>") == 1


def test_a_regression_is_watched_and_its_refused_challenge_comes_back_filled_in(server, admin, churn):
    model, later = "/console/models/console-age", {"file": csv_of(customers(1))}
    for _ in range(2):
        train(server, "knn", "console-age", csv_of(customers(0)), "age", task="regression", features=["left"])
    admin.post(f"{model}/log", data={"id": "customer"})
    server.post("/v1/models/console-age/predict", files=later)
    assert "no realised score" in admin.get(f"{model}/health?now=1").text
    server.post("/v1/models/console-age/outcomes", files=later)
    rmse = server.get("/v1/models/console-age/health").json()["periods"][-1]["metrics"]["rmse"]
    assert f"{rmse:.3f} on 300 outcomes." in text_of(admin.get(f"{model}/health?now=1"))
    form = {"version": "2", "champion": "console-age:1", "by": "plan", "dataset": churn.rpartition("/")[2]}
    refused = admin.post(f"{model}/challenge", data=form)
    assert refused.status_code == 422 and 'role="alert"' in refused.text and 'value="plan"' in refused.text
