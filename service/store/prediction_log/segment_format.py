"""The columns of a segment's Parquet file, which other tools read too.

A name means one type in every file, so that any versions' files can be read together. So the features are
not one struct, as in memory, but up to four: `numbers`, `dates`, `texts` and `vectors`. Likewise a
regression's answer is `predicted_value`, not `prediction`. Files of format 1, from 0.3.0, have the columns
that batches have.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.store.prediction_log.records import TIME, Layout
from service.store.prediction_log.vector_cells import levels_of_lists, lists_of_levels

FORMAT = 2

_STRUCT_OF_TYPE = {
    "number": "numbers",
    "date": "dates",
    "category": "texts",
    "text": "texts",
    "vector": "vectors",
}
_STORED_AS = {
    "row": ("row", "numbers", "dates", "texts", "vectors"),
    "prediction": ("prediction", "predicted_value"),
}
_FOR_OTHER_TOOLS = ("id_column", "classes")  # we find these in the catalogue and the layout


def as_stored(rows: pa.RecordBatch, id_column: str | None) -> pa.RecordBatch:
    """Return predictions or outcomes in a file's columns, with their texts unpacked."""
    columns = {name: _unpacked(rows[name]) for name in rows.schema.names}
    columns["id_column"] = _constant(id_column, len(rows))
    if "row" not in columns:
        return pa.record_batch(columns)
    layout = Layout.of(rows.schema)
    structs: dict[str, dict[str, pa.Array]] = {}
    for feature, cells in zip(layout.features, columns.pop("row").flatten(), strict=True):
        structs.setdefault(_STRUCT_OF_TYPE[feature.type], {})[feature.name] = plain_cells(cells, feature.type)
    for name, fields in structs.items():
        columns[name] = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    if layout.classes is None:
        columns["predicted_value"] = columns.pop("prediction")
    else:
        columns["classes"] = _constant(msgspec.json.encode(layout.labels.to_pylist()).decode(), len(rows))
    return pa.record_batch(columns, metadata=layout.metadata)


def stored_columns(file_schema: pa.Schema, columns: Sequence[str] | None) -> list[str]:
    """Name the columns of a file that hold these columns of a batch, or all of them."""
    if columns is None:
        return [name for name in file_schema.names if name not in _FOR_OTHER_TOOLS]
    wanted = (stored for name in columns for stored in _STORED_AS.get(name, [name]))
    return [name for name in wanted if name in file_schema.names]


def as_read(stored: pa.RecordBatch) -> pa.RecordBatch:
    """Return some of a file's columns as those of a batch."""
    columns = dict(zip(stored.schema.names, stored.columns, strict=True))
    if "predicted_value" in columns:
        columns["prediction"] = columns.pop("predicted_value")
    cells: dict[str, pa.Array] = {}
    for name in columns.keys() & _STRUCT_OF_TYPE.values():
        struct = columns.pop(name)
        for field, values in zip(struct.type, struct.flatten(), strict=True):
            if name == "dates":
                cells[field.name] = _seconds_of(values)
            else:
                cells[field.name] = levels_of_lists(values) if name == "vectors" else values
    if cells:
        names = [feature.name for feature in Layout.of(stored.schema).features]
        columns["row"] = pa.StructArray.from_arrays([cells[name] for name in names], names)
    # In one order, whatever the file's format, so that batches of one version can be joined.
    return pa.record_batch(dict(sorted(columns.items())), metadata=stored.schema.metadata)


def plain_cells(cells: pa.Array, kind: str) -> pa.Array:
    """Return a feature's cells, from the form that a frame has, in the Arrow type that any tool expects."""
    if kind == "date":
        return timestamps_of(cells)
    return lists_of_levels(cells) if kind == "vector" else cells


def timestamps_of(seconds: pa.Array) -> pa.Array:
    return pc.round(pc.multiply(seconds, 1e6)).cast(pa.int64(), safe=False).cast(TIME)


def _seconds_of(timestamps: pa.Array) -> pa.Array:
    return pc.divide(timestamps.cast(pa.int64()).cast(pa.float64(), safe=False), 1e6)


def _unpacked(column: pa.Array) -> pa.Array:
    """Give each row its own copy of its texts. A dictionary would carry erased rows' into the file."""
    if pa.types.is_struct(column.type):
        return pa.StructArray.from_arrays(list(map(_unpacked, column.flatten())), column.type.names)
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode().cast(pa.string())
    if pa.types.is_fixed_size_list(column.type):  # whose item Parquet renames
        return pa.FixedSizeListArray.from_arrays(column.flatten(), column.type.list_size)
    return column


def _constant(text: str | None, rows: int) -> pa.DictionaryArray:
    indices = pa.nulls(rows, pa.int32()) if text is None else pa.array(np.zeros(rows, np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array([text or ""]))
