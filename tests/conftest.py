import pytest

from tests.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running service for all tests that leave it whole. Each uses model names of its own."""
    with Server(tmp_path_factory.mktemp("server") / "data") as running:
        yield running
