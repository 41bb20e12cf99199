"""FastAPI + onnxruntime, tuned: no thread hop, the body validated straight from bytes, orjson out."""

from operator import itemgetter

import numpy as np
import onnxruntime
import orjson
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession("model.onnx", options, providers=["CPUExecutionProvider"])
app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})


class Rows(BaseModel):
    rows: list[list[float]]


class Records(BaseModel):
    rows: list[dict[str, float]]


@app.post("/predict")
async def predict(request: Request) -> Response:
    return _answer(Rows.model_validate_json(await request.body()).rows)


@app.post("/predict-objects")
async def predict_objects(request: Request) -> Response:
    records = Records.model_validate_json(await request.body()).rows
    return _answer(list(map(itemgetter(*records[0]), records)))


def _answer(rows: list) -> Response:
    X = np.array(rows, np.float32)
    labels, probabilities = session.run(None, {"X": X})
    answer = {"predictions": labels, "probabilities": probabilities}
    return Response(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


@app.get("/ready")
async def ready() -> Response:
    return Response()
