"""Bytes to typed columns. One reader serves every route, so a cell means the same wherever it is sent.

A format's reader gives a `Table` of cells as they were written. `build_problem` types it for training and
leaves a `TableSchema`, by which `frame_of` types every later table.
"""

from models.data.frame import label_text
from service.tables.csv_writer import CsvWriter
from service.tables.formats.json.body import JsonRows, parse_json
from service.tables.formats.json.tables import table_of_columns, table_of_rows
from service.tables.formats.reader import BATCH_ROWS, file_batches, read_file, score_file, score_rows
from service.tables.options import Limits, Reading, ReadingOptions, Roles
from service.tables.predicting.json_rows import frame_of_matrix, frame_of_plain_rows, frame_of_rows
from service.tables.predicting.typed_columns import frame_of
from service.tables.profile import iso_date
from service.tables.schema import StoredSchema, TableSchema
from service.tables.table import Table
from service.tables.training.problems import build_problem, labelled_problem, segments_of
from service.tables.warm import warm_up

__all__ = [
    "BATCH_ROWS",
    "CsvWriter",
    "JsonRows",
    "Limits",
    "Reading",
    "ReadingOptions",
    "Roles",
    "StoredSchema",
    "Table",
    "TableSchema",
    "build_problem",
    "file_batches",
    "frame_of",
    "frame_of_matrix",
    "frame_of_plain_rows",
    "frame_of_rows",
    "iso_date",
    "label_text",
    "labelled_problem",
    "parse_json",
    "read_file",
    "score_file",
    "score_rows",
    "segments_of",
    "table_of_columns",
    "table_of_rows",
    "warm_up",
]
