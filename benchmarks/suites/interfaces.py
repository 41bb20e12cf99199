"""What /v1/train publishes for a messy public table, asked for the same rows through each interface, with the
log on. Bodies are written beforehand, and answers are not parsed, except by the client."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import orjson
import pandas as pd

from benchmarks.contender import our_task
from benchmarks.results import Result
from benchmarks.run import Run
from benchmarks.servers import Service
from benchmarks.suites.messy import parts_of
from benchmarks.task import Task

TABLES = ("insurance", "salaries")  # categories and numbers; free-typed strings, a date and a quantity
SIZES = (1, 1000, 50_000)
PARQUET = "application/vnd.apache.parquet"

Call = Callable[[], object]


def _records(rows: pd.DataFrame) -> list[dict[str, object]]:
    return orjson.loads(rows.to_json(orient="records"))


def _tensors(rows: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {
            "name": name,
            "shape": [len(rows)],
            "datatype": "FP64" if pd.api.types.is_numeric_dtype(column) else "BYTES",
            "data": orjson.loads(column.to_json(orient="values")),
        }
        for name, column in rows.items()
    ]


def _json(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    return partial(post, f"/v1/models/{name}/predict", data=orjson.dumps({"rows": _records(rows)}))


def _csv(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    file = rows.to_csv(index=False).encode()
    return partial(post, f"/v1/models/{name}/predict", {"Accept": "text/csv"}, data=file)


def _parquet(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    return partial(post, f"/v1/models/{name}/predict", {"Accept": PARQUET}, data=rows.to_parquet(index=False))


def _v2(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    return partial(post, f"/v2/models/{name}/infer", data=orjson.dumps({"inputs": _tensors(rows)}))


def _mlflow(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    body = orjson.dumps({"dataframe_records": _records(rows)})
    return partial(post, f"/v1/models/{name}/invocations", data=body)


def _console(post: Callable[..., object], name: str, rows: pd.DataFrame) -> Call:
    file = ("rows.csv", rows.to_csv(index=False).encode())
    return partial(post, f"/console/models/{name}/1?score", files={"file": file})


OVER_HTTP = {
    "JSON": _json,
    "CSV": _csv,
    "Parquet": _parquet,
    "V2": _v2,
    "MLflow": _mlflow,
    "console": _console,
}


def measure(run: Run) -> None:
    service = Service(run)

    @cache
    def features_of(table: str) -> list[str]:
        """Train the table's model, under the table's name, and return the columns that it needs."""
        parts = parts_of(table)
        version = service.upload(
            "/v1/train", parts.training, name=table, target=parts.target, task=parts.task
        )
        service.call("PUT", f"/v1/models/{table}/log", json={})
        return [feature["name"] for feature in version.json()["features"]]

    def rows_of(table: str, count: int) -> pd.DataFrame:
        held_out = pd.read_csv(parts_of(table).held_out)[features_of(table)]
        return held_out.sample(run.size(count), replace=True, random_state=0)

    def over_http(interface: str, table: str, count: int) -> Iterator[Result]:
        call = OVER_HTTP[interface](partial(service.call, "POST"), table, rows_of(table, count))
        return service.timings(Task(call))

    def client_options(table: str, count: int) -> dict[str, object]:
        rows = _records(rows_of(table, count))
        return {"url": service.server.url, "key": service.server.key, "ref": table, "rows": rows}

    for table in TABLES:
        for count in SIZES:
            name = f"{table}, {count:,} at a time"
            for interface in OVER_HTTP:
                run.compare(f"{name}: {interface}", partial(over_http, interface, table, count))
            client = our_task(run, "client:frame_through_client", partial(client_options, table, count))
            run.compare(f"{name}: a frame through the client", client)
