"""CSV output that a spreadsheet opens without running any of it."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.tables.column import Column, Origin, column_of_values

_FORMULA = r"^(?:[\t\r]|[\s\x{a0}]*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"
_HARMLESS = r"^ *(?:-|[-+][$€£¥]?[.,]?[0-9][0-9.,' \x{a0}\x{202f}]*(?:[eE][-+]?[0-9]+)?[%$€£¥]?) *$"
# Semicolons and tabs too: a spreadsheet that splits on them must not find a formula after one.
_NEEDS_QUOTES = r'[",;\t\r\n]'


class CsvWriter:
    """Writes batches of columns as UTF-8, with the first batch's names as the header."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._started = False

    def write(self, columns: Mapping[str, np.ndarray | Sequence[Any] | Column]) -> None:
        if not self._started:
            self._started = True
            self._file.write(
                ",".join(_escaped(pa.array(list(columns), pa.string())).to_pylist()).encode() + b"\n"
            )
        fields = [_fields(values) for values in columns.values()]
        if len(fields) == 1:  # a blank line would not count as a row
            fields = [pc.if_else(pc.equal(fields[0], ""), '""', fields[0])]
        fields[-1] = pc.binary_join_element_wise(fields[-1], "\n", "")
        for lines in pc.binary_join_element_wise(*fields, ",").chunks:
            if len(lines):
                _, offsets, text = lines.buffers()
                ends = np.frombuffer(offsets, np.int32, len(lines) + 1, 4 * lines.offset)
                self._file.write(text[int(ends[0]) : int(ends[-1])])


def _fields(values: np.ndarray | Sequence[Any] | Column) -> pa.ChunkedArray:
    column = values if isinstance(values, Column) else column_of_values("", values, Origin())
    texts = column.flat_cells().cast(pa.string()).fill_null("")
    return _escaped(texts) if column.is_text else texts


def _escaped(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    formula = pc.match_substring_regex(texts, _FORMULA)
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(texts, _HARMLESS))
        texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    needs_quotes = pc.match_substring_regex(texts, _NEEDS_QUOTES)
    if pc.any(needs_quotes).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        texts = pc.if_else(needs_quotes, quoted, texts)
    return texts
