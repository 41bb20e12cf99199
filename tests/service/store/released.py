"""Writes the store that later releases must open, a backup of it, and a package.

Run `python -m tests.service.store.released` at a release. It writes released/VERSION.tar.gz.
"""

import gzip
import io
import json
import random
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import psutil

from tests.http.test_best_model import mixed_rows
from tests.server import TRANSFER_SECRET, Server, is_gone, kill_together, wait_until
from tests.service.store.released_teams import fill_team

ARCHIVES = Path(__file__).with_name("released")
WITH_SECRET = {"CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET}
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
        ("boosting", {"task": "regression", "target": "tenure", "exclude": ["left"], "cv": False}),
        ("logistic", {"text": {"ngrams": 2, "characters": True}, "threshold": {"recall": 0.95}}),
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
        "blend": blend(server),
        "decisions": {ref: decisions(server, ref) for ref in answers},
        "drifted": {ref: drifted(server, ref) for ref in answers},
        "removed_alias": removed_alias(server),
        "team": fill_team(server),
        "log": fill_log(server, [refs[1], "churn@production", refs[-1]]),
    }


def blend(server):
    """Trains a blend, on a table of its own. Returns some rows, and its answer for them."""
    options = {"name": "blend", "target": "y", "classifiers": ["logistic", "boosting", "svm"]}
    record = body_of(server.post("/v1/train", json={"rows": mixed_rows(400, 0), **options}))
    assert record["classifier"] == "blend"
    rows = {"rows": mixed_rows(5, 1)}
    return {"table": rows, "answer": predict(server, "blend", table=rows)}


def decisions(server, ref):
    record = body_of(server.get(f"/v1/models/{ref}"))
    return {key: record.get(key) for key in ("recipe", "threshold", "positive")}


def drifted(server, ref):
    """The columns that a version's training profile finds changed, in rows whose tenures are far too long."""
    rows = pd.read_csv(io.BytesIO(table())).assign(tenure=500).to_csv(index=False)
    report = body_of(server.post(f"/v1/models/{ref}/drift", files={"file": ("table.csv", rows)}))
    return sorted(column["name"] for column in report["columns"] if column["drifted"])


def removed_alias(server):
    body_of(server.put("/v1/models/churn/aliases/canary", json={"version": 1}))
    assert server.delete("/v1/models/churn/aliases/canary").ok
    return body_of(server.get("/v1/models/churn/aliases/canary/history"))["items"]


def fill_log(server, refs):
    """Logs a call to each ref, with outcomes for half of the rows and one ID erased. Returns the log."""
    body_of(server.put("/v1/models/churn/log", json={"id": "customer", "keep_days": 36_500}))
    for ref in refs:
        predict(server, ref, table=identified(ref))
        outcomes = [{"customer": f"{ref}/{at}", "left": left} for at, left in enumerate(["yes", "no"])]
        body_of(server.post("/v1/models/churn/outcomes", json={"rows": outcomes}))
    assert server.delete("/v1/models/churn/predictions", params={"id": f"{refs[0]}/0"}).ok
    return logged(server)


def identified(prefix):
    return {"rows": [row | {"customer": f"{prefix}/{at}"} for at, row in enumerate(ROWS)]}


def logged(server, **query):
    return body_of(server.get("/v1/models/churn/predictions", params={"limit": 100, **query}))["items"]


def answer_and_die(server):
    """Kills the service just after a logged call, which stays in an unsealed journal. Returns its answer."""
    family = [parent := psutil.Process(server.process.pid), *parent.children(recursive=True)]
    answer = predict(server, "churn@production", table=identified("last"))
    kill_together(family)
    wait_until(lambda: all(map(is_gone, family)))
    assert any(server.data_dir.glob("journals/*.journal"))
    return answer


def predict(server, ref, key=None, table=None):
    answer = body_of(server.post(f"/v1/models/{ref}/predict", json=table or {"rows": ROWS}, key=key))
    return {name: answer.get(name) for name in ("model", "predictions", "probabilities")}


def shrink(data):
    """Drops the database's free pages, and links the backup's files to the store's, so each is kept once."""
    with closing(sqlite3.connect(data / "classifyd.db")) as database:
        database.execute("VACUUM")
    for copy in data.glob("backup/blobs/*/*"):
        if (original := data / copy.relative_to(data / "backup")).exists():
            copy.unlink()
            copy.hardlink_to(original)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        with Server(data, env=WITH_SECRET) as server:
            expected = fill(server)
            (data / "package").write_bytes(server.get("/v1/models/shop-spend/package").content)
            server.run("backup", data / "backup")
            expected["unsealed"] = answer_and_die(server)
        (data / "expected.json").write_text(json.dumps(expected))
        shrink(data)
        release = server.run("--version").split()[-1]
        with tarfile.open(ARCHIVES / f"{release}.tar.gz", "w:gz") as archive:
            for name in ("classifyd.db", "blobs", "journals", "backup", "package", "expected.json"):
                archive.add(data / name, name)


if __name__ == "__main__":
    main()
