"""A table as it was sent, in any format: named columns whose types are still open."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from models.errors import AnswerWarning, as_json, suggest
from service.errors import ApiError
from service.table_profile import Layout, TableProfile
from service.tables.cells.spelling import clean, fold, listed, quoted
from service.tables.column import Column
from service.tables.options import Reading
from service.tables.profile import profile_columns

_LAYOUT_WARNINGS = {
    "title_rows": "{} row(s) above the table were taken for titles and skipped.",
    "units_row": "The row under the header was taken for units and skipped.",
    "row_names": "The header is one name short, so the first column was taken for row names: `unnamed_0`.",
    "blank_rows": "{:,} row(s) with nothing but delimiters were skipped.",
}


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    layout: Layout
    reading: Reading = field(default_factory=Reading)  # the caller's options, and what was worked out
    labels: list[Any] | None = None  # those of a JSON request body
    decoding_warnings: tuple[AnswerWarning, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def delimiter(self) -> str | None:
        return self.layout.get("delimiter")

    @property
    def is_json(self) -> bool:
        return self.layout["format"] in ("json", "jsonl")

    @property
    def warnings(self) -> list[AnswerWarning]:
        """What was guessed or passed over in reading."""
        warnings = list(self.decoding_warnings)
        for code, message in _LAYOUT_WARNINGS.items():
            if count := self.layout.get(code):
                warnings.append(AnswerWarning(code, message.format(count)))
        if others := self.layout.get("other_sheets"):
            message = f"The sheet {quoted(self.layout['sheet'])} was read; set `sheet` for {listed(others)}."
            warnings.append(AnswerWarning("other_sheets", message))
        return warnings

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            groups.setdefault(fold(column.name), []).append(column)
        return groups

    def matches(self, name: str) -> list[Column]:
        """Return the column of that name, or else those that differ from it in letter case or padding."""
        alike = self._by_folded_name.get(fold(name), [])
        return [column for column in alike if column.name == name] or alike

    def column(self, name: str, option: str) -> Column:
        """Return the column that an option names, or refuse the option."""
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        hint = suggest(name, self.names) or f" Its columns are {listed(self.names)}."
        if found:
            hint = f" {listed(column.name for column in found)} fit it equally; give one exactly."
        message = f"`{option}` names {quoted(name)}, which is not a column of the table.{hint}"
        raise ApiError.at(422, message, field=option, column=name)

    def select(self, names: Iterable[str], option: str) -> list[Column]:
        """Return the columns that an option lists. A name that fits none may be several, joined by commas."""
        parts = (part for name in names for part in ([name] if self.matches(name) else name.split(",")))
        return list(dict.fromkeys(self.column(part, option) for part in parts))

    def renamed(self, names: Sequence[str]) -> "Table":
        columns = [column.called(name) for column, name in zip(self.columns, names, strict=True)]
        return replace(self, columns=columns, layout={**self.layout, "header": True})

    def slice(self, start: int, stop: int) -> "Table":
        return replace(self, columns=[column.slice(start, stop) for column in self.columns])

    def kept(self, names: Iterable[str]) -> dict[str, Column]:
        """Return the columns that the option `keep` carries into an answer."""
        return {column.name: column.checked() for column in self.select(names, "keep")}

    def profile(self) -> TableProfile:
        columns, warnings = profile_columns(self.columns, self.reading, self.delimiter)
        return {
            "rows": len(self),
            "columns": columns,
            "layout": self.layout,
            "warnings": as_json(self.warnings + warnings),
        }


def positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def distinct_names(names: Sequence[str], line: int | None = None) -> list[str]:
    """Clean the names, name blank ones by their position, and refuse one that occurs twice."""
    cleaned = [clean(name) or f"unnamed_{index}" for index, name in enumerate(names)]
    if len(set(cleaned)) < len(cleaned):
        name = Counter(cleaned).most_common(1)[0][0]
        message = (
            f"The column name {quoted(name)} is a duplicate. Rename one of them, give every name in "
            "`columns`, or set `header` to false if the first row holds data."
        )
        raise ApiError.at(422, message, column=name, line=line)
    return cleaned


def given_names(names: Sequence[str], width: int) -> list[str]:
    if len(names) != width:
        message = f"`columns` has {len(names)} names, but the table has {width} columns."
        raise ApiError.at(422, message, field="columns")
    return distinct_names(names)


def no_rows() -> ApiError:
    return ApiError.at(422, "The table has no rows.", field="rows")
