"""A first call that no request should have to wait for."""

import io
import tempfile
from pathlib import Path

from service.tables.files import read_file, score_file
from service.tables.options import Limits, Reading, Roles
from service.tables.problems import build_problem
from service.tables.writer import CsvWriter


def warm_up() -> None:
    """pyarrow loads modules and builds its tables of functions at their first use."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(b"size,day,colour,label\n1.5,2020-01-01,red,a\nNA,2020-01-02,blue,b\n")
        table = read_file(path, Reading(), Limits())
        schema = build_problem(table, Roles(target="label"), Limits()).schema
        for batch, frame in score_file(path, Reading(), Limits(), schema):
            CsvWriter(io.BytesIO()).write({**batch.kept(["colour"]), "size": frame.numbers[:, 0]})
