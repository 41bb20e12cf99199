"""Rows that share a pass through their model get the replies that they would get alone."""

import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.monitoring.profile import profile_of
from models.pipeline import Fitted, fit
from models.pipeline.state import state_of
from service import tables
from service.api.asgi.shared_pass import RowBatcher
from service.errors import ApiError
from service.operations.service import Service
from service.operations.serving.call import Call
from service.operations.serving.served_model import ServedModel
from service.settings import Settings
from service.store import migrate
from tests.http.calls import CHURN

PLAIN = [[tenure, None if tenure % 3 else 20.5 + tenure, "One year"] for tenure in range(12)]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("batching"))
    migrate(settings)
    service = Service(settings)
    yield service
    service.journal.close()
    service.store.close()


def served(classifier):
    limits = tables.Limits()
    table = tables.read_file(CHURN, tables.Reading(), limits)
    problem, schema, _ = tables.build_problem(table, tables.Roles(target="Churn"), limits)
    fitted = fit(problem, Recipe(classifier))
    state = {"fitted": fitted.to_state(), "schema": schema.to_state(), "plot_data": {}}
    state["profile"] = state_of(profile_of(problem, fitted))
    return ServedModel({"id": "churn:1", "name": "churn", "version": 1, "params": fitted.params}, state)


def outcome(reply):
    try:
        return reply()
    except (ApiError, InvalidInput) as refusal:
        return str(refusal)


@pytest.mark.parametrize("classifier", ALGORITHMS)
def test_plain_rows_take_one_pass_and_keep_their_replies(service, classifier, monkeypatch):
    call, batcher = Call.of(service, served(classifier), "churn"), RowBatcher()
    alone = [batcher.add(call, row)() for row in PLAIN]
    passes, predict = [], Fitted.predict
    monkeypatch.setattr(Fitted, "predict", lambda *given: passes.append(len(given[1])) or predict(*given))
    waiting = [batcher.add(call, row) for row in PLAIN]
    assert [reply() for reply in waiting] == alone
    assert passes == [len(PLAIN)]


@pytest.mark.parametrize(
    "odd", [[1, 2, "Ten years"], [1, "word", "One year"], [1, 1e300, "One year"], [1, "2,5", None], [1], 7]
)
def test_one_rows_warning_or_refusal_reaches_no_other(service, odd):
    call, batcher = Call.of(service, served("logistic"), "churn"), RowBatcher()
    rows = [PLAIN[0], odd, PLAIN[1]]
    alone = [outcome(batcher.add(call, row)) for row in rows]
    waiting = [batcher.add(call, row) for row in rows]
    assert list(map(outcome, waiting)) == alone
