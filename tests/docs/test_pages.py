"""The manual agrees with the code, and with itself."""

import re
import runpy
from dataclasses import fields

import pytest

from service.settings import Settings, variable_name
from tests.docs.pages import PAGES, ROOT, prose_of, text_of


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(r"^\| `(CLASSIFYD_\w+)` \|([^|]*)\|.*\|$", text_of("docs/operations.md"), re.M)
    documented = {name: default.strip().replace(",", "") for name, default in rows}
    assert documented == {variable_name(entry): str(entry.default).lower() for entry in fields(Settings)}


def test_every_metric_is_documented():
    declared = set(re.findall(r'"(classifyd_\w+)"', text_of("service/metrics.py")))
    documented = re.findall(r"`(classifyd_\w+)`", text_of("docs/operations.md"))
    assert {name.removesuffix("_total") for name in documented} == declared


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in text_of("README.md")] == []


def test_the_example_tables_are_those_that_their_script_writes():
    written = runpy.run_path(str(ROOT / "examples" / "make_tables.py"))["tables"]()
    assert {path.name: path.read_bytes() for path in (ROOT / "examples").glob("*.csv")} == written


def test_every_warning_is_documented():
    sources = [
        path.read_text("utf-8") for folder in ("models", "service") for path in (ROOT / folder).rglob("*.py")
    ]
    codes = set(re.findall(r'AnswerWarning\(\s*"(\w+)"', "\n".join(sources)))
    manual = "\n".join(map(text_of, PAGES))
    assert codes and [code for code in codes if f"`{code}`" not in manual] == []


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_resolves(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_every_source_file_that_a_page_names_exists(page):
    named = re.findall(r"`((?:models|service|tests|benchmarks)/[\w/.]+)`", prose_of(page))
    assert [path for path in named if not (ROOT / path).exists()] == []
