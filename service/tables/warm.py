"""Reads two tiny files, so that no request waits for what the libraries load at first use."""

import io

from service.tables.csv_writer import CsvWriter
from service.tables.formats.reader import read_file, score_file
from service.tables.options import Limits, Reading, Roles
from service.tables.training.problems import build_problem

_CSV = b'size,day,colour,label\n1.5,2020-01-01,red,a\nNA,2020-01-02,"dark\nblue",b\n'
_JSON_LINES = b'{"size": 1.5, "colour": "red", "label": 0}\n{"size": null, "colour": "blue", "label": 1}\n'


def warm_up() -> None:
    for file in (_CSV, _JSON_LINES):
        schema = build_problem(read_file(file, Reading(), Limits()), Roles(target="label"), Limits()).schema
        for batch, frame in score_file(file, Reading(), Limits(), schema):
            CsvWriter(io.BytesIO()).write({**batch.kept(["colour"]), "size": frame.numbers[:, 0]})
