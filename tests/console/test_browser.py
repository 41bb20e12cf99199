import json
import subprocess
from contextlib import contextmanager

import onnx
import pytest
from playwright.sync_api import expect

from service.console.example import churn_csv
from tests.console.browser import DESKTOP, PHONE, chromium
from tests.console.history import released
from tests.console.tables import csv_of, customers, train
from tests.data import data_file

pytestmark = pytest.mark.slow

PATIENCE = 60_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    with signed_in(browser, server, server.key) as opened:
        yield opened


@contextmanager
def signed_in(browser, server, key, **options):
    """The test fails on a script error, a breach of the policy, or a fetch from elsewhere."""
    context = browser.new_context(base_url=server.url, viewport=DESKTOP, **options)
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on(
        "request", lambda sent: sent.url.startswith((server.url, "data:", "blob:")) or faults.append(sent.url)
    )
    page.goto("/")
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.wait_for_load_state()  # a page shows before its script has run
    yield page
    context.close()
    assert faults == []


def tab_to(page, control):
    control.wait_for()
    page.wait_for_load_state()
    for _ in range(80):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {control}")


def press(page, name):
    tab_to(page, page.get_by_role("button", name=name))
    page.keyboard.press("Enter")


def choose(field, content):
    field.set_input_files({"name": "mine.csv", "mimeType": "text/csv", "buffer": content})


def test_a_first_visit_by_keyboard_goes_from_a_file_to_production(page, server):
    with page.expect_file_chooser() as chooser:
        tab_to(page, page.get_by_label("Drop a file here"))
        page.keyboard.press("Space")
    chooser.value.set_files(data_file("tables/penguins.csv"))
    press(page, "Upload")

    expect(page.get_by_role("row", name="flipper_length_mm")).to_contain_text("172 to 231")
    tab_to(page, page.get_by_label("Column to predict"))
    page.keyboard.type("species")
    expect(page.locator(".command").first).to_contain_text('"target": "species"')
    page.get_by_label("Model name").fill("console-birds")
    page.get_by_text("More options").press("Enter")
    page.get_by_label("Further options").fill('{"classifiers": ["lda", "logistic"]}')
    press(page, "Compare classifiers")

    expect(page.get_by_role("region", name="Ranking").locator("tbody tr")).to_have_count(2)
    winner = page.locator(".verdict").inner_text().split()[0]
    press(page, f"Train {winner}")

    expect(page.get_by_role("heading", level=1)).to_contain_text("console-birds:")
    gentoo = {"island": "Biscoe", "bill_length_mm": "49", "bill_depth_mm": "14.5"}
    for name, text in (gentoo | {"flipper_length_mm": "222", "body_mass_g": "5400"}).items():
        tab_to(page, page.locator(".fields").get_by_label(name))
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_have_text("Gentoo")
    expect(page.get_by_role("region", name="Answer").locator("h3 ~ * :is(li, td)").first).to_be_visible()

    for picture in page.locator(".plots img").all():
        picture.scroll_into_view_if_needed()
        picture.evaluate("image => image.decode()")
    version = page.get_by_role("heading", level=1).inner_text()
    press(page, "Point production here")
    expect(page.get_by_role("list", name="History of production")).to_contain_text("Set to")
    released = server.get("/v1/models/console-birds@production").json()
    assert (released["id"], released["classifier"]) == (version, winner)


def test_a_comparison_shows_its_progress_and_can_be_cancelled(page, server):
    page.get_by_label("Drop a file here").set_input_files(data_file("tables/letter.csv"))
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("More options").click()
    page.get_by_label("Column to predict").select_option(index=1)
    page.get_by_label("It holds").select_option("classification")
    page.get_by_label("Seconds to spend").fill("600")
    page.get_by_label("Further options").fill('{"cv": {"repeats": 100}}')  # or it could end before the cancel
    page.get_by_role("button", name="Compare classifiers").click()
    job, status = page.locator("[data-job]").get_attribute("data-job"), page.get_by_role("status")
    expect(status).to_contain_text("fits")
    expect(status).not_to_have_text(status.inner_text())
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The job was cancelled")).to_be_visible()
    assert server.get(job).json()["status"] == "cancelled"


def test_a_dropped_file_leads_to_a_form_that_sends_only_what_applies(page):
    transfer = page.evaluate_handle(
        "text => { const held = new DataTransfer(); held.items.add(new File([text], 'a.csv')); return held }",
        churn_csv().decode(),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})
    page.get_by_role("button", name="Set up one myself").click()
    page.get_by_role("button", name="svm", exact=True).click()
    gamma, command = page.locator("[name='params.gamma']"), page.locator(".command")
    gamma.wait_for()
    page.wait_for_load_state()
    gamma.fill("0.5")
    expect(command).to_contain_text('"params": {"gamma": 0.5}')
    page.locator("[name='params.kernel']").select_option("linear")
    expect(gamma).to_be_hidden()
    expect(command).to_contain_text('"params": {"kernel": "linear"}')


def test_no_page_is_wider_than_a_phone(page, awkward):
    page.set_viewport_size(PHONE)
    model = f"/console/models/{awkward}"
    for path in (
        "/",
        "/console/datasets",
        "/console/jobs",
        "/console/models",
        model,
        f"{model}/health",
        f"{model}/retrain",
        f"{model}/history",
        f"{model}/aliases?alias=live&version=1",
        "/console/history",
        "/console/import",
        f"{model}/1",
        f"{model}/2",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_the_train_form_outlasts_tabs_a_reload_back_and_a_double_click(page, server, churn):
    page.goto(f"{churn}/train?classifier=knn")
    page.get_by_label("Column to predict").select_option(label="tenure")
    page.get_by_label("It holds").select_option("regression")
    page.get_by_label("Model name").fill("console-tabs")
    page.get_by_label("k", exact=True).fill("9")
    for classifier in ("tree", "knn"):
        page.get_by_role("button", name=classifier, exact=True).click()
        expect(page.get_by_role("button", name=f"Train {classifier}")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Leave out Contract").check()
    page.reload()
    page.get_by_role("button", name="Train knn").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("console-tabs:1")
    record = server.get("/v1/models/console-tabs").json()
    assert (record["version"], record["task"], record["params"]["k"]) == (1, "regression", 9)
    page.go_back()
    expect(page.get_by_label("Leave out Contract")).to_be_checked()
    expect(page.locator(".command")).to_contain_text('"exclude": ["Contract"]')


def test_back_shows_a_row_with_its_own_answer_and_drawing_predicts_nothing(page, server):
    train(server, "lda", "console-draw", churn_csv(), "Churn", cv=False)
    server.put("/v1/models/console-draw/log", json={})
    page.goto("/console/models/console-draw/1")
    tenure, answer = page.get_by_label("tenure", exact=True), page.get_by_role("region", name="Answer")
    for months in ("3", "70"):
        tenure.fill(months)
        page.get_by_role("button", name="Predict").click()
        expect(answer).to_contain_text(f"tenure {months}")
    page.go_back()
    expect(answer).to_contain_text("tenure 3")
    expect(tenure).to_have_value("3")
    page.wait_for_load_state()
    for column in ("MonthlyCharges", "Contract"):
        page.get_by_label("Up").select_option(label=column)
        with page.expect_response(f"**/regions.svg?x=tenure&y={column}") as drawn:
            page.get_by_role("button", name="Draw").click()
        assert drawn.value.ok
    expect(answer).to_contain_text("tenure 3")
    assert len(server.get("/v1/models/console-draw/predictions").json()["items"]) == 2


def test_a_form_comes_back_after_signing_in_again_and_a_chosen_file_stays(page, server, churn):
    page.goto(f"{churn}/train")
    page.get_by_label("Model name").fill("console-signed-out")
    page.context.clear_cookies()
    page.get_by_role("button", name="Train logistic").click()
    expect(page.get_by_role("alert")).to_contain_text("You have been signed out. Nothing was done.")
    page.get_by_label("API key").fill(server.key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Model name")).to_have_value("console-signed-out")
    assert server.get("/v1/models/console-signed-out").status_code == 404
    assert server.key not in page.content()

    page.goto("/")
    choose(page.get_by_label("Drop a file here"), b"a,b\n51,x\n52,y\n")
    page.context.clear_cookies()
    page.get_by_role("button", name="Upload").click()
    with page.expect_popup() as other:
        page.get_by_role("link", name="Sign in again").click()
    other.value.get_by_label("API key").fill(server.key)
    other.value.keyboard.press("Enter")
    expect(other.value.get_by_role("button", name="Sign out")).to_be_visible()
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("2 rows, 2 columns")).to_be_visible()


def test_a_refused_file_stays_chosen_and_a_scored_one_is_downloaded(page, server):
    choose(page.get_by_label("Drop a file here"), b"1,2,0\n3,4,1\n5,6,7\n")
    expect(page.locator(".command")).to_contain_text("file=@mine.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("First row is a header")).to_be_focused()
    page.get_by_label("First row is a header").select_option("false")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("3 rows, 3 columns")).to_be_visible()

    train(server, "lda", "console-download", churn_csv(), "Churn", cv=False)
    page.goto("/console/models/console-download/1")
    choose(page.get_by_label("File to score"), churn_csv())
    with page.expect_download() as download:
        page.get_by_role("button", name="Score and download").click()
    assert download.value.suggested_filename == "mine-console-download-1.csv"
    assert len(download.value.path().read_text().splitlines()) == 401
    choose(page.get_by_label("File to score"), churn_csv().replace(b"Two year", b"Ten year"))
    page.get_by_role("button", name="Score and download").click()
    expect(page.locator("#score .said")).to_contain_text("'Contract'")


def test_an_admin_erases_an_id_by_keyboard_and_is_told_where_it_remains(page, server):
    released(server, "console-erase")
    table = csv_of(customers(7))
    server.put("/v1/models/console-erase/log", json={"id": "customer"})
    server.post("/v1/models/console-erase/predict", files={"file": table})
    server.post("/v1/datasets", files={"file": table}, data={"name": "sevens.csv"})
    page.goto("/console/models/console-erase/predictions?now=1")
    page.get_by_label("customer").fill("C7-5")
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_text("Erase this ID", exact=True))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every prediction and outcome of “C7-5” goes")).to_be_visible()
    request_id = server.get("/v1/models/console-erase/predictions?id=C7-5").json()["items"][0]["request_id"]
    expect(page.get_by_role("link", name=request_id)).to_be_visible()
    press(page, "Yes, erase this ID")
    expect(page.get_by_role("region", name="Erasure")).to_contain_text(
        "1 prediction and 0 outcomes were erased"
    )
    expect(page.get_by_role("link", name="sevens.csv")).to_be_visible()
    assert server.get("/v1/models/console-erase/predictions?id=C7-5").json()["items"] == []


def test_a_release_that_would_break_callers_says_so_and_waits_for_the_box(page, server):
    for left_out in (["tenure"], []):
        train(server, "lda", "console-breaks", churn_csv(), "Churn", cv=False, exclude=left_out)
    server.put("/v1/models/console-breaks/aliases/production", json={"version": 1})
    page.goto("/console/models/console-breaks/2")
    page.get_by_role("button", name="Point production here").click()
    expect(page.get_by_role("alert")).to_have_text("Nothing has moved.")
    page.goto(page.url)
    expect(page.get_by_text("It needs the column 'tenure'.")).to_be_visible()
    press(page, "Point production at version 2")
    expect(page.get_by_label("Move it all the same")).to_be_focused()
    assert server.get("/v1/models/console-breaks@production").json()["version"] == 1
    page.keyboard.press("Space")
    press(page, "Point production at version 2")
    expect(page.get_by_role("heading", name="production → version 2")).to_be_visible()


def test_health_loads_after_its_page_and_is_gone_once_signed_out(page, server):
    train(server, "lda", "console-health", churn_csv(), "Churn", cv=False)
    page.goto("/console/models/console-health/health")
    press(page, "Turn the log on")
    expect(page.get_by_text("No predictions in this time")).to_be_visible()
    server.post("/v1/models/console-health/predict", files={"file": churn_csv()})
    page.reload()
    expect(page.get_by_role("img", name="Volume")).to_contain_text("400 rows")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("API key")).to_be_visible()
    assert page.url.endswith("/health")


@pytest.mark.parametrize("has_script", [True, False], ids=["with JavaScript", "without JavaScript"])
def test_outcomes_retraining_and_promotion_each_act_once(browser, server, has_script):
    name, later = f"console-replaced-{has_script:d}", csv_of(customers(1, later=True))
    train(server, "logistic", name, csv_of(customers(0)), "left", features=["age", "plan"])
    server.put(f"/v1/models/{name}/aliases/production", json={"version": 1})
    server.put(f"/v1/models/{name}/log", json={"id": "customer"})
    server.post(f"/v1/models/{name}/predict", files={"file": later})
    earlier_jobs = server.get("/v1/jobs?limit=1").json()["items"]
    with signed_in(browser, server, server.key, java_script_enabled=has_script) as page:
        page.goto(f"/console/models/{name}/health")
        choose(page.get_by_label("File of outcomes"), later)
        page.get_by_role("button", name="Record outcomes").dblclick()
        expect(page.get_by_text("300 matched")).to_be_visible()
        page.reload()
        page.get_by_role("link", name="See the health").click()
        if not has_script:
            page.get_by_role("button", name="Show").click()
        expect(page.get_by_text("on 300 outcomes")).to_be_visible()

        page.goto(f"/console/models/{name}/retrain")
        retrain, challenge = (page.get_by_role("form", name=title) for title in ("Retrain", "Challenge"))
        choose(retrain.get_by_label("Or a file"), later)
        retrain.get_by_role("button", name="Retrain").dblclick()
        expect(page.get_by_role("heading", level=1)).to_have_text(f"{name}:2")
        page.go_back()
        challenge.get_by_label("The challenger's version").fill("2")
        challenge.get_by_label("Also compare by").fill("plan")
        choose(challenge.get_by_label("Or a file"), csv_of(customers(2, later=True)))
        challenge.get_by_role("button", name="Challenge").dblclick()
        expect(page.locator(".verdict")).to_have_text("Better")

        page.get_by_role("button", name="Promote to production").dblclick()
        expect(page.get_by_text("Roll back to version 1", exact=True)).to_be_visible()
        page.go_back()
        page.reload()
        expect(page.get_by_text(f"now points at {name}:2")).to_be_visible()
    jobs = server.get("/v1/jobs?limit=4").json()["items"]
    assert [job["kind"] for job in jobs[:3]] == ["challenge", "train", "outcomes"]
    assert jobs[3]["id"] == earlier_jobs[0]["id"]
    history = server.get(f"/v1/models/{name}/aliases/production/history").json()["items"]
    assert [move["version"] for move in history] == [2, 1]


def test_the_commands_of_a_models_forms_follow_typing_and_do_the_same(page, server, tmp_path):
    def run(title, text):
        command = page.locator(f"[data-live='{title}']")
        expect(command).to_contain_text(text)
        done = subprocess.run(
            command.inner_text(), shell=True, cwd=tmp_path, env=server.env, capture_output=True
        )
        return json.loads(done.stdout)

    train(server, "logistic", "console-curl", csv_of(customers(0)), "left", features=["age", "plan"])
    for seed in (1, 2):
        (tmp_path / f"{seed}.csv").write_bytes(csv_of(customers(seed)))
    page.goto("/console/models/console-curl/health")
    page.get_by_label("ID column").fill("customer")
    expect(page.locator("[data-live='Set it with curl']")).to_contain_text("customer")
    assert server.get("/v1/models/console-curl/log").status_code == 404  # typing alone changes nothing
    assert run("Set it with curl", "customer")["id"] == "customer"
    server.post("/v1/models/console-curl/predict", files={"file": csv_of(customers(1))})
    page.reload()
    page.get_by_label("File of outcomes").set_input_files(tmp_path / "1.csv")
    assert run("Record them with curl", "@1.csv")["matched"] == 300

    page.goto("/console/models/console-curl/retrain")
    retrain, challenge = (page.get_by_role("form", name=title) for title in ("Retrain", "Challenge"))
    retrain.get_by_label("Or a file").set_input_files(tmp_path / "1.csv")
    retrain.get_by_text("Change its options").click()
    retrain.get_by_label("Cut-off").fill("0.3")
    assert run("Retrain with curl", "threshold=0.3")["threshold"] == 0.3
    challenge.get_by_label("The challenger's version").fill("2")
    challenge.get_by_label("Or a file").set_input_files(tmp_path / "2.csv")
    verdict = run("Challenge with curl", "@2.csv")
    assert (verdict["model"], verdict["champion"]) == ("console-curl:2", "console-curl:1")


@pytest.mark.parametrize("scope", ["train", "admin"])
def test_a_refresh_from_health_gives_a_verdict_that_only_an_admin_can_act_on(browser, server, keys, scope):
    name = f"console-refresh-{scope}"
    later = csv_of(customers(1, later=True) + customers(2, later=True))
    released(server, name)
    server.put(f"/v1/models/{name}/log", json={"id": "customer"})
    server.post(f"/v1/models/{name}@production/predict", files={"file": later})
    server.post(f"/v1/models/{name}/outcomes", files={"file": later})
    with signed_in(browser, server, keys.get(scope, server.key)) as page:
        page.goto(f"/console/models/{name}/health?now=1")
        form = page.get_by_role("form", name="Refresh")
        expect(form.get_by_role("checkbox")).to_have_count(1 if scope == "admin" else 0)
        form.get_by_label("Fewest new outcomes").fill("5000")
        expect(page.locator("[data-live='Refresh with curl']")).to_contain_text('"min_outcomes": 5000')
        page.keyboard.press("Enter")
        expect(page.locator(".headline")).to_contain_text("“Fewest new outcomes” is 5,000")
        page.goto(f"/console/models/{name}/health?now=1")
        form.get_by_role("button", name="Refresh now").dblclick()
        expect(page.locator(".verdict")).to_have_text("Better")
        assert len(server.get(f"/v1/models/{name}/versions").json()["items"]) == 2
        if scope == "admin":
            page.get_by_label("Comment").fill("The young leave now")
            press(page, "Promote to production")
            expect(page.get_by_role("list", name="History of production")).to_contain_text(
                "The young leave now"
            )
        else:
            expect(page.get_by_text("Promoting needs an admin key")).to_be_visible()
    assert server.get(f"/v1/models/{name}@production").json()["version"] == (2 if scope == "admin" else 1)


def test_a_schedule_is_set_changed_and_removed(page, server):
    released(server, "console-cron")
    server.put("/v1/models/console-cron/log", json={"id": "customer"})
    path, section = "/v1/models/console-cron/refresh/schedule", page.get_by_role("region", name="Schedule")
    page.goto("/console/models/console-cron/health?now=1")
    section.get_by_text("Refresh on a schedule").click()
    section.get_by_label("When").fill("monthly")
    section.get_by_label("Older rows").select_option(label="None")
    section.get_by_role("checkbox").check()
    section.get_by_role("button", name="Save the schedule").click()
    expect(section.get_by_label("When")).to_have_attribute("aria-invalid", "true")
    section.get_by_label("When").fill("0 3 1 * *")
    section.get_by_role("button", name="Save the schedule").click()
    expect(section).to_contain_text("-01 03:00 UTC")
    expect(section).to_contain_text("moves the alias if the new version is better")
    first = server.get(path).json()
    assert (first["dataset"], first["promote"]) == (None, True)
    section.get_by_text("Change the schedule").click()
    section.get_by_role("checkbox").uncheck()
    section.get_by_role("button", name="Save the schedule").click()
    expect(section).to_contain_text("leaves the alias where it is")
    assert server.get(path).json() == first | {"promote": False}
    section.get_by_text("Remove the schedule", exact=True).click()
    section.get_by_role("button", name="Yes, remove").click()
    expect(section).to_contain_text("No refresh is scheduled")
    assert server.get(path).status_code == 404


def test_a_package_is_downloaded_and_imported_once(page, server, tmp_path):
    train(server, "lda", "console-packed", churn_csv(), "Churn", description="Approved in March")
    page.goto("/console/models/console-packed/1")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the package").click()
    download.value.save_as(package := tmp_path / download.value.suggested_filename)
    page.goto("/console/models")
    page.get_by_role("link", name="Import a package").click()
    page.wait_for_load_state()
    page.get_by_label("Model name").fill("console-packed")
    expect(page.get_by_text("console-packed exists")).to_be_visible()
    page.get_by_label("Model name").fill("console-unpacked")
    choose(page.get_by_label("Package"), package.read_bytes()[:-1])
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Package").set_input_files(package)
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("console-unpacked:1")
    expect(page.get_by_text("console-packed:1 of another installation")).to_be_visible()
    expect(page.locator(".notes")).to_have_text("Approved in March")
    assert server.get("/v1/models/console-unpacked").json()["version"] == 1


def test_a_chosen_cut_off_makes_a_version_whose_onnx_file_has_it(page, server, churn):
    page.goto(f"{churn}/train?name=console-onnx")
    page.get_by_role("button", name="Train logistic").click()
    choice = page.get_by_role("radio").last
    threshold = float(choice.get_attribute("value"))
    page.wait_for_load_state()
    choice.check()
    expect(page.locator("[data-live='Retrain with curl']")).to_contain_text(f'"threshold": {threshold}')
    page.get_by_role("button", name="Train a version with this cut-off").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("console-onnx:2")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the ONNX file").click()
    described = {each.key: each.value for each in onnx.load(download.value.path()).metadata_props}
    assert json.loads(described["threshold"]) == threshold


# Notes each control that gets the focus, and returns those that a reader can see and Tab has not reached.
WATCH_FOCUS = "addEventListener('focusin', (event) => (event.target.wasFocused = true))"
UNREACHED = """[...document.querySelectorAll('a, button, select, textarea, summary, input:not([type=radio])')]
    .filter((each) => each.checkVisibility() && !each.disabled && !each.ariaHidden && !each.wasFocused)
    .map((each) => each.outerHTML)"""


@pytest.mark.parametrize("scope", ["predict", "train", "admin"])
def test_a_key_is_offered_only_pages_that_it_may_open_and_tab_reaches_their_controls(
    browser, server, keys, churn, scope
):
    name = f"console-{scope}-key"
    train(server, "lda", name, churn_csv(), "Churn")
    server.put(f"/v1/models/{name}/aliases/production", json={"version": 1})
    server.put(f"/v1/models/{name}/log", json={"id": "tenure"})
    model = f"/console/models/{name}"
    paths = [model, f"{model}/1"]
    if scope != "predict":
        paths += ["/", churn, f"{churn}/train", f"{model}/retrain"]
        paths += [f"{model}/health?now=1", f"{model}/predictions?now=1&id=3", f"{model}/history"]
    if scope == "admin":
        paths += ["/console/import", f"{model}/aliases?alias=live&version=1"]
    with signed_in(browser, server, keys.get(scope, server.key)) as page:
        links = set()
        for path in paths:
            page.goto(path)
            page.evaluate(WATCH_FOCUS)
            for _ in range(page.locator("a, button, select, input, summary, [tabindex]").count() + 12):
                page.keyboard.press("Tab")
            assert page.evaluate(UNREACHED) == [], path
            links.update(page.evaluate("[...document.links].map((link) => link.pathname)"))
        answers = {link: page.request.get(link).status for link in links if "/plots/" not in link}
        assert answers == dict.fromkeys(answers, 200)
