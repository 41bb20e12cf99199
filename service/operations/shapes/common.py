"""The parts that many requests share: names, pages, spans of time, and tables."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from models.data.frame import Label
from service.operations.shapes import Default, Length, Pattern, Range
from service.operations.shapes.fields import Labels, Rows, Tags, Time
from service.store.registry.names import NAME

NAME_RULE = "Must be 1 to 63 lower-case letters, digits, '_' or '-', and start with a letter or digit."
REF_HELP = "A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version)."
DATASET_ID = "[0-9a-f]{32}"

Name = Annotated[str, Pattern(NAME, NAME_RULE)]
Cursor = Annotated[str, Pattern(r"[A-Za-z0-9_.:|+-]{1,200}", "Must be a page's `next`."), "A page's `next`."]
# PostgreSQL cannot store a NUL.
Remark = Annotated[str, Length(max=2000), Pattern(r"[^\x00]*", "Must not hold a NUL character.")]
Microseconds = Annotated[int, Time]
Positive = Annotated[float, Range(min=0, min_inclusive=False)]
Threshold = Annotated[
    float, Range(0, 1), "Two classes: predict the positive one at or above this probability."
]


class PageQuery(TypedDict):
    limit: Annotated[int, Range(1, 1000), Default(100), "The most items in a page."]
    after: NotRequired[Cursor]


class TimeSpan(TypedDict, total=False):
    since: Annotated[
        Microseconds, "Only predictions from this time on, such as `2026-03-01`. UTC by default."
    ]
    until: Annotated[Microseconds, "Only predictions before this time."]


class Notes(TypedDict, total=False):
    """What people say about a version."""

    description: Annotated[Remark | None, "What the version is, or why it was made."]
    tags: Annotated[dict[str, str], Tags, "Names and texts, to your own ends."]


class Costs(TypedDict):
    false_positive: Positive
    false_negative: Positive


class NewTable(TypedDict, total=False):
    rows: Annotated[
        list[Any], Rows, "The table: an object for each row, or a list of cells. null is missing."
    ]
    columns: Annotated[list[str], "Names for the cells of rows sent as lists, or for a file with no header."]
    header: Annotated[bool, "Whether a file's first row names its columns."]
    delimiter: Annotated[str, Length(min=1), "A file's separator."]
    decimal: Annotated[Literal[".", ","], "A file's decimal mark."]
    quote: Annotated[
        Literal['"', "'", "none"], "What encloses a file's quoted cells; `none` if nothing does."
    ]
    encoding: Annotated[str, "A file's text encoding, such as `cp1250`. Detected if absent."]
    sheet: Annotated[str, "The sheet to read from a workbook."]
    date_order: Annotated[Literal["dmy", "mdy"], "How to read a date such as 03/04/2026."]


class AnyTable(NewTable, total=False):
    dataset: Annotated[str, Pattern(DATASET_ID, "Must be a stored table's id."), "A stored table's `id`."]


class LabelledTable(AnyTable, total=False):
    target: Annotated[str, "The column to predict."]
    labels: Annotated[list[Label | None], Labels, "In place of `target`: its values, one for each row."]
