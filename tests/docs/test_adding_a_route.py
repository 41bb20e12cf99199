"""The manual's example of a new route, added to the real application."""

from contextlib import closing

import pytest
import yaml

from service.api import openapi
from service.api.app import create_app
from service.api.asgi.body import Body
from service.api.asgi.front import Exchange
from service.api.auth import Gate
from service.operations.service import Service
from service.settings import Settings
from service.store import migrate
from tests.docs.pages import examples_of


@pytest.fixture(scope="module")
def resource():
    [code] = [code for code in examples_of("docs/architecture.md", "python") if "@command" in code]
    exec(code, names := {"__name__": __name__})
    return names["resource"]


def test_the_route_answers_checks_its_request_and_keeps_teams_apart(resource, tmp_path):
    migrate(settings := Settings(data_dir=tmp_path))
    service = Service(settings)
    app = create_app(service, Gate(service.store))
    app.register_blueprint(resource)

    def get(query, prefix):
        headers = {
            b"authorization": f"Bearer {service.store.keys.create(None, 'predict', prefix)[1]}".encode()
        }
        environ = {"asgi.scope": {"exchange": Exchange(headers, Body(settings), b"id")}}
        return app.test_client().get(f"/v1/models/risk-a/columns{query}", environ_overrides=environ)

    with closing(service.store):
        features = [{"name": name, "type": "number"} for name in "abc"]
        service.store.models.publish(
            "risk-a",
            {"classifier": "lda", "features": features, "warnings": [], "validation": None},
            {},
            "job",
        )
        assert get("", "risk-").json == {"names": ["a", "b", "c"]}
        assert get("?limit=2", "risk-").json == {"names": ["a", "b"]}
        assert get("?limit=0", "risk-").json["errors"][0]["field"] == "limit"
        assert get("", "ads-").json["code"] == "not_found"


def test_the_route_is_described(resource, monkeypatch):
    monkeypatch.setattr(openapi, "RESOURCES", [resource])
    document = yaml.safe_load(openapi.openapi_yaml.__wrapped__())
    operation = document["paths"]["/v1/models/{ref}/columns"]["get"]
    assert operation["summary"] == "The columns that a version needs"
    assert operation["parameters"][1]["schema"] == {
        "type": "integer",
        "default": 10,
        "minimum": 1,
        "maximum": 1000,
    }
    assert document["components"]["schemas"]["Columns"]["properties"]["names"]["items"] == {"type": "string"}
