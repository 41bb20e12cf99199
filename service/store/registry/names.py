"""Names of models and aliases, and the three ways to refer to a version."""

import re
from typing import NamedTuple

from service.errors import ApiError

NAME = r"[a-z0-9][a-z0-9_-]{0,62}"
REF = rf"{NAME}(:[1-9][0-9]{{0,8}}|@{NAME})?"
DEFAULT_ALIAS = "production"  # names the version in use, wherever the caller names no other alias


class Ref(NamedTuple):
    name: str
    version: int | None
    alias: str | None


def parse_ref(text: str) -> Ref:
    if not re.fullmatch(REF, text):
        raise ApiError(404, f"{text[:140]!r} names no model. Write NAME, NAME:VERSION or NAME@ALIAS.")
    name, _, alias = text.partition("@")
    name, _, version = name.partition(":")
    return Ref(name, int(version) if version else None, alias or None)


def no_such_model(name: str) -> ApiError:
    return ApiError.at(404, f"There is no model named {name[:140]!r}.", advice="See /v1/models.")


def is_name(text: str) -> bool:
    return re.fullmatch(NAME, text) is not None


def check_name(text: str, field: str) -> None:
    if not is_name(text):
        raise ApiError.at(
            422,
            f"The {field} must be 1 to 63 lower-case letters, digits, '-' or '_', "
            "and start with a letter or digit.",
            field=field,
        )
