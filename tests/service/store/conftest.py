from contextlib import ExitStack, closing

import pytest

from service.settings import Settings
from service.store import Store, migrate
from tests.cluster import cluster_environment, postgres, s3

__all__ = ["cluster_environment", "postgres", "s3"]


@pytest.fixture
def cluster_settings(cluster_environment, tmp_path):
    return Settings.from_environment(cluster_environment | {"CLASSIFYD_DATA_DIR": str(tmp_path / "node")})


@pytest.fixture(params=["sqlite", pytest.param("cluster", marks=pytest.mark.cluster)])
def settings(request, tmp_path):
    """An empty store of each kind: SQLite with a folder, and PostgreSQL with S3."""
    if request.param == "cluster":
        return request.getfixturevalue("cluster_settings")
    return Settings(data_dir=tmp_path / "data")


@pytest.fixture
def open_store():
    """Opens stores, as further processes would, and closes them after the test."""
    with ExitStack() as stack:

        def opener(settings):
            migrate(settings)
            return stack.enter_context(closing(Store(settings)))

        yield opener


@pytest.fixture
def store(settings, open_store):
    return open_store(settings)


@pytest.fixture
def local_store(tmp_path, open_store):
    return open_store(Settings(data_dir=tmp_path / "local"))
