"""What a dataset's record says of a table. `tables` works it out, and `store` keeps it."""

from typing import Annotated, Literal, NotRequired, TypedDict

from models.data.frame import ColumnType
from models.errors import WarningJson

Format = Literal["csv", "xlsx", "json", "jsonl", "parquet", "arrow"]


class HeadingLayout(TypedDict):
    """What stands above the data. All but `header` belong to delimited text and sheets."""

    header: bool  # false: the columns are named by their positions
    title_rows: NotRequired[int]
    units_row: NotRequired[bool]
    row_names: NotRequired[bool]


class Layout(HeadingLayout):
    """How the file was read."""

    format: Format
    delimiter: NotRequired[str | None]  # None for a text of one column
    encoding: NotRequired[str | None]
    blank_rows: NotRequired[int]
    sheet: NotRequired[str]
    other_sheets: NotRequired[list[str]]


class LevelCount(TypedDict):
    level: str
    count: int


class CellSummary(TypedDict):
    """Numbers and dates have a range, the dates in ISO 8601. Categories and texts have top levels."""

    missing: int
    distinct: int
    min: float | str | None
    max: float | str | None
    top_levels: list[LevelCount]
    length: NotRequired[Annotated[int, "Of a vector."]]


class ColumnProfile(CellSummary):
    """A column's type and a summary of its cells. Training leaves out an `identifier`."""

    name: str
    type: ColumnType
    identifier: bool


class TableProfile(TypedDict):
    rows: int
    columns: list[ColumnProfile]
    layout: Layout
    warnings: list[WarningJson]
