"""Each row's coordinates on a model's LDA axes or principal components."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from models.errors import AnswerWarning, as_json, rows_counted_from
from service.operations.serving.batches import cut_to_size, read_batches
from service.operations.serving.call import Call
from service.operations.serving.json_answer import Arrays, Content, join_json
from service.operations.sources import TableSource


def write_coordinates(call: Call, source: TableSource) -> Content:
    """Write the answer of the transform route."""
    model, batches = call.model, read_batches(call, source)
    first = next(batches)
    names = model.fitted.transform(first.frame.take(slice(0, 1)))[0]
    warnings: list[AnswerWarning] = []

    def coordinates() -> Iterator[Arrays]:
        for batch in cut_to_size(call, chain([first], batches), len(names), model.cost_per_row):
            with rows_counted_from(batch.first_row):
                _, projected, unseen = model.fitted.transform(batch.frame)
            warnings.extend(batch.warnings() + unseen)
            yield {"coordinates": np.ascontiguousarray(projected)}

    def enclose(arrays: Arrays) -> Arrays:
        return {"model": model.id, "columns": names, **arrays, "warnings": as_json(warnings)}

    return join_json(call.service, coordinates(), enclose)
