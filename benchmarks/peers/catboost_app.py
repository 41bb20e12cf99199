"""FastAPI + CatBoost, tuned as the onnxruntime peer is. It fits its model on `train.csv.gz` as it starts."""

from operator import itemgetter
from pathlib import Path

import numpy as np
import orjson
import pandas as pd
from catboost import CatBoostClassifier
from fastapi import FastAPI, Request, Response

TREES = 500

table = pd.read_csv("train.csv.gz")
labels = table.pop(Path("target").read_text())
categories = list(table.select_dtypes(exclude="number"))
table[categories] = table[categories].fillna("")
model = CatBoostClassifier(iterations=TREES, verbose=False, allow_writing_files=False)
model.fit(table, labels, cat_features=categories)
cells_of = itemgetter(*table.columns)
app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})


@app.post("/predict")
async def predict(request: Request) -> Response:
    rows = list(map(cells_of, orjson.loads(await request.body())["rows"]))
    probabilities = model.predict_proba(rows, thread_count=1)
    predictions = model.classes_[probabilities.argmax(axis=1)].tolist()
    answer = {"predictions": predictions, "probabilities": np.ascontiguousarray(probabilities)}
    return Response(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


@app.get("/ready")
async def ready() -> Response:
    return Response()
