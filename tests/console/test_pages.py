import html
import json
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from flask import Flask, render_template

from models.algorithms import ALGORITHMS
from service.console import example
from service.console.app import add_console
from service.settings import Settings
from service.store import Store
from tests.console.pages import commands_of, faults_of, finished, hidden_fields, text_of, upload
from tests.console.tables import BROKEN, LABELS, MARKUP, TARGET, awkward_rows, csv_of, train


def test_the_example_file_is_the_table_that_the_console_offers():
    assert (Path(__file__).parents[2] / "examples" / example.NAME).read_bytes() == example.churn_csv()


def test_without_a_key_every_page_is_the_sign_in_form_alone(visit, awkward):
    for path in ("/", "/console/models", "/console/datasets", "/console/jobs", "/console/nowhere"):
        page = visit().get(path)
        assert page.status_code == 401
        assert 'name="key"' in page.text and "<nav" not in page.text and awkward not in page.text
    assert visit().get("/console/static/base.css").status_code == 200


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_hidden_from_scripts_and_other_sites(server, visit, scheme):
    origin = {"Origin": server.url.replace("http", scheme)}
    answer = visit().post("/console/sign-in", data={"key": server.key}, headers=origin, allow_redirects=False)
    flags = set(answer.headers["Set-Cookie"].split("; "))
    assert {"HttpOnly", "SameSite=Strict"} <= flags
    assert ("Secure" in flags) == (scheme == "https")


def test_a_wrong_key_is_told_so_and_not_echoed(visit):
    page = visit().post("/console/sign-in", data={"key": "not-the-key"})
    assert (page.status_code, page.cookies) == (401, {})
    assert "unknown or revoked" in page.text and "not-the-key" not in page.text


@pytest.mark.parametrize(
    ("asked", "reached"), [("/console/jobs?status=failed",) * 2, ("//localhost/", "/"), ("/\\localhost", "/")]
)
def test_signing_in_leads_only_to_the_console(server, visit, asked, reached):
    form = {"key": server.key, "destination": asked}
    assert visit().post("/console/sign-in", data=form, allow_redirects=False).headers["Location"] == reached


def test_a_revoked_key_is_told_so_and_only_a_form_from_our_own_page_is_held(server, visit, churn):
    with closing(Store(Settings(data_dir=server.data_dir))) as store:
        record, secret = store.keys.create("console leaver", "train")
        visitor = visit(secret)
        store.keys.revoke(record["id"])
    page = visitor.post(churn, data={"name": "console-held"})
    assert page.status_code == 401 and "Your key has been revoked" in page.text
    assert hidden_fields(page)["name"] == "console-held"
    assert (
        "console-held"
        not in visitor.post(churn, data={"name": "console-held"}, headers={"Origin": None}).text
    )


def test_signing_out_forgets_the_key(admin):
    assert admin.post("/console/sign-out").status_code == 401


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Origin": None}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_post_from_another_site_changes_nothing(server, admin, visit, awkward, headers):
    form = {"alias": "forged", "version": "1"}
    assert admin.post(f"/console/models/{awkward}/aliases", data=form, headers=headers).status_code == 401
    assert server.get(f"/v1/models/{awkward}/aliases/forged").status_code == 404
    assert visit().post("/console/sign-in", data={"key": server.key}, headers=headers).status_code == 403


def test_a_predict_key_tries_rows_but_sees_no_training_data(visit, keys, awkward):
    visitor, knn = visit(keys["predict"]), f"/console/models/{awkward}/3"
    assert visitor.get("/").url.endswith("/console/models")
    for path in ("/console/datasets", "/console/jobs", f"/v1/models/{awkward}/plots/regions.svg"):
        assert visitor.get(path).status_code == 403
    assert visitor.post("/console/example").status_code == 403
    form = visitor.get(knn)
    assert "/plots/" not in form.text and "$5 to $9" not in form.text
    assert set(re.findall(r'name="cell-\d"[^>]* value="([^"]*)"', form.text)) == {""}
    answer = text_of(visitor.post(knn, data={"cell-0": "6", "cell-1": "0"}))
    assert f"{TARGET} {LABELS[2]}" in answer and "nearest training rows" not in answer
    assert "nearest training rows" in visit(keys["train"]).post(knn, data={"cell-0": "6"}).text


def test_a_train_key_cannot_release_or_delete(visit, keys, awkward):
    visitor = visit(keys["train"])
    assert "Point production here" not in visitor.get(f"/console/models/{awkward}/1").text
    for action in ("aliases", "1/delete", "aliases/production/rollback", "aliases/production/delete"):
        assert visitor.post(f"/console/models/{awkward}/{action}").status_code == 403


def test_names_and_labels_stay_text_under_a_strict_policy(server, admin, awkward):
    versions = [f"/console/models/{awkward}/{number}" for number in (1, 2, 3)]
    pages = [upload(server, admin, csv_of(awkward_rows()), "<i>mine.csv"), admin.get("/console/datasets")]
    pages += [admin.get(pages[0].url + "/train"), *map(admin.get, versions)]
    pages += [admin.post(path, data={"cell-0": "0", "cell-2": "</select>"}) for path in versions]
    assert MARKUP in text_of(pages[0]) and LABELS[0] in text_of(pages[-1])
    for page in pages:
        assert page.status_code == 200
        assert not any(markup in page.text for markup in (MARKUP, LABELS[0], TARGET, "<i>"))
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy


def test_a_shown_command_gives_the_answer_that_the_page_gave(server, admin, awkward):
    page = admin.post(
        f"/console/models/{awkward}/2", data={"cell-0": "2.5", "cell-1": "1.2", "cell-2": "a&b"}
    )
    assert server.key not in page.text
    done = subprocess.run(["sh", "-c", commands_of(page)[0]], env=server.env, capture_output=True, check=True)
    answer = json.loads(done.stdout)
    assert f"{answer['predictions'][0]} {round(100 * max(answer['probabilities'][0]), 1):g}%" in text_of(page)


def test_the_form_trains_with_its_columns_and_parameters(server, admin):
    dataset = upload(server, admin, csv_of(awkward_rows())).url
    form = {"classifier": "knn", "name": "console-form", "target": "4", "exclude": "2", "params.k": "7"}
    page = finished(server, admin, admin.post(f"{dataset}/train", data=form | {"more": '{"scale": "none"}'}))
    record = server.get("/v1/models/console-form").json()
    assert page.url.endswith(f"/console/models/console-form/{record['version']}")
    assert (record["target"], record["params"]["k"], record["options"]["scale"]) == (TARGET, 7, "none")
    assert len(record["features"]) == 3 and BROKEN not in [feature["name"] for feature in record["features"]]


@pytest.mark.parametrize("classifier", ALGORITHMS)
def test_the_form_has_a_field_for_each_declared_parameter(admin, churn, classifier):
    page = admin.get(f"{churn}/train?classifier={classifier}")
    assert re.findall(r'name="params\.(\w+)"', page.text) == [p.name for p in ALGORITHMS[classifier].params]


@pytest.mark.parametrize(
    ("fields", "field", "complaint"),
    [
        ({"params.C": "-1"}, "params.C", "C must be a number"),
        ({"name": "Not A Name"}, "name", "lower-case"),
        ({"more": "{pca"}, "more", "not valid JSON"),
        ({"more": '{"pcaa": 2}'}, "more", "Unknown field"),
        ({"target": "99"}, "target", "no such column"),
        ({"target": ""}, "target", "Choose the column"),
    ],
)
def test_a_refused_form_comes_back_filled_in_with_the_reason(admin, churn, fields, field, complaint):
    page = admin.post(f"{churn}/train", data={"name": "console-kept", "target": "3"} | fields)
    assert page.status_code == 422 and complaint in faults_of(page)[f"learn-{field}"]
    assert f'value="{fields.get("name", "console-kept")}"' in page.text


def test_a_field_for_a_nested_option_joins_what_is_typed_as_json(admin, churn):
    page = admin.get(churn, params={"text.embedding": "false", "more": '{"text": {"ngrams": 1}}'})
    assert '"text": {"embedding": false, "ngrams": 1}' in commands_of(page)[0]
    assert "Read texts by their meaning" in page.text


def test_a_bad_cell_is_refused_beside_the_form(admin, awkward):
    page = admin.post(f"/console/models/{awkward}/1", data={"cell-0": "many"})
    assert page.status_code == 422 and 'value="many"' in page.text
    assert faults_of(page)["trial-cell-0"].startswith("'many'")


def test_a_failed_job_says_why_and_leads_back_to_its_form(server, admin, churn):
    form = {"classifier": "linear-svm", "name": "console-hard", "params.margin": "hard", "target": "3"}
    page = finished(server, admin, admin.post(f"{churn}/train", data=form))
    assert "separable" in text_of(page)
    job = server.get("/v1/jobs?status=failed").json()["items"][0]["id"]
    link = re.search(r'href="([^"]+)">Back to the form', admin.get(f"/console/jobs/{job}").text)[1]
    for form in (page, admin.get(html.unescape(link))):
        assert "selected>hard</option>" in form.text and 'value="console-hard"' in form.text


def test_an_upload_takes_reading_options_and_an_empty_one_fails(server, admin):
    assert "3 rows, 2 columns" in text_of(upload(server, admin, b"a;b\n1;2\n3;4\n", header="false", sheet=""))
    assert 'role="alert"' in upload(server, admin, b"").text
    assert admin.post("/console/datasets").status_code == 422


def test_aliases_move_roll_back_and_refuse_a_stale_page(server, admin):
    for _ in range(2):
        train(server, "lda", "console-release", example.churn_csv(), "Churn", cv=False)
    model, alias = "/console/models/console-release", "/v1/models/console-release/aliases/production"

    def point(version, expect):
        return admin.post(
            f"{model}/aliases", data={"alias": "production", "version": version, "expect": expect}
        )

    assert [point(1, "null").status_code, point(2, "null").status_code, point(2, 1).status_code] == [
        200,
        409,
        200,
    ]
    assert point(2, 1).status_code == 200 and "Roll back to version 1" in admin.get(model).text
    refused = admin.post(f"{model}/1/delete")
    assert "A rollback of" in refused.text and 'name="force"' in refused.text
    assert "no version 99" in faults_of(point(99, 2))["alias-version"]
    for _ in range(2):
        page = admin.post(f"{model}/aliases/production/rollback", data={"expect": 2, "to": 1})
        assert page.status_code == 200 and page.text.count("Rolled back to 1") == 1
    assert "Roll back" not in page.text
    stale = admin.post(f"{model}/aliases/production/delete", data={"expect": 2})
    assert stale.status_code == 409 and "Nothing has moved." in stale.text
    assert server.get(alias).json()["version"] == 1
    assert "cannot be deleted while an alias points at it: production" in text_of(admin.get(f"{model}/1"))
    assert [admin.post(f"{model}/{number}/delete").status_code for number in (1, 2, 2)] == [409, 200, 200]
    for _ in range(2):
        page = admin.post(f"{model}/aliases/production/delete")
        assert page.status_code == 200 and "Rolled back to 1" in page.text
    assert server.get(alias).status_code == 404


def test_a_forms_address_alone_and_a_form_that_is_shown_again_change_nothing(server, admin, churn):
    train(server, "lda", "console-still", example.churn_csv(), "Churn", cv=False)
    server.put("/v1/models/console-still/aliases/live", json={"version": 1})
    server.put("/v1/models/console-still/log", json={"id": "tenure"})
    add_console(app := Flask("console"))
    dataset, job = churn.rpartition("/")[2], server.get("/v1/jobs?limit=1").json()["items"][0]["id"]
    parts = {"name": "console-still", "number": 1, "alias": "live", "dataset_id": dataset, "job_id": job}
    form = {"alias": "new", "version": "1", "expect": "1", "id": "1", "stop": "1", "target": "3"}
    watched = [f"/v1/models/console-still{part}" for part in ("", "/aliases", "/log")] + [
        f"/v1/datasets/{dataset}"
    ]
    before = [server.get(path).json() for path in watched]
    for rule in app.url_map.iter_rules():
        if "POST" in rule.methods and "sign" not in rule.rule:
            path = rule.build({name: parts[name] for name in rule.arguments})[1]
            assert admin.get(path, params=form).status_code not in (404, 405, 500), path
            assert admin.post(path, data=form | {"preview": "1"}).status_code not in (404, 405, 500), path
    assert [server.get(path).json() for path in watched] == before
    assert server.get("/v1/jobs?limit=1").json()["items"][0]["id"] == job


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/console/nowhere", 404),
        ("/console/models/absent", 404),
        ("/console/models/absent/1", 404),
        ("/console/models/%00/99999999999999999999", 404),
        ("/console/datasets/absent", 404),
        ("/console/jobs/absent", 404),
        ("/console/jobs?status=odd", 422),
        ("/console/models?after=%00", 422),
    ],
)
def test_errors_are_pages(admin, path, status):
    page = admin.get(path)
    assert (page.status_code, page.headers["Content-Type"]) == (status, "text/html; charset=utf-8")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_commands_keep_the_scheme_of_a_proxy_at_another_address(server, scheme):
    headers = {"Authorization": f"Bearer {server.key}", "Host": "models.test", "X-Forwarded-Proto": scheme}
    with closing(HTTPConnection("127.0.0.1", server.port, source_address=("127.0.0.2", 0))) as proxy:
        proxy.request("GET", "/console/models", headers=headers)
        assert f"curl {scheme}://models.test/v1/models " in proxy.getresponse().read().decode()


def test_a_new_algorithms_kind_of_reason_is_shown_as_it_is():
    add_console(app := Flask("console"))
    answer = {"predictions": ["a"], "explanations": [{"votes": 7}]}
    with app.test_request_context():
        page = html.unescape(
            render_template("versions/answer.html", answer=answer, version={"classes": ["a", "b"]})
        )
    assert '{"votes":7}' in page and "train key" not in page
