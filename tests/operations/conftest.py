import pytest

from tests.cluster import s3
from tests.operations.helpers import SETTINGS
from tests.server import Server

__all__ = ["s3"]


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """As in production: two web workers, and the admin key that the first start wrote."""
    settings = SETTINGS | {"CLASSIFYD_WORKERS": "2", "CLASSIFYD_API_KEY": ""}
    with Server(tmp_path_factory.mktemp("service") / "data", env=settings) as running:
        running.key = (running.data_dir / "admin.key").read_text().strip()
        yield running
