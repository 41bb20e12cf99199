import pytest

from service.settings import Settings
from tests.cluster import cluster_environment, postgres, s3

__all__ = ["cluster_environment", "postgres", "s3"]


@pytest.fixture
def local_settings(tmp_path):
    return Settings(data_dir=tmp_path / "data")


@pytest.fixture
def shared_settings(cluster_environment, tmp_path):
    variables = {"CLASSIFYD_DATA_DIR": str(tmp_path / "web"), "CLASSIFYD_WORKER_LEASE_SECONDS": "5"}
    return Settings.from_environment(cluster_environment | variables)


@pytest.fixture(params=["local", pytest.param("shared", marks=pytest.mark.cluster)])
def any_settings(request):
    return request.getfixturevalue(f"{request.param}_settings")
