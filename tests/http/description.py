"""The service's OpenAPI description, read strictly: an answer may have no field that it does not name."""

from urllib.parse import urlsplit

import jsonschema_rs
import yaml
from werkzeug.routing import Map, Rule

OPEN_ENDED = {"Inspection"}  # each classifier adds keys of its own


class Description:
    def __init__(self, text):
        document = yaml.load(text, yaml.CSafeLoader)
        self.components = document["components"]
        for name, schema in self.components["schemas"].items():
            if name not in OPEN_ENDED and schema.get("additionalProperties") is True:
                schema["additionalProperties"] = False
        self.operations = {
            (method.upper(), path): operation
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        }
        rules = [
            Rule(path.replace("{", "<").replace("}", ">"), endpoint=(method, path), methods=[method])
            for method, path in self.operations
        ]
        self._routes = Map(rules).bind("")
        self._validators = {}

    def resolved(self, part):
        if "$ref" not in part:
            return part
        *_, section, name = part["$ref"].split("/")
        return self.components[section][name]

    def route_of(self, response):
        return self._routes.match(urlsplit(response.request.url).path, response.request.method)[0]

    def faults(self, response):
        """How a response differs from its description."""
        route, status = self.route_of(response), str(response.status_code)
        if status not in self.operations[route]["responses"]:
            return [f"{route} does not describe {status}"]
        content = self.resolved(self.operations[route]["responses"][status]).get("content", {})
        media_type = response.headers.get("Content-Type", "").partition(";")[0]
        if response.content and media_type not in content:
            return [f"{route} does not describe {media_type}"]
        if not (response.content and media_type.endswith("json")):
            return []
        if (route, status) not in self._validators:
            schema = {**content[media_type]["schema"], "components": self.components}
            self._validators[route, status] = jsonschema_rs.validator_for(schema)
        errors = self._validators[route, status].iter_errors(response.json())
        return [f"{route} at {cause.instance_path}: {cause.message[-300:]}" for cause in map(_cause, errors)]


def _cause(error):
    """Where no alternative fits a value, why the first does not. The last is usually null."""
    alternatives = getattr(error.kind, "context", None)
    return _cause(alternatives[0][0]) if alternatives else error
