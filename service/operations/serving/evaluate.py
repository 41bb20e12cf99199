"""A stored version's metrics on labelled rows."""

from collections.abc import Mapping
from typing import Any

from models import selection
from service.operations.serving.predict import warnings_as_json
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.tables import Limits, labelled_problem


def evaluate(
    model: ServedModel, source: TableSource, options: Mapping[str, Any], limits: Limits
) -> dict[str, Any]:
    table = source.table(limits, model.schema)
    problem, warnings = labelled_problem(
        table, model.schema, model.fitted.classes, options.get("target"), options.get("labels")
    )
    importance = "importance" in options.get("include", ())
    answer = selection.evaluate(model.fitted, problem, importance, options.get("threshold"))
    return {"model": model.id, **answer, "warnings": warnings_as_json(warnings) + answer["warnings"]}
