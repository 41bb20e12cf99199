"""Writes the store that later releases must open, and a backup of it.

Run `python -m tests.service.store.released` at a release, or give it that release's `classifyd` command.
"""

import gzip
import io
import json
import random
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

from tests.server import CLASSIFYD, Server

ARCHIVES = Path(__file__).with_name("released")
ROWS = [
    {"tenure": 3, "plan": "basic", "joined": "2024-02-11", "note": "slow and costly"},
    {"tenure": 50, "plan": "plus", "joined": "2021-07-30", "note": "happy with support"},
    {"tenure": None, "plan": "unseen", "joined": None, "note": None},
    {
        "tenure": "NA",
        "plan": "None",
        "joined": "2023-01-01T23:30:00-08:00",
        "note": "धीमा fast 服务 slow slow",
    },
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


def written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


def files():
    """The table in each format, and in the layouts that a reader has to work out."""
    frame = pd.read_csv(io.BytesIO(table()))
    frame["note"] += " café"
    text = frame.to_csv(index=False)
    european = frame.assign(tenure=frame.tenure + 0.5).to_csv(index=False, sep=";", decimal=",")
    return {
        "cp1252": european.encode("cp1252"),
        "utf-16": frame.to_csv(index=False, sep="\t").encode("utf-16"),
        "titled": f"Customers by month\n\n{text}".encode(),
        "gzip": gzip.compress(text.encode(), mtime=0),
        "json": frame.to_json(orient="records", force_ascii=False).encode("cp1252"),
        "jsonl": frame.to_json(orient="records", lines=True).encode(),
        "parquet": written(frame.to_parquet),
        "arrow": written(frame.to_feather),
        "xlsx": written(frame.to_excel, index=False),
    }


def body_of(response):
    assert response.ok, response.text
    return response.json()


def fill(server):
    """Stores a dataset, a model of each kind, an alias and a key. Returns what the service must remember."""
    dataset = body_of(server.post("/v1/datasets", files={"file": ("table.csv", table())}))["id"]
    common = {"dataset": dataset, "name": "churn", "target": "left", "types": {"note": "text"}}
    classifiers = [entry["name"] for entry in body_of(server.get("/v1/classifiers"))["items"]]
    trainings = [
        *((classifier, {}) for classifier in classifiers),
        ("svm", {"calibrate": True, "pca": 3}),
        ("logistic", {"polynomial": 2, "features": ["tenure", "plan"], "types": {}}),
        ("knn", {"params": {"metric": "cosine"}, "features": ["note"], "types": {"note": "text"}}),
        ("linear-svm", {"target": "plan", "exclude": ["left"]}),
        ("tree", {"task": "regression", "target": "tenure", "exclude": ["left"]}),
    ]
    refs = [
        body_of(server.post(f"/v1/classifiers/{classifier}/train", json=common | options))["id"]
        for classifier, options in trainings
    ]
    body_of(server.put("/v1/models/churn/aliases/production", json={"version": 2}))
    answers = {ref: predict(server, ref) for ref in [*refs, "churn@production"]}
    key = server.run("keys", "create", "--scope", "predict").strip()
    stored = [body_of(server.post("/v1/datasets", files={"file": file}))["id"] for file in files().items()]
    return {
        "training": common,
        "versions": len(refs),
        "answers": answers,
        "datasets": {id: predict(server, "churn:2", table={"dataset": id}) for id in stored},
        "throw_away_key": key,
    }


def predict(server, ref, key=None, table=None):
    answer = body_of(server.post(f"/v1/models/{ref}/predict", json=table or {"rows": ROWS}, key=key))
    return {name: answer.get(name) for name in ("model", "predictions", "probabilities")}


def main(command=CLASSIFYD):
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        with Server(data, command=command) as server:
            (data / "expected.json").write_text(json.dumps(fill(server)))
            server.run("backup", data / "backup")
        release = server.run("--version").split()[-1]
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVES / f"{release}.tar.gz", "w:gz") as archive:
            for path in (
                *data.glob("classifyd.db*"),
                data / "blobs",
                data / "backup",
                data / "expected.json",
            ):
                archive.add(path, path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
