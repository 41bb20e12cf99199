import pytest

from tests.http.calls import CHURN, fit


@pytest.fixture(scope="session")
def churn(server):
    """The path of a logistic model of the example table."""
    return fit(server, "logistic", CHURN, target="Churn")
