"""The Python examples of the manual, against a service like that of `make serve`."""

import pytest

from tests.docs.pages import ROOT, examples_of
from tests.server import Server


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    with Server(tmp_path / "data", "--no-auth", env={"CLASSIFYD_JOB_NICENESS": "0"}) as server:
        for page in ("docs/client.md", "docs/protocols.md"):
            program = "\n".join(examples_of(page, "python"))
            exec(program.replace("localhost:8000", f"127.0.0.1:{server.port}"), {})
    printed = capsys.readouterr().out
    assert "\n1 tenure\n" in printed and "[b'Yes']" in printed
