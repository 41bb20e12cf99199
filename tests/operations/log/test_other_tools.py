"""The manual's query reads the files of all versions together."""

import re
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pytest

from tests.http.calls import new_name, predict, train
from tests.operations.helpers import ok
from tests.operations.log.helpers import items, stored_files

MANUAL = Path(__file__).parents[3] / "docs" / "monitoring.md"
ROW = {"customer": "c", "tenure": 3, "plan": "basic", "joined": "2024-02-11", "spend": 9.5}


@pytest.mark.parametrize("order", [1, -1])
def test_versions_with_other_columns_types_and_tasks_are_read_whole(api, tmp_path, monkeypatch, order):
    rows = [
        ROW | {"tenure": at % 5, "spend": at * 1.5, "plan": ["basic", "plus"][at % 2]} for at in range(40)
    ]
    rows = [
        row | {"joined": f"2024-03-{at % 28 + 1:02}", "left": "ab"[at % 3 > 0]} for at, row in enumerate(rows)
    ]
    name = new_name()
    for options in (
        {"target": "left", "features": ["tenure"], "types": {"tenure": "number"}},
        {"target": "left", "features": ["tenure", "plan", "joined"], "types": {"tenure": "category"}},
        {"target": "spend", "features": ["plan"], "task": "regression"},
    ):
        version = train(api, "tree", rows, name=name, cv=False, **options)
        ok(api.put(f"/v1/models/{name}/log", json={"id": "customer"}))
        predict(api, f"/v1/models/{version['id']}", [ROW])
    logged = items(api, name)[::-1]
    (tmp_path / "predictions").mkdir()
    for number, content in enumerate(list(stored_files(api, "predictions", name).values())[::order]):
        (tmp_path / "predictions" / f"{number}.churn.parquet").write_bytes(content)
    monkeypatch.chdir(tmp_path)

    [statement] = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    first, second, third = duckdb.sql(statement).to_arrow_table().to_pylist()
    assert [row["model"] for row in (first, second, third)] == [item["model"] for item in logged]
    assert (first["id"], first["numbers"], first["prediction"]) == (
        "c",
        {"tenure": 3},
        logged[0]["prediction"],
    )
    assert (first["probabilities"], first["classes"]) == (logged[0]["probabilities"], '["a","b"]')
    assert second["texts"] == {"tenure": "3", "plan": "basic"}
    assert second["dates"] == {"joined": datetime(2024, 2, 11, tzinfo=UTC)}
    assert (third["texts"]["plan"], third["predicted_value"]) == ("basic", logged[2]["prediction"])
