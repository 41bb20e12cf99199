"""What a learning form proposes before it is sent, and what it asks about before it trains."""

import re
from pathlib import PurePath
from typing import NamedTuple

from service.api.context import caller
from service.console.calls import call, newest_version
from service.console.display.formats import brief
from service.console.forms import Form
from service.errors import ApiError
from service.operations.jobs import digest_of
from service.operations.learning.inputs import MOST_NUMBERED_CLASSES
from service.operations.overviews import next_version_number
from service.store.registry.datasets import Dataset
from service.store.registry.names import is_name
from service.table_profile import ColumnProfile

_TARGET_NAMES = ("target", "label", "class", "outcome", "churn", "survived", "species", "diagnosis")
_LONGEST_NAME = 63
_LONGEST_STEM = 56


class NextVersion(NamedTuple):
    """The version that a form would make."""

    number: int | None  # None while the name is not a valid one
    earlier_target: str | None  # what the name's newest version predicts
    changes_target: bool


def likely_target(dataset: Dataset) -> int | None:
    """Return the position of a column named as targets usually are. Any wilder guess would go unnoticed."""
    positions = {column["name"].casefold(): position for position, column in enumerate(dataset["columns"])}
    return next((positions[name] for name in _TARGET_NAMES if name in positions), None)


def chosen_target(form: Form, dataset: Dataset) -> ColumnProfile | None:
    """Return the profile of the column that the form is to predict, if one is chosen."""
    position = form.fields.get("target", -1, type=int)
    return dataset["columns"][position] if 0 <= position < len(dataset["columns"]) else None


def suggested_name(dataset: Dataset, target: str | None) -> str:
    """Name a model after its table's file, unless a model of another table or target has that name."""
    stem = _slug(PurePath(dataset["name"] or "").name.partition(".")[0])
    name = _own(stem or "model")
    newest = newest_version(name)
    if not stem or (newest and newest["data_sha256"] != dataset["sha256"]):
        suffix = dataset["id"][:6]
    elif newest and target and target != newest["target"]:
        suffix = _slug(target) or digest_of(target)[:6]  # a target in another script has no slug
    else:
        return name
    return f"{name}-{suffix}"[:_LONGEST_NAME]


def _own(name: str) -> str:
    """Give a name the prefix of the key's team, and leave room for a suffix."""
    prefix = caller().prefix
    return (prefix + name.removeprefix(prefix))[: max(_LONGEST_STEM, len(prefix))]


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


def next_version(form: Form, dataset: Dataset) -> NextVersion:
    name = form.fields["name"].strip()
    if not (is_name(name) and name.startswith(caller().prefix)):
        return NextVersion(None, None, False)
    newest = newest_version(name)
    earlier = newest["target"] if newest else None
    target = chosen_target(form, dataset)
    changes_target = bool(earlier and target and earlier != target["name"])
    return NextVersion(call(next_version_number, name), earlier, changes_target)


def task_doubt(form: Form, dataset: Dataset) -> str | None:
    """Return the question to ask if no task is chosen, and the target may well hold amounts."""
    target = chosen_target(form, dataset)
    if target is None or "task" in form.fields or '"task"' in form.fields.get("more", ""):
        return None
    if target["type"] != "number" or target["distinct"] <= MOST_NUMBERED_CLASSES:
        return None
    return (
        f"“{brief(target['name'])}” holds {target['distinct']:,} different numbers. If they are amounts or "
        "counts, choose “A quantity”. If they are codes, choose “Classes”."
    )


def refuse_doubts(form: Form, dataset: Dataset, stores_version: bool) -> None:
    """Send the form back with a question, where going on could well be a mistake."""
    if doubt := task_doubt(form, dataset):
        raise ApiError.at(422, doubt, field="task")
    coming = next_version(form, dataset)
    if stores_version and coming.changes_target and "new_target" not in form.fields:
        message = "This name predicts another column. Choose another name, or tick the box."
        raise ApiError.at(409, message, field="name")
