"""A column of embeddings, beside the same numbers as a column each. Both are sent as Parquet."""

import time
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.results import Result
from benchmarks.run import Run
from benchmarks.servers import Service
from benchmarks.tables import TARGET, Table

ROWS = 50_000
LENGTH = 384
TOPICS = 10
TRAIN = "/v1/classifiers/logistic/train"


def _frame(rows: int, as_vectors: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    topics = random.integers(TOPICS, size=rows)
    centres = random.normal(0, 0.15, (TOPICS, LENGTH))
    numbers = (centres[topics] + random.normal(size=(rows, LENGTH))).astype(np.float32)
    frame = pd.DataFrame({"v": list(numbers)}) if as_vectors else pd.DataFrame(numbers).add_prefix("v")
    return frame.assign(**{TARGET: topics})


def _training(service: Service, table: Table) -> list[Result]:
    file = table.file("parquet")
    service.upload(TRAIN, file, target=TARGET)  # so that the compute process has started
    started = time.perf_counter()
    record = service.upload(TRAIN, file, target=TARGET).json()
    seconds = time.perf_counter() - started
    return [Result(seconds, quality=f"accuracy {record['validation']['metrics']['accuracy']:.3f}")]


def _scoring(service: Service, table: Table) -> list[Result]:
    file = table.file("parquet")
    version = service.upload(TRAIN, file, target=TARGET, cv=False).json()
    started = time.perf_counter()
    service.upload(f"/v1/models/{version['id']}/predict", file)
    return [Result(time.perf_counter() - started)]


def measure(run: Run) -> None:
    service = Service(run)
    vectors = Table(run, "vectors", partial(_frame, run.size(ROWS), as_vectors=True))
    columns = Table(run, "vectors as columns", partial(_frame, run.size(ROWS), as_vectors=False))
    for name, work in (("train and validate logistic on", _training), ("score", _scoring)):
        run.compare(
            f"{name} {ROWS:,} vectors of {LENGTH}",
            partial(work, service, vectors),
            baselines={"as columns": partial(work, service, columns)},
        )
