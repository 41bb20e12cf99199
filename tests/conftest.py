import pytest

from tests.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running service for all tests that leave it whole. Each uses model names of its own."""
    # At their usual niceness, jobs would starve beside the other tests.
    with Server(tmp_path_factory.mktemp("server") / "data", env={"CLASSIFYD_JOB_NICENESS": "0"}) as running:
        yield running
