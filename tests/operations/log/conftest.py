import pytest

from tests.cluster import Postgres, postgres
from tests.operations.helpers import SETTINGS
from tests.server import Server

__all__ = ["postgres"]

KINDS = ["sqlite", pytest.param("cluster", marks=pytest.mark.cluster)]


@pytest.fixture
def database():
    with Postgres() as server:
        yield server


@pytest.fixture
def on_cluster(database, s3):
    urls = {"CLASSIFYD_DATABASE_URL": database.new_database(), "CLASSIFYD_STORAGE_URL": s3.new_storage()}
    return SETTINGS | s3.environment | urls


@pytest.fixture(params=KINDS)
def settings(request):
    """The variables of each kind of store: SQLite with a folder, and PostgreSQL with S3."""
    return request.getfixturevalue("on_cluster") if request.param == "cluster" else SETTINGS


@pytest.fixture(scope="package", params=KINDS)
def shared_api(request, tmp_path_factory):
    settings = SETTINGS
    if request.param == "cluster":
        database, s3 = request.getfixturevalue("postgres"), request.getfixturevalue("s3")
        urls = {"CLASSIFYD_DATABASE_URL": database.new_database(), "CLASSIFYD_STORAGE_URL": s3.new_storage()}
        settings = SETTINGS | s3.environment | urls
    with Server(tmp_path_factory.mktemp("api") / "data", env=settings) as running:
        yield running


@pytest.fixture
def api(shared_api):
    """A service on each kind of store. It keeps no test's datasets, which another's erasure would find."""
    yield shared_api
    for dataset in shared_api.get("/v1/datasets").json()["items"]:
        shared_api.delete(f"/v1/datasets/{dataset['id']}")
