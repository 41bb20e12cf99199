"""Retraining a version by its recipe."""

from collections.abc import Mapping
from typing import Any

from service.operations.learning.publishing import repeat_of
from service.operations.sources import READING_OPTIONS
from service.store import Store

# An option that the caller gives displaces these of the recipe, which would contradict it.
_DISPLACES = {
    "threshold": ("costs",),
    "costs": ("threshold",),
    "labels": ("target",),
    "classifier": ("classifiers", "time_budget", "blend"),
    "dataset": READING_OPTIONS,
    "rows": [name for name in READING_OPTIONS if name not in ("columns", "decimal", "date_order")],
}
# And these, but only if the caller's value is a new one.
_CHANGE_DISPLACES = {
    "classifier": ("params", "grid", "scale", "calibrate"),
    "target": ("positive", "class_weight"),
}


def retraining_request(store: Store, ref: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the kind of job, and the version's recipe with the given options over it. None drops one."""
    kind, recipe = repeat_of(store.models.record(ref))
    displaced = {other for name in given for other in _DISPLACES.get(name, ())}
    displaced.add("labels")  # a stored recipe may hold them, but they belong to the old table's rows
    for name, others in _CHANGE_DISPLACES.items():
        if recipe.get(name) and given.get(name, recipe[name]) != recipe[name]:
            displaced.update(others)
    options = {name: value for name, value in recipe.items() if name not in displaced} | dict(given)
    if given.get("types") is not None or given.get("features") is not None:
        wanted = options.get("features") or recipe["types"]
        inherited = {name: type for name, type in recipe["types"].items() if name in wanted}
        options["types"] = inherited | (given.get("types") or {})
    kind = "train" if "classifier" in given else kind
    return kind, {name: value for name, value in options.items() if value is not None}
