"""Tables as files: public ones, and seeded ones with categories and missing cells."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.matrices import Synthetic
from benchmarks.public import public_file
from benchmarks.run import Run

TARGET = "label"

_WORDS = np.array(["north", "south", "east", "west", "centre"])
_LEVELS = [
    ["Yes", "No"],
    ["Yes", "No", "No internet service"],
    ["Month-to-month", "One year", "Two years"],
    ["Electronic check", "Mailed check", "Bank transfer (automatic)", "Card"],
]


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    try:  # many times faster than pandas, but it quotes either all text or none
        unquoted = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, unquoted)
    except pa.ArrowInvalid:
        frame.to_csv(path, index=False)


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], Any]] = {
    "csv": _write_csv,
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "arrow": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
FORMATS = tuple(_WRITERS)


def seeded_frame(rows: int, numbers: int, categories: int = 0) -> pd.DataFrame:
    """With categories, every third column also misses a tenth of its cells."""
    data = Synthetic(rows, numbers + categories, test_rows=0)(int)
    frame = pd.DataFrame(data.X.round(4)).add_prefix("x")
    for name in frame.columns[numbers:]:
        frame[name] = _WORDS[np.digitize(frame[name], [-1, -0.3, 0.3, 1])]
    if categories:
        random = np.random.default_rng(1)
        for name in frame.columns[::3]:
            frame[name] = frame[name].mask(random.random(rows) < 0.1)
    return frame.assign(**{TARGET: data.y})


def message_frame(rows: int, pause: str = ", ") -> pd.DataFrame:
    """Distinct messages beside four numbers. A third hold a `pause`, and one in twenty an accent."""
    random = np.random.default_rng(2)
    letters = np.array(list(ascii_lowercase))
    words = pa.array(["".join(random.choice(letters, size)) for size in random.integers(2, 9, 5000)])

    def phrases() -> pa.Array:
        edges = np.append(0, random.integers(3, 16, rows).cumsum())
        drawn = words.take(random.integers(len(words), size=edges[-1]))
        return pc.binary_join(pa.ListArray.from_arrays(edges, drawn), " ")

    joints = pa.array([" ", pause, " à "]).take(random.choice(3, rows, p=[0.62, 0.33, 0.05]))
    messages = pc.binary_join_element_wise(phrases(), phrases(), joints)
    return seeded_frame(rows, numbers=4).assign(message=messages.to_pandas())


def timestamp_frame(rows: int) -> pd.DataFrame:
    """Two columns of times to the second, beside four numbers."""
    seconds = np.random.default_rng(3).integers(1_500_000_000, 1_800_000_000, (2, rows))
    opened, closed = np.sort(seconds, axis=0).astype("datetime64[s]")
    return seeded_frame(rows, numbers=4).assign(opened=opened, closed=closed)


def customer_frame(rows: int) -> pd.DataFrame:
    """An identifier, sixteen categories and three numbers."""
    random = np.random.default_rng(4)
    frame = seeded_frame(rows, numbers=3)
    frame.insert(0, "customer", "C-" + pd.Series(random.permutation(rows) + 10**7).astype(str))
    for index, levels in enumerate(4 * _LEVELS):
        frame[f"c{index}"] = pa.array(levels).take(random.integers(len(levels), size=rows)).to_pandas()
    return frame


@dataclass
class Table:
    """Made, and written in each format, when first asked for."""

    run: Run
    name: str
    make: Callable[[], pd.DataFrame]
    target: str = TARGET
    exclude: tuple[str, ...] = ()
    original: str | None = None  # a public file, which is sent as it is

    @classmethod
    def seeded(cls, run: Run, name: str, rows: int, numbers: int, categories: int = 0) -> "Table":
        return cls(run, name, lambda: seeded_frame(run.size(rows), numbers, categories))

    @classmethod
    def public(cls, run: Run, name: str, file: str, target: str, exclude: tuple[str, ...] = ()) -> "Table":
        def read() -> pd.DataFrame:
            whole = pd.read_csv(public_file(file), skipinitialspace=True)
            return whole.head(run.size(len(whole)))

        return cls(run, name, read, target, exclude, file)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.make()

    @property
    def roles(self) -> dict[str, Any]:
        return {"target": self.target} | ({"exclude": list(self.exclude)} if self.exclude else {})

    def file(self, extension: str = "csv") -> Path:
        if extension == "csv" and self.original and not self.run.quick:
            return public_file(self.original)
        path = self.run.folder / f"{self.name}.{extension}"
        if not path.exists():
            _WRITERS[extension](self.frame, path)
        return path

    def head_file(self) -> Path:
        """The first rows, on which a trained model's quality is checked."""
        path = self.run.folder / f"{self.name}-head.csv"
        self.frame.head(500).to_csv(path, index=False)
        return path

    def rows(self, count: int, form: str = "arrays") -> list[Any]:
        """Features as JSON values, in "arrays" or "objects"."""
        features = self.frame.drop(columns=[self.target, *self.exclude]).head(count)
        return orjson.loads(features.to_json(orient="values" if form == "arrays" else "records"))
