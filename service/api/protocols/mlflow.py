"""MLflow's scoring payloads as rows, and its answer."""

from itertools import islice
from typing import Any

from models.errors import suggest
from service.api.protocols.documents import INVOCATION_TABLE, read_document
from service.api.protocols.messages import Invocation, load_message
from service.api.replies import model_headers
from service.errors import ApiError
from service.operations.serving.call import Call
from service.operations.serving.json_answer import Content, join_json
from service.operations.serving.predict import Scoring
from service.tables import JsonRows, TableSchema


def read_rows(call: Call, content: bytes) -> tuple[JsonRows | list[Any], list[str] | None]:
    """Return the rows of a JSON payload, and their columns' names if it gives them apart."""
    document = read_document(content, call.service.limits)
    split, field = load_message(document, Invocation).dataframe_split, _table_field(document)
    table, names = document[field], None
    if split:
        field, table, names = f"{field}.data", split.data, _names(split.columns, call.model.schema)
    is_frame = field.startswith("dataframe")  # the other payloads may also hold a column, or several
    schema = call.model.schema
    if schema.lone_vector and not is_frame and _is_matrix(table):
        return [[vector] for vector in (table.to_list() if isinstance(table, JsonRows) else table)], None
    if isinstance(table, JsonRows):
        return table, names
    if isinstance(table, list):
        return table if is_frame else [row if isinstance(row, list | dict) else [row] for row in table], names
    if not (isinstance(table, dict) and table):
        raise ApiError.at(422, f"{field}: Must be a list of rows, or an object of columns.", field=field)
    if is_frame:
        return [table], names
    columns = [_column(cells, name in schema.vector_lengths) for name, cells in table.items()]
    if len(set(map(len, columns))) > 1:
        raise ApiError.at(422, f"The columns of `{field}` differ in length.", field=field)
    return list(map(list, zip(*columns, strict=True))), list(table)


def write_invocation(scoring: Scoring) -> tuple[Content, list[tuple[str, str]]]:
    """Write the labels, and the headers that hold what MLflow's answer has no place for."""
    model = scoring.model
    parts = ({"predictions": model.labels(prediction.predictions)} for _, prediction in scoring)
    content = join_json(scoring.call.service, parts, lambda arrays: arrays)
    return content, model_headers(model.id, scoring.warnings)


def _is_matrix(table: Any) -> bool:
    """Tell whether a table starts with a list of numbers, as a tensor does."""
    if not (isinstance(table, JsonRows | list) and len(table)):
        return False
    return _is_vector(next(table.batches())[0] if isinstance(table, JsonRows) else table[0])


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, int | float) for item in value)


def _column(cells: Any, holds_vectors: bool) -> list[Any]:
    """Return a column's cells. A lone cell may stand for the column."""
    is_one_cell = not isinstance(cells, list) or (holds_vectors and _is_vector(cells))
    return [cells] if is_one_cell else cells


def _table_field(document: dict[str, Any]) -> str:
    if len(fields := document.keys() & INVOCATION_TABLE) == 1:
        return fields.pop()
    message = "Send one of `dataframe_split`, `dataframe_records`, `instances` and `inputs`."
    hints = (suggest(key, INVOCATION_TABLE) for key in islice(document, 10) if key not in fields)
    raise ApiError.at(422, message + next(filter(None, hints), ""), field="inputs")


def _names(columns: list[Any] | None, schema: TableSchema) -> list[str] | None:
    """Return the columns' names, or None if they are only the numbers that pandas gives to unnamed ones."""
    if columns is None or (columns == list(range(len(columns))) and "0" not in schema.names):
        return None
    return list(map(str, columns))
