"""MLflow's scoring payloads as rows, and its answer."""

from collections.abc import Sequence
from typing import Any

from models.data.frame import Frame
from models.errors import AnswerWarning
from service.api.replies import Reply, json_reply, model_headers
from service.errors import ApiError
from service.operations.serving.predict import run_model
from service.operations.serving.served_model import ServedModel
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


def invoke(model: ServedModel, frame: Frame, warnings: Sequence[AnswerWarning] = ()) -> Reply:
    prediction = run_model(model, frame)
    reply = json_reply({"predictions": model.labels(prediction.predictions)})
    return reply._replace(headers=reply.headers + model_headers(model.id, [*warnings, *prediction.warnings]))


def _names(columns: list[Any] | None, schema: TableSchema) -> list[str] | None:
    """pandas numbers the columns of a frame that has no names; those go by position."""
    if columns is None or (columns == list(range(len(columns))) and "0" not in schema.names):
        return None
    return list(map(str, columns))
