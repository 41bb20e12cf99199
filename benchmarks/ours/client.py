"""One prediction call, through the Python client and through a bare requests session."""

from typing import Any

import pandas as pd
import requests

from benchmarks.task import Task
from classifyd_client import Client


def through_client(url: str, key: str, ref: str, rows: list[Any]) -> Task:
    client = Client(url, key)
    return Task(lambda: client.predict(ref, rows))


def frame_through_client(url: str, key: str, ref: str, rows: list[Any]) -> Task:
    client = Client(url, key)
    frame = pd.DataFrame(rows)
    return Task(lambda: client.predict(ref, frame))


def through_requests(url: str, key: str, ref: str, rows: list[Any]) -> Task:
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {key}"

    def work() -> Any:
        answer = session.post(f"{url}/v1/models/{ref}/predict", json={"rows": rows}, timeout=60)
        answer.raise_for_status()
        return answer.json()

    return Task(work)
