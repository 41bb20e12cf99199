"""The manual's shell examples, run in order against the service that each page assumes."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, ROOT, examples_of
from tests.server import CLASSIFYD, Server

pytestmark = pytest.mark.slow

# Examples that install, start or measure something are covered by the tests of those things.
SETTING_UP = re.compile(r"^(make|pip|docker|classifyd (serve|worker))\b|-m (benchmarks|tests)\b", re.M)
WITH_KEYS = "docs/operations.md"
STRICTLY = """
set -euo pipefail
curl() { command curl --silent --show-error --fail-with-body "$@"; }
"""


def script_of(page):
    return "\n".join(code for code in examples_of(page, "sh") if not SETTING_UP.search(code))


@contextmanager
def reader(folder, *arguments):
    """Gives a function that runs a page's commands in `folder`, and returns what they print."""
    (folder / "examples").symlink_to(ROOT / "examples")
    settings = {"CLASSIFYD_JOB_NICENESS": "0", "CLASSIFYD_API_KEY": ""}
    with Server(folder / "data", *arguments, env=settings) as server:
        environment = server.env | {"PATH": f"{Path(CLASSIFYD).parent}{os.pathsep}{os.environ['PATH']}"}

        def run_page(page):
            script = STRICTLY + script_of(page).replace("localhost:8000", f"localhost:{server.port}")
            assert set(re.findall(r"://([\w.-]+)", script)) <= {"localhost"}
            done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True)
            assert done.returncode == 0, (done.stdout[-1000:], done.stderr)
            return done.stdout.decode(errors="replace")

        yield run_page


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with reader(tmp_path_factory.mktemp("reader"), "--no-auth") as run_page:  # as `make serve`
        yield run_page


@pytest.fixture(scope="module")
def first_steps(run):
    """What the README's commands print. The other pages use the model that they train."""
    return run("README.md")


def test_the_readme_answers_as_it_says(first_steps):
    assert '"predictions":["Yes"]' in first_steps
    assert '"validation":{' in first_steps and '"leaderboard":[{' in first_steps


@pytest.mark.parametrize("page", [page for page in PAGES[1:] if script_of(page) and page != WITH_KEYS])
def test_a_pages_commands_succeed(run, first_steps, page):
    run(page)


def test_the_operators_commands_succeed_with_keys_on(tmp_path):
    with reader(tmp_path) as run_page:
        printed = run_page(WITH_KEYS)
    assert '{"items":[],"next":null}' in printed and "classifyd_requests_total{" in printed
