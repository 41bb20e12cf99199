import pytest
import requests

from service.settings import Settings
from service.store import Store
from tests.console.pages import finished
from tests.console.tables import TARGET, awkward_rows, csv_of, train


class Visitor(requests.Session):
    """Sends what a browser on one of the console's own pages would."""

    def __init__(self, server, key=None):
        super().__init__()
        self.url, self.trust_env = server.url, False
        self.headers["Origin"] = server.url
        if key:
            assert self.post("/console/sign-in", data={"key": key}).status_code == 200

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else self.url + url, timeout=120, **options)


@pytest.fixture
def visit(server):
    return lambda key=None: Visitor(server, key)


@pytest.fixture
def admin(server, visit):
    return visit(server.key)


@pytest.fixture(scope="session")
def awkward(server):
    """A tuned tree, an LDA and a kNN, as versions 1 to 3, of a table with markup and long names."""
    table = csv_of(awkward_rows())
    train(server, "tree", "console-awkward", table, TARGET, grid={"max_depth": [1, 2, None]})
    for classifier in ("lda", "knn"):
        train(server, classifier, "console-awkward", table, TARGET)
    return "console-awkward"


@pytest.fixture(scope="session")
def keys(server):
    store = Store(Settings(data_dir=server.data_dir))
    yield {scope: store.keys.create(f"console {scope}", scope)[1] for scope in ("predict", "train")}
    store.close()


@pytest.fixture
def churn(server, admin):
    """The address of the example table's page."""
    return finished(server, admin, admin.post("/console/example")).url
