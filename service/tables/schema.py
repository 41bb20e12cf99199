"""What a model remembers of its training table, so that later tables are read in the same way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from models.data.frame import Feature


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

    @property
    def holds_shares(self) -> bool:
        """Whether it held percentages up to 100%, beside which a bare 15 could be 15% or 1500%."""
        return self.unit == "%" and not self.beyond_one

    @property
    def holds_points(self) -> bool:
        """Whether it held bare numbers beyond 1, beside which 12% can only be meant as 12."""
        return not self.unit and self.beyond_one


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

    def resolved_options(self) -> dict[str, Any]:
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
    def readers(self) -> list[tuple[str, Style, dict[str, str]]]:
        """Each feature's type and style, and room to remember the levels of cells already seen."""
        return [(feature.type, self.style(feature.name), {}) for feature in self.features]

    @cached_property
    def share_positions(self) -> list[int]:
        """Where the columns of shares stand among a frame's numbers."""
        styles = [self.style(feature.name) for feature in self.features if not feature.is_coded]
        return [position for position, style in enumerate(styles) if style.holds_shares]

    def to_state(self) -> dict[str, Any]:
        return {
            "features": [list(feature) for feature in self.features],
            "target": self.target,
            "styles": {
                name: {**style._asdict(), "booleans": list(style.booleans)}
                for name, style in self.styles.items()
            },
            "missing": sorted(self.missing),
            "columns": list(self.columns),
            "delimiter": self.delimiter,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "TableSchema":
        styles = {
            name: Style(**{**style, "booleans": tuple(style["booleans"])})
            for name, style in state["styles"].items()
        }
        features = tuple(Feature(*feature) for feature in state["features"])
        missing, columns = frozenset(state["missing"]), tuple(state["columns"])
        return cls(features, state["target"], styles, missing, columns, state["delimiter"])
