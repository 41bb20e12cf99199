"""Short ways to call the service and to read its answers strictly."""

import json
import uuid
from pathlib import Path

from tests.server import wait_until

CHURN = Path(__file__).resolve().parents[2] / "examples" / "churn.csv"
CUSTOMER = {"tenure": 3, "MonthlyCharges": 80.5, "Contract": "One year"}
CLASSIFIERS = [
    "knn",
    "logistic",
    "perceptron",
    "linear-svm",
    "svm",
    "tree",
    "lda",
    "ridge",
    "forest",
    "boosting",
]
LEAVE_ONE_OUT = {"folds": "loo"}


def new_name():
    return f"m{uuid.uuid4().hex[:12]}"


def _not_json(word):
    raise AssertionError(f"{word} is not JSON")


def answer(response, status=200):
    assert response.status_code == status, response.text[:2000]
    assert response.headers["X-Request-Id"]
    return json.loads(response.content, parse_constant=_not_json)


def fault(response, status=422):
    """The first of a problem document's errors, with its detail."""
    problem = answer(response, status)
    assert response.headers["Content-Type"] == "application/problem+json"
    assert problem["status"] == status and problem["title"] and problem["type"]
    return {"detail": problem["detail"], **next(iter(problem["errors"]), {})}


def as_text(options):
    """Options as a form or a query spells them."""
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in options.items()}


def send(server, path, table, headers=None, **options):
    """A list goes as JSON rows; a path, bytes or text as a form's file."""
    if isinstance(table, list):
        return server.post(path, json={"rows": table, **options}, headers=headers)
    content = table.read_bytes() if isinstance(table, Path) else table
    return server.post(path, files={"file": ("table", content)}, data=as_text(options), headers=headers)


def try_train(server, classifier, table, **options):
    return send(server, f"/v1/classifiers/{classifier}/train", table, **{"name": new_name()} | options)


def train(server, classifier, table, **options):
    return answer(try_train(server, classifier, table, **options), 201)


def fit(server, classifier, table, **options):
    """The path of a new version, trained without validation."""
    return f"/v1/models/{train(server, classifier, table, cv=False, **options)['id']}"


def cross_validate(server, classifier, table, **options):
    return answer(send(server, f"/v1/classifiers/{classifier}/cross-validate", table, **options))


def predict(server, model, table, /, **options):
    return answer(send(server, f"{model}/predict", table, **options))


def evaluate(server, model, table, **options):
    return answer(send(server, f"{model}/evaluate", table, **options))


def inspect(server, model):
    return answer(server.get(f"{model}/inspect"))


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def messages(result):
    return " ".join(warning["message"] for warning in result["warnings"])


def every_item(server, path, **query):
    """The items of all of a list's pages."""
    page = answer(server.get(path, params=query))
    return page["items"] + (
        every_item(server, path, **query | {"after": page["next"]}) if page["next"] else []
    )


def newest_job(server):
    return next((job["id"] for job in answer(server.get("/v1/jobs?limit=1"))["items"]), None)


def assert_no_upload_stays(server):
    wait_until(lambda: not any((server.data_dir / "uploads").iterdir()), seconds=20)
