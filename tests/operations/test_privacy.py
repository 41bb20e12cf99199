"""What a `predict` key can learn of one training row, asked of a real service."""

import numpy as np
import pytest

from tests.operations.helpers import ok, send, train
from tests.server import Server
from tests.service.store.test_whole_service import RELEASES, unpack

NAME = "Zoë Müller"  # in one row
HIGHEST, LOWEST, CODE = 187_431, 23_977, 9_999_999
PERSON = {"salary": 50_000, "age": 40, "town": "Leeds", "notes": "asked about the new plan"}
CLASSIFIERS = ["logistic", "perceptron", "linear-svm", "lda", "tree", "forest", "boosting"]


def people(highest=HIGHEST, lowest=LOWEST):
    random = np.random.default_rng(0)
    salaries = [highest, lowest, *random.integers(30_000, 170_000, 118).tolist()]
    towns = [NAME, *random.choice(["Leeds", "Köln", "Zürich"], 119).tolist()]
    ages = random.integers(20, 70, 120).tolist()
    return [
        {"salary": salary, "age": age, "town": town, "y": "ill" if salary > 90_000 else "well"}
        for salary, age, town in zip(salaries, ages, towns, strict=True)
    ]


def file_of(rows):
    return "\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]).encode("cp1252")


@pytest.fixture(scope="module")
def key(service):
    return service.run("keys", "create", "--name", "outsider", "--scope", "predict").strip()


def test_no_record_shows_it_a_training_cell(service, key):
    rows = people()
    rows[5]["age"] = CODE
    record = ok(train(service, "cells", data=file_of(rows)))
    assert NAME in str(record["warnings"]) and str(CODE) in str(record["warnings"])
    paths = ["/v1/models", "/v1/models/cells", "/v1/models/cells/versions", "/v2/models/cells", "/metrics"]
    for path in [*paths, "/console/models", "/console/models/cells", "/console/models/cells/1"]:
        answer = service.get(path, key=key)
        assert answer.ok and not any(cell in answer.text for cell in ("Zo", str(CODE), str(HIGHEST))), path
    shown = ok(service.get("/v1/models/cells", key=key))
    assert [each["code"] for each in shown["warnings"]] == [each["code"] for each in record["warnings"]]
    assert ok(service.get("/v1/models/cells"))["warnings"] == record["warnings"]


def test_no_record_shows_it_an_answer_or_a_score_for_each_training_row(service, key):
    options = {"name": "rows", "classifiers": ["lda"], "include": ["predictions"]}
    assert (
        len(ok(send(service, "/v1/train", file_of(people()), **options))["validation"]["predictions"]) == 120
    )
    shown = ok(service.get("/v1/models/rows", key=key))["validation"]
    assert shown["folds"] and not {"predictions", "probabilities"} & shown.keys()

    assert (
        len(ok(train(service, "rows", "lda", file_of(people()), cv={"folds": 60}))["validation"]["folds"])
        > 50
    )
    assert ok(service.get("/v1/models/rows", key=key))["validation"]["folds"] == []


def test_no_record_shows_it_the_labels_that_came_beside_a_file(service, key):
    rows = people()
    labels = [row.pop("y") for row in rows]
    form = {"name": "beside", "labels": str(labels).replace("'", '"')}
    ok(service.post("/v1/classifiers/lda/train", files={"file": file_of(rows)}, data=form))
    assert service.get("/v1/models/beside", key=key).text.count('"ill"') < 10


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_the_records_of_earlier_releases_are_withheld_alike(release, tmp_path):
    unpack(release, tmp_path / "data")
    with Server(tmp_path / "data", "--no-worker") as server:
        key = server.run("keys", "create", "--name", "outsider", "--scope", "predict").strip()
        for summary in ok(server.get("/v1/models", key=key))["items"]:
            whole = ok(server.get(f"/v1/models/{summary['id']}"))
            shown = ok(server.get(f"/v1/models/{summary['id']}", key=key))
            assert shown["warnings"] == summary["warnings"] and shown["features"] == whole["features"]
            for stored, told in zip(whole["warnings"], shown["warnings"], strict=True):
                assert (stored == told) == (stored["code"] != "missing_target")


def test_it_is_not_told_which_rows_were_trained_on(service, key):
    ok(train(service, "members", data=file_of(people()), cv=False))

    def codes(**options):
        answer = ok(service.post("/v1/models/members/evaluate", json={"rows": people()}, **options))
        return {warning["code"] for warning in answer["warnings"]}

    assert (codes(), codes(key=key)) == ({"trained_on_rows"}, set())


def test_the_bounds_that_it_can_find_by_trial_do_not_give_the_highest_or_lowest_cell(service, key):
    def edge(name, ordinary, wild):
        for _ in range(30):
            middle = (ordinary + wild) / 2
            body = {"rows": [PERSON | {"salary": middle}]}
            if ok(service.post(f"/v1/models/{name}/predict", json=body, key=key))["warnings"]:
                wild = middle
            else:
                ordinary = middle
        return ordinary

    edges = []
    for name, ends in {"bounds-a": (HIGHEST, LOWEST), "bounds-b": (HIGHEST - 4000, LOWEST + 1500)}.items():
        ok(train(service, name, data=file_of(people(*ends)), cv=False))
        edges.append([edge(name, 50_000, 1e7), edge(name, 50_000, 1), edge(name, -1, -1e7)])
    assert edges[0] == edges[1]
    assert HIGHEST < edges[0][0] < 1e6 and 100 < edges[0][1] < LOWEST


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_no_explanation_names_another_rows_level(service, key, classifier):
    rows = people()
    for row in rows:
        row["y"] = "ill" if row["town"] in (NAME, "Leeds") else "well"
    ok(train(service, "explained", classifier, file_of(rows), cv=False))
    asked = {
        "rows": [PERSON | {"town": town} for town in ("Leeds", "Köln", "Bath")],
        "include": ["explanations"],
    }
    assert "Zo" not in str(ok(service.post("/v1/models/explained/predict", json=asked, key=key)))


def test_explanations_that_name_every_level_need_the_train_scope(service, key):
    asked = {"rows": [PERSON], "include": ["explanations"]}
    for exclude, status in (([], 403), (["town"], 200)):
        ok(train(service, "products", data=file_of(people()), polynomial=2, exclude=exclude, cv=False))
        assert service.post("/v1/models/products/predict", json=asked, key=key).status_code == status
