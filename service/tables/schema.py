"""What a model remembers of its training table, so that later tables are read in the same way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from models.frame import Feature


class Style(NamedTuple):
    """How one column was written."""

    convention: str | None = None  # its decimal mark or date order
    unit: str = ""
    percent_points: bool = False  # bare numbers beyond 1, so that a later "12%" means 12, not 0.12
    booleans: tuple[str, ...] = ()  # its spellings of false and true


@dataclass(frozen=True)
class TableSchema:
    features: tuple[Feature, ...]
    target: str | None = None
    styles: dict[str, Style] = field(default_factory=dict)
    missing: frozenset[str] = frozenset()
    columns: tuple[str, ...] = ()  # all of the training table's, for a later file without a header
    delimiter: str | None = None

    def style(self, name: str) -> Style:
        return self.styles.get(name) or Style()

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def all_numbers(self) -> bool:
        return all(feature.type == "number" for feature in self.features)

    @cached_property
    def styled_features(self) -> list[tuple[str, Style]]:
        return [(feature.type, self.style(feature.name)) for feature in self.features]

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
