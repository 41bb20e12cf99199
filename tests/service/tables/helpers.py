"""Tables from literals, and frames back to plain values."""

import io
import math
import tempfile
from pathlib import Path

import openpyxl
import pytest

from service.errors import ApiError
from service.tables import (
    Limits,
    Reading,
    Roles,
    build_problem,
    frame_of,
    read_file,
    score_file,
    table_of_rows,
)

LIMITS = Limits()


def through_file(content, use):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return use(path)


def read(content, schema=None, limits=LIMITS, **reading):
    return through_file(content, lambda path: read_file(path, Reading(**reading), limits, schema))


def learn(source, limits=LIMITS, reading=None, **roles):
    """From a file's content or a list of rows; the target is `y` unless the roles say otherwise."""
    table = (
        table_of_rows(source, None, limits)
        if isinstance(source, list)
        else read(source, None, limits, **reading or {})
    )
    if "labels" not in roles:
        roles.setdefault("target", "y")
    return build_problem(table, Roles(**roles), limits)


def column_file(cells, delimiter=","):
    """A column `x` of these cells, beside a target."""
    rows = (f'"{cell}"{delimiter}{"ab"[index % 2]}\n' for index, cell in enumerate(cells))
    return f"x{delimiter}y\n" + "".join(rows)


def learn_column(cells, delimiter=",", **options):
    """The type and values that training gives to these cells."""
    frame = learn(column_file(cells, delimiter), **options).problem.frame
    return frame.features[0].type, values(frame)["x"]


def ask(content, schema, **reading):
    return values(frame_of(read(content, schema, **reading), schema))


def score(content, schema, **reading):
    """Each batch's values."""
    return through_file(
        content,
        lambda path: [values(frame) for _, frame in score_file(path, Reading(**reading), LIMITS, schema)],
    )


def values(frame):
    numbers, coded = iter(frame.numbers.T.tolist()), zip(frame.codes.T.tolist(), frame.levels, strict=True)
    columns = {}
    for feature in frame.features:
        if feature.is_coded:
            codes, levels = next(coded)
            columns[feature.name] = [levels[code] if code >= 0 else None for code in codes]
        else:
            columns[feature.name] = [None if math.isnan(value) else value for value in next(numbers)]
    return columns


def labels(problem):
    return [problem.classes[index] for index in problem.target]


def cells(table):
    return {column.name: column.cells.to_pylist() for column in table.columns}


def refusal(function, *arguments, **options):
    with pytest.raises(ApiError) as caught:
        function(*arguments, **options)
    return caught.value


def place(error):
    return {key: value for key, value in error.errors[0].items() if key != "message"}


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
