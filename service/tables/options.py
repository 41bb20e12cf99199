"""What a caller may say about a table: how to read it, how large it may be, and what its columns are for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TypedDict, cast

from models.data.frame import ColumnType, Label
from service import turns
from service.errors import ApiError
from service.settings import MB, Settings


class ReadingOptions(TypedDict, total=False):
    """The fields of a `Reading` that are set, as a dataset stores them."""

    header: bool
    delimiter: str
    quote: str
    decimal: str
    encoding: str
    sheet: str | int
    date_order: str
    columns: Sequence[str]
    title_rows: int
    units_row: bool
    possible_encodings: Sequence[str]


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is None is worked out from its content."""

    header: bool | None = None
    delimiter: str | None = None
    quote: str | None = None  # '"', "'" or "none"
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    sheet: str | int | None = None
    date_order: str | None = None  # "dmy" or "mdy"
    columns: Sequence[str] | None = None
    # No request sets these. A dataset stores them, so that it reads the same under any later release.
    title_rows: int | None = None
    units_row: bool | None = None
    possible_encodings: Sequence[str] | None = None

    def given(self) -> ReadingOptions:
        """Return the options that are set, by name."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return cast(ReadingOptions, given)


@dataclass(frozen=True)
class Roles:
    """What the columns of a training table are for."""

    target: str | None = None
    labels: Sequence[Label | None] | None = None
    features: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    types: Mapping[str, ColumnType] | None = None
    missing: Sequence[str] | None = None
    task: str = "classification"
    weight: str | None = None
    groups: str | None = None
    time: str | None = None


@dataclass(frozen=True)
class Limits:
    max_bytes: int = Settings.max_body_mb * MB
    max_rows: int = Settings.max_rows
    max_columns: int = Settings.max_columns
    max_cells: int = Settings.max_encoded_cells
    max_classes: int = Settings.max_classes

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        return cls(
            settings.max_body_bytes,
            settings.max_rows,
            settings.max_columns,
            settings.max_encoded_cells,
            settings.max_classes,
        )

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.max_rows:
            raise _too_large(f"has more than {self.max_rows:,} rows", "MAX_ROWS")
        if columns > self.max_columns:
            raise _too_large(f"has more than {self.max_columns:,} columns", "MAX_COLUMNS")
        if rows * columns > self.max_cells:
            raise _too_large(f"has more than {self.max_cells:,} cells", "MAX_ENCODED_CELLS")

    def check_numbers(self, cells: int) -> None:
        """Refuse too many cells, where each number in a list has been counted as one."""
        if cells > self.max_cells:
            fact = f"has more than {self.max_cells:,} cells, counting each number of a vector"
            raise _too_large(fact, "MAX_ENCODED_CELLS")

    def check_unpacked(self, size: int) -> None:
        """Refuse a table that would unpack to too many bytes. For a large one, wait for the call's turn."""
        if size > self.max_bytes:
            raise _too_large(f"unpacks to more than {self.max_bytes / MB:g} MB", "MAX_BODY_MB")
        turns.expect_bytes(size)


def _too_large(fact: str, setting: str) -> ApiError:
    return ApiError.at(413, f"The table {fact}. Send less of it, or raise CLASSIFYD_{setting}.")
