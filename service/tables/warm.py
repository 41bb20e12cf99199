"""A first call that no request should have to wait for."""

import io
import tempfile
from pathlib import Path

from service.tables.csv_writer import CsvWriter
from service.tables.formats.reader import read_file, score_file
from service.tables.options import Limits, Reading, Roles
from service.tables.scan.json_rows import pieces_of_array
from service.tables.training.problems import build_problem

_CSV = b'size,day,colour,label\n1.5,2020-01-01,red,a\nNA,2020-01-02,"dark\nblue",b\n'
_JSON_LINES = b'{"size": 1.5, "colour": "red", "label": 0}\n{"size": null, "colour": "blue", "label": 1}\n'


def warm_up() -> None:
    """Compiles the scanners. pyarrow too loads modules and builds its tables of functions at first use."""
    pieces_of_array(b"[0]", 1)
    with tempfile.TemporaryDirectory() as folder:
        for content in (_CSV, _JSON_LINES):
            path = Path(folder, "table")
            path.write_bytes(content)
            table = read_file(path, Reading(), Limits())
            schema = build_problem(table, Roles(target="label"), Limits()).schema
            for batch, frame in score_file(path, Reading(), Limits(), schema):
                CsvWriter(io.BytesIO()).write({**batch.kept(["colour"]), "size": frame.numbers[:, 0]})
