"""A stock generator makes a working client from openapi.yaml."""

import json
import os
import subprocess
import sys

import pytest

from tests.protocols.conftest import CHURN, ROOT, ROWS, predict

PROGRAM = """
import importlib, json, pkgutil, sys
import generated
from generated import AuthenticatedClient, models
from generated.api.classifiers import train_logistic
from generated.api.models import predict
from generated.types import File

for module in pkgutil.walk_packages(generated.__path__, "generated."):
    importlib.import_module(module.name)
url, key, table, rows = sys.argv[1:]
client = AuthenticatedClient(url, key, timeout=120, raise_on_unexpected_status=True)
request = {"rows": [[0], [1], [8], [9]], "labels": ["a", "a", "b", "b"], "name": "generated", "cv": False}
small = train_logistic.sync(client=client, body=models.LogisticTrainRequest.from_dict(request))
with open(table, "rb") as file:
    form = models.TrainLogisticFilesBody(file=File(file, "churn.csv"), target="Churn", name="generated")
    churn = train_logistic.sync(client=client, body=form)
answers = [
    predict.sync(small.id, client=client, body=models.PredictRequest(rows=[[0.5], [10]])),
    predict.sync(churn.id, client=client, body=models.PredictRequest(rows=json.loads(rows))),
    predict.sync(churn.id, client=client, body=models.PredictRequest(rows=[[1]])),
]
print(json.dumps([answer.to_dict() for answer in answers]))
"""


@pytest.mark.slow
def test_a_generated_client_trains_and_predicts(server, tmp_path):
    def run(*arguments):
        environment = os.environ | {"NO_PROXY": "127.0.0.1"}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The hooks only format the code. With pictures and CSV taken as bytes, any warning is the description's.
    as_bytes = dict.fromkeys(("image/png", "image/svg+xml", "text/csv"), "application/octet-stream")
    (tmp_path / "config.json").write_text(json.dumps({"post_hooks": [], "content_type_overrides": as_bytes}))
    options = ["--meta", "none", "--output-path", "generated", "--config", "config.json", "--fail-on-warning"]
    run("-m", "openapi_python_client", "generate", "--path", ROOT / "openapi.yaml", *options)
    small, churn, refusal = json.loads(run("-c", PROGRAM, server.url, server.key, CHURN, json.dumps(ROWS)))
    assert small["predictions"] == ["a", "b"]
    assert churn == predict(server, "generated:2", ROWS)
    assert refusal["status"] == 422 and refusal["errors"][0]["row"] == 0
