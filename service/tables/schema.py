"""What a model remembers of its training table, so that later tables are read in the same way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypedDict, cast

from models.data.frame import ColumnType, Feature


class Style(NamedTuple):
    """How one column was written in the training table. Each default leaves a cell as it stands."""

    convention: str | None = None  # its decimal mark or date order
    unit: str = ""
    beyond_one: bool = False  # some number was above 1 or below -1, so it holds more than shares
    booleans: tuple[str, ...] = ()  # its spellings of false and true
    takes_marks: bool = False  # a category in which NA and its like are missing, as among numbers
    offset: int | None = 0  # seconds east of UTC for times that give none; None if no time gave one
    is_time: bool = False  # it holds times of day, not dates
    latest: float | None = None  # a date with a two-digit year that is later lies a century earlier
    may_say_total: bool = True  # false if training showed that it has no level such as "Total"
    length: int | None = None  # of its vectors

    @property
    def holds_shares(self) -> bool:
        """Whether it held percentages up to 100%, beside which a bare 15 could be 15% or 1500%."""
        return self.unit == "%" and not self.beyond_one

    @property
    def holds_points(self) -> bool:
        """Whether it held bare numbers beyond 1, beside which 12% can only be meant as 12."""
        return not self.unit and self.beyond_one


class ColumnOptions(TypedDict):
    """The options of training that settle which columns are used, and how."""

    features: list[str]
    types: dict[str, ColumnType]
    missing: list[str]


class StoredStyle(TypedDict, total=False):
    """A `Style` in plain form. Earlier releases stored fewer of its fields."""

    convention: str | None
    unit: str
    beyond_one: bool
    booleans: tuple[str, ...]
    takes_marks: bool
    offset: int | None
    is_time: bool
    latest: float | None
    length: int | None
    may_say_total: bool


class StoredSchema(TypedDict):
    """A `TableSchema` in the plain form that an artifact holds."""

    features: list[tuple[str, ColumnType]]
    target: str | None
    styles: dict[str, StoredStyle]
    missing: list[str]
    columns: list[str]
    delimiter: str | None


@dataclass(frozen=True)
class TableSchema:
    """A model's features and target, and how their cells were written."""

    features: tuple[Feature, ...]
    target: str | None = None
    styles: dict[str, Style] = field(default_factory=dict)
    missing: frozenset[str] = frozenset()
    columns: tuple[str, ...] = ()  # all of the training table's, for a later file without a header
    delimiter: str | None = None
    # The `missing` option that drops the same labels again. Only training needs it, so it is not stored.
    missing_option: tuple[str, ...] = field(default=(), compare=False)

    def resolved_options(self) -> ColumnOptions:
        """Return the options of training with which the same table gives the same problem."""
        return {"features": self.names, "types": dict(self.features), "missing": list(self.missing_option)}

    def style(self, name: str) -> Style:
        return self.styles.get(name) or Style()

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def all_numbers(self) -> bool:
        return all(feature.type == "number" for feature in self.features)

    @cached_property
    def vector_lengths(self) -> dict[str, int]:
        return {name: style.length for name, style in self.styles.items() if style.length}

    @cached_property
    def lone_vector(self) -> str | None:
        """The name of the only feature, if that is a vector. A matrix of numbers can then be its cells."""
        return self.names[0] if len(self.names) == 1 and self.vector_lengths else None

    @cached_property
    def cells_per_row(self) -> int:
        """The features' cells as limits count them, which is each of a vector's numbers."""
        return sum(self.vector_lengths.get(name, 1) for name in self.names)

    @cached_property
    def readers(self) -> list[tuple[str, Style, dict[str, str]]]:
        """Each feature's type and style, and room to remember the levels of cells already seen."""
        return [(feature.type, self.style(feature.name), {}) for feature in self.features]

    @cached_property
    def share_positions(self) -> list[int]:
        """Where the columns of shares stand among a frame's numbers."""
        styles = [self.style(feature.name) for feature in self.features if not feature.is_coded]
        return [position for position, style in enumerate(styles) if style.holds_shares]

    def to_state(self) -> StoredSchema:
        return {
            "features": [(feature.name, feature.type) for feature in self.features],
            "target": self.target,
            "styles": {name: cast(StoredStyle, style._asdict()) for name, style in self.styles.items()},
            "missing": sorted(self.missing),
            "columns": list(self.columns),
            "delimiter": self.delimiter,
        }

    @classmethod
    def from_state(cls, state: StoredSchema) -> "TableSchema":
        styles = {
            name: Style(**style)._replace(booleans=tuple(style["booleans"]))
            for name, style in state["styles"].items()
        }
        features = tuple(Feature(*feature) for feature in state["features"])
        missing = frozenset(state["missing"])
        columns = tuple(state["columns"])
        return cls(features, state["target"], styles, missing, columns, state["delimiter"])
