import os

import pytest
from hypothesis.internal.conjecture import providers

from tests.server import TRANSFER_SECRET, Server

# The developer's own keys, role or endpoint must never send a test to a real cloud or its metadata address.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(autouse=True)
def same_examples_in_every_run(monkeypatch):
    """Even when derandomized, Hypothesis draws constants from whichever of our modules are imported."""
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running service for all tests that leave it whole. Each uses model names of its own."""
    settings = {"CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET}
    with Server(tmp_path_factory.mktemp("server") / "data", env=settings) as running:
        yield running
