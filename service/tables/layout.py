"""How a file turned out to be laid out, as a dataset's record shows it."""

from typing import Literal, NotRequired, TypedDict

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
