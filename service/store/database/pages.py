"""Lists that come a page at a time. A cursor is the sort key of the last item seen."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, TypedDict, TypeVar

from sqlalchemy import ColumnElement, Row, func

from service.errors import ApiError

Item = TypeVar("Item")


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next: Annotated[str | None, "Send as `after` for the next page."]


def whole_page(items: Sequence[Item]) -> Page[Item]:
    return {"items": list(items), "next": None}


def every_item(page_after: Callable[[str | None], Page[Item]]) -> Iterator[Item]:
    """Yield the items of all pages, given a function that returns the page after a cursor."""
    found = page_after(None)
    yield from found["items"]
    while found["next"]:
        found = page_after(found["next"])
        yield from found["items"]


def page(rows: Sequence[Row[Any, Any]], limit: int, item: Callable[[Row[Any, Any]], Item]) -> Page[Item]:
    """Make a page of rows that have a column `cursor`. Ask for `limit + 1`, to show whether more follow."""
    following = str(rows[limit - 1].cursor) if len(rows) > limit else None
    return {"items": [item(row) for row in rows[:limit]], "next": following}


def check_cursor(after: str, pattern: str) -> str:
    if not re.fullmatch(pattern, after):
        raise ApiError.at(422, "`after` must be the `next` of an earlier page.", field="after")
    return after


def number_cursor(after: str) -> int:
    return int(check_cursor(after, "[0-9]{1,9}"))


def starts_with(column: ColumnElement[str], prefix: str) -> ColumnElement[bool]:
    """Test for a prefix without LIKE, which ignores letter case on SQLite."""
    return func.substr(column, 1, len(prefix)) == prefix


def scalars_of(record: Mapping[str, object]) -> dict[str, object]:
    """Return the part of a record whose size does not grow with the table."""
    return {key: value for key, value in record.items() if not isinstance(value, dict | list | tuple)}
