"""The public tables, which live beside the checkout."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.matrices import Shrink, Split, standardised
from benchmarks.run import Absent
from tests.data import DATA


def public_file(name: str) -> Path:
    if not (DATA / name).exists():
        raise Absent(f"the public table {name} is absent")
    return DATA / name


class Public(NamedTuple):
    """A table of numbers, or of one text column. Its last `test_rows` rows are held out."""

    file: str
    target: str
    test_rows: int = 0
    standardise: bool = False

    def __call__(self, shrink: Shrink) -> Split:
        table = pd.read_csv(public_file(self.file))
        rows = shrink(len(table) - self.test_rows)
        table = table.head(rows + shrink(self.test_rows))
        y = np.unique(table.pop(self.target), return_inverse=True)[1].astype(np.int32)
        if table.select_dtypes("number").empty:
            return Split.of(np.array(table.iloc[:, 0].tolist()), y, rows)
        X = np.ascontiguousarray(table, np.float64)
        return Split.of(standardised(X) if self.standardise else X, y, rows)


LETTER = Public("tables/letter.csv", "lettr", test_rows=4000, standardise=True)
DIGITS = Public("published/optdigits_test.csv", "digit")
MESSAGES = Public("tables/sms_spam.csv", "type", test_rows=1000)
