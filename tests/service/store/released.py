"""Writes the store that later releases must open: `python -m tests.service.store.released`, at a release."""

import json
import random
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.server import Server

ARCHIVES = Path(__file__).with_name("released")
CLASSIFIERS = ("knn", "logistic", "perceptron", "linear-svm", "svm", "tree", "lda")
ROWS = [
    {"tenure": 3, "plan": "basic", "joined": "2024-02-11", "note": "slow and costly"},
    {"tenure": 50, "plan": "plus", "joined": "2021-07-30", "note": "happy with support"},
    {"tenure": None, "plan": "unseen", "joined": None, "note": None},
]


def table():
    chance = random.Random(0)
    lines = ["tenure,plan,joined,note,left"]
    for _ in range(60):
        tenure, plan = chance.randrange(60), chance.choice(["basic", "plus", ""])
        joined = f"202{chance.randrange(5)}-0{chance.randrange(1, 10)}-15"
        note = " ".join(chance.sample(["slow", "costly", "happy", "support", "fast"], 3))
        lines.append(f"{tenure},{plan},{joined},{note},{'yes' if tenure < chance.gauss(25, 8) else 'no'}")
    return "\n".join(lines).encode()


def body_of(response):
    assert response.ok, response.text
    return response.json()


def fill(server):
    """Stores a dataset, a model of each kind, an alias and a key. Returns what the service must remember."""
    dataset = body_of(server.post("/v1/datasets", files={"file": ("table.csv", table())}))["id"]
    common = {"dataset": dataset, "name": "churn", "target": "left", "types": {"note": "text"}}
    trainings = [
        *((classifier, {}) for classifier in CLASSIFIERS),
        ("svm", {"calibrate": True, "pca": 3}),
        ("logistic", {"polynomial": 2, "features": ["tenure", "plan"], "types": {}}),
        ("tree", {"task": "regression", "target": "tenure", "exclude": ["left"]}),
    ]
    refs = [
        body_of(server.post(f"/v1/classifiers/{classifier}/train", json=common | options))["id"]
        for classifier, options in trainings
    ]
    body_of(server.put("/v1/models/churn/aliases/production", json={"version": 2}))
    answers = {ref: predict(server, ref) for ref in [*refs, "churn@production"]}
    key = server.run("keys", "create", "--scope", "predict").strip()
    return {"training": common, "versions": len(refs), "answers": answers, "throw_away_key": key}


def predict(server, ref, key=None):
    answer = body_of(server.post(f"/v1/models/{ref}/predict", json={"rows": ROWS}, key=key))
    return {name: answer.get(name) for name in ("model", "predictions", "probabilities")}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        with Server(data) as server:
            (data / "expected.json").write_text(json.dumps(fill(server)))
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVES / f"{version('classifyd')}.tar.gz", "w:gz") as archive:
            for path in (*data.glob("classifyd.db*"), data / "blobs", data / "expected.json"):
                archive.add(path, path.name)


if __name__ == "__main__":
    main()
