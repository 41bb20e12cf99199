"""A parameter is declared once; validation, OpenAPI, the console, the docs and `grid: "auto"` read that."""

import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from models.errors import InvalidInput, suggest

Params = Mapping[str, Any]


@dataclass(frozen=True)
class Param:
    name: str
    type: Literal["integer", "number", "boolean", "choice", "shares"]  # shares: a number for each class
    default: Any  # None: unset, or worked out from the data as `help` says
    help: str
    minimum: float | None = None
    above: float | None = None  # an exclusive minimum
    maximum: float | None = None
    choices: tuple[str, ...] = ()  # all values of a choice; for a number, words allowed in its place
    search: tuple[Any, ...] = ()  # the values that `grid: "auto"` tries
    requires: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # applies only under these values
    replaces: str | None = None  # another way to state that parameter; giving both is an error

    def allowed(self) -> str:
        """Return the allowed values, in words."""
        words = ", ".join(repr(choice) for choice in self.choices)
        if self.type == "choice":
            return f"one of {words}"
        if self.type == "boolean":
            return "true or false"
        if self.type == "shares":
            return f"a number above 0 for each class, as a list or a map by label, or {words}"
        limits = (("at least", self.minimum), ("above", self.above), ("at most", self.maximum))
        bounds = " and ".join(f"{word} {limit_text(limit)}" for word, limit in limits if limit is not None)
        kind = "an integer" if self.type == "integer" else "a number"
        return kind + (f", {bounds}" if bounds else "") + (f", or {words}" if words else "")

    def check(self, value: Any) -> Any:
        """Return `value` in this parameter's own type. Null stands for the default where that is unset."""
        if not self._accepts(value):
            raise InvalidInput(
                f"{self.name} must be {self.allowed()}; got {value!r:.80}.", field=f"params.{self.name}"
            )
        if value is None or isinstance(value, str | bool | list | dict):
            return value
        return int(value) if self.type == "integer" else float(value)

    def _accepts(self, value: Any) -> bool:
        if value is None:
            return self.default is None
        if isinstance(value, str):
            return value in self.choices
        if isinstance(value, bool):
            return self.type == "boolean"
        if isinstance(value, list | dict):
            shares = list(value.values()) if isinstance(value, dict) else value
            return self.type == "shares" and bool(shares) and all(_is_number(s) and s > 0 for s in shares)
        if self.type not in ("integer", "number") or not _is_number(value):
            return False
        return (
            (self.type == "number" or value == int(value))
            and (self.minimum is None or value >= self.minimum)
            and (self.above is None or value > self.above)
            and (self.maximum is None or value <= self.maximum)
        )


def limit_text(limit: float) -> str:
    """Write a limit for a person: 10^15 in place of 1e+15."""
    return re.sub(r"^1e\+?(-?)0*", r"10^\1", f"{limit:.10g}")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= sys.float_info.max


def unknown_parameter(name: str, known: Collection[str]) -> InvalidInput:
    return InvalidInput(
        f"Unknown parameter {name!r:.80}.{suggest(name, known)} Known: {', '.join(known)}.",
        field=f"params.{name}",
    )


def resolve(declared: Sequence[Param], given: Params) -> dict[str, Any]:
    """Return each parameter's value: checked if given, else its default, or None if it does not apply."""
    by_name = {param.name: param for param in declared}
    for name in given:
        if name not in by_name:
            raise unknown_parameter(name, by_name)
    stated = {name: by_name[name].check(value) for name, value in given.items()}
    stated = {name: value for name, value in stated.items() if value is not None}
    values = {param.name: stated.get(param.name, param.default) for param in declared}
    resolved = dict(values)
    for param in declared:
        for other, allowed in param.requires.items():
            if values[other] in allowed:
                continue
            if param.name in stated:
                raise InvalidInput(
                    f"{param.name} does not apply when {other} is {values[other]!r}; "
                    f"it needs {other} {' or '.join(map(repr, allowed))}.",
                    field=f"params.{param.name}",
                )
            resolved[param.name] = None
        if param.replaces and param.name in stated:
            if param.replaces in stated:
                raise InvalidInput(
                    f"Give {param.replaces} or {param.name}, not both: each sets the other.",
                    field=f"params.{param.name}",
                )
            resolved[param.replaces] = None
    return resolved


SEED = Param("seed", "integer", 0, "Seeds every random choice.", minimum=0, maximum=2**31 - 1)
