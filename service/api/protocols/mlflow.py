"""MLflow's scoring payloads as rows, and its answer."""

from typing import Any

from service.api.replies import model_headers
from service.errors import ApiError
from service.operations.serving.json_answer import Content, join_json
from service.operations.serving.predict import Scoring
from service.tables import JsonRows, TableSchema


def rows_of(request: dict[str, Any], schema: TableSchema) -> tuple[JsonRows | list[Any], list[str] | None]:
    """Return the rows and their columns' names, from a request that the schema Invocation has loaded."""
    if split := request.get("dataframe_split"):
        return split["data"], _names(split.get("columns"), schema)
    (field,) = request.keys() - {"params"}
    table = request[field]
    if isinstance(table, JsonRows):
        return table, None
    if isinstance(table, list):
        return [row if isinstance(row, list | dict) else [row] for row in table], None
    columns = [cells if isinstance(cells, list) else [cells] for cells in table.values()]
    if len(set(map(len, columns))) > 1:
        raise ApiError.at(422, f"The columns of `{field}` differ in length.", field=field)
    return list(map(list, zip(*columns, strict=True))), list(table)


def write_invocation(scoring: Scoring) -> tuple[Content, list[tuple[str, str]]]:
    """Write the labels, and the headers that hold what MLflow's answer has no place for."""
    model = scoring.model
    parts = ({"predictions": model.labels(prediction.predictions)} for _, prediction in scoring)
    content = join_json(scoring.call.service, parts, lambda arrays: arrays)
    return content, model_headers(model.id, scoring.warnings)


def _names(columns: list[Any] | None, schema: TableSchema) -> list[str] | None:
    """Return the columns' names, or None if they are only the numbers that pandas gives to unnamed ones."""
    if columns is None or (columns == list(range(len(columns))) and "0" not in schema.names):
        return None
    return list(map(str, columns))
