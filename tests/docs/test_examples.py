"""The manual's examples, run in order against the service that each page assumes."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.docs.answers import is_shown_truly, last_answer
from tests.docs.pages import GUIDES, PAGES, ROOT, blocks_of
from tests.server import CLASSIFYD, TRANSFER_SECRET, Server

pytestmark = pytest.mark.slow

# Examples that install, start or measure something are covered by the tests of those things.
SETTING_UP = re.compile(r"^(make|pip|docker|classifyd (serve|worker))\b|-m (benchmarks|tests)\b", re.M)
WITH_KEYS = "docs/operations.md"
WITH_TWO_SERVICES = "docs/guides/staging.md"
SHARING_A_SECRET = {"CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET}
STRICTLY = """
set -euo pipefail
curl() { command curl --silent --show-error --fail-with-body --write-out '\\n' "$@"; }
"""
END_OF_EXAMPLE = "-- end of example --"


def runnable(page):
    """The reference pages' Python examples are run by the client's tests."""
    languages = ("sh", "python") if page in GUIDES else ("sh",)
    return [
        each for each in blocks_of(page) if each.language in languages and not SETTING_UP.search(each.code)
    ]


def as_shell(example):
    return example.code if example.language == "sh" else shlex.join([sys.executable, "-c", example.code])


@contextmanager
def reader(folder, *arguments, second_port=None):
    """Gives a function that runs a page in `folder`, checks its shown answers, and returns the output."""
    (folder / "examples").symlink_to(ROOT / "examples")
    settings = {"CLASSIFYD_JOB_NICENESS": "0", "CLASSIFYD_API_KEY": "", "ORT_DISABLE_TELEMETRY": "1"}
    settings |= SHARING_A_SECRET
    with Server(folder / "data", *arguments, env=settings) as server:
        environment = server.env | {"PATH": f"{Path(CLASSIFYD).parent}{os.pathsep}{os.environ['PATH']}"}

        def run_page(page):
            examples = runnable(page)
            script = STRICTLY + f"\necho {END_OF_EXAMPLE}\n".join(map(as_shell, examples))
            script = script.replace("localhost:8000", f"localhost:{server.port}")
            script = script.replace("localhost:8001", f"localhost:{second_port}")
            assert set(re.findall(r"://([\w.-]+)", script)) <= {"localhost"}
            done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True)
            assert done.returncode == 0, (done.stdout[-1000:], done.stderr)
            output = done.stdout.decode(errors="replace")
            differences = [
                f"{page} shows\n{example.answer}but it gets\n{last_answer(example, printed)[:6000]}"
                for example, printed in zip(examples, output.split(END_OF_EXAMPLE), strict=True)
                if example.answer and not is_shown_truly(example, printed)
            ]
            if differences:
                pytest.fail("\n".join(differences), pytrace=False)
            return output

        yield run_page


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with reader(tmp_path_factory.mktemp("reader"), "--no-auth") as run_page:  # as `make serve`
        yield run_page


@pytest.fixture(scope="module")
def first_steps(run):
    """Runs the README's commands. The reference pages use the model that they train."""
    return run("README.md")


def test_the_readme_answers_as_it_shows(first_steps):
    assert '"predictions":["Yes"]' in first_steps


@pytest.mark.parametrize("page", [page for page in GUIDES if page != WITH_TWO_SERVICES])
def test_a_guide_answers_as_it_shows(run, page):
    run(page)


@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if runnable(page) and page not in (*GUIDES, WITH_KEYS)]
)
def test_a_reference_pages_commands_succeed_and_answer_as_it_shows(run, first_steps, page):
    run(page)


def test_the_operators_commands_succeed_with_keys_on(tmp_path):
    with reader(tmp_path) as run_page:
        printed = run_page(WITH_KEYS)
    assert '{"items":[],"next":null}' in printed and "classifyd_requests_total{" in printed


def test_a_version_goes_from_staging_to_production_as_the_guide_shows(tmp_path):
    settings = SHARING_A_SECRET | {"CLASSIFYD_API_KEY": ""}
    with (
        Server(tmp_path / "production", "--no-auth", "--no-worker", env=settings) as production,
        reader(tmp_path, "--no-auth", second_port=production.port) as run_page,
    ):
        run_page(WITH_TWO_SERVICES)
