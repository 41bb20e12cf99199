import pytest
from playwright.sync_api import expect

from service.console.example import churn_csv
from tests.console.browser import DESKTOP, PHONE, chromium
from tests.data import data_file

pytestmark = pytest.mark.slow

PATIENCE = 180_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Signed in. The test fails on a script error, a breach of the policy, or a fetch from elsewhere."""
    context = browser.new_context(base_url=server.url, viewport=DESKTOP)
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith((server.url, "data:")) or faults.append(sent.url))
    page.goto("/")
    page.get_by_label("API key").fill(server.key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("From a table to a classifier")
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


def test_a_first_visit_by_keyboard_goes_from_a_file_to_production(page, server):
    with page.expect_file_chooser() as chooser:
        tab_to(page, page.get_by_label("Drop a file here"))
        page.keyboard.press("Space")
    chooser.value.set_files(data_file("tables/penguins.csv"))
    press(page, "Upload")

    expect(page.get_by_role("row", name="flipper_length_mm")).to_contain_text("172 to 231")
    tab_to(page, page.get_by_label("Column to predict"))
    page.keyboard.type("species")
    expect(page.locator(".command")).to_contain_text('"target": "species"')
    press(page, "Compare classifiers")

    expect(page.get_by_role("region", name="Ranking").locator("tbody tr")).to_have_count(7)
    winner = page.locator(".verdict").inner_text().split()[0]
    press(page, f"Train {winner}")

    expect(page.get_by_role("heading", level=1)).to_contain_text("penguins:")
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
    released = server.get("/v1/models/penguins@production").json()
    assert (released["id"], released["classifier"]) == (version, winner)


def test_a_comparison_shows_its_progress_and_can_be_cancelled(page, server):
    page.get_by_label("Drop a file here").set_input_files(data_file("tables/letter.csv"))
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("More options").click()
    page.get_by_label("Seconds for the comparison").fill("600")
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
    page.get_by_role("link", name="svm", exact=True).click()
    gamma, command = page.locator("[name='params.gamma']"), page.locator(".command")
    gamma.wait_for()
    page.wait_for_load_state()
    gamma.fill("0.5")
    gamma.blur()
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
        f"{model}/1",
        f"{model}/2",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
