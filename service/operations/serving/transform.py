"""Each row's coordinates on a model's LDA axes or principal components."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from models.errors import AnswerWarning, rows_counted_from
from service.operations.service import Service
from service.operations.serving.batches import cut_to_size, read_batches
from service.operations.serving.json_answer import Arrays, Content, join_json
from service.operations.serving.predict import warnings_as_json
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource


def transform(service: Service, model: ServedModel, source: TableSource) -> Content:
    """Write the answer of the transform route."""
    batches = iter(read_batches(model, source, service.limits))
    first = next(batches)
    names = model.fitted.transform(first.frame.take(slice(0, 1)))[0]
    warnings: list[AnswerWarning] = []

    def coordinates() -> Iterator[Arrays]:
        for batch in cut_to_size(
            model, chain([first], batches), len(names), service.settings.max_answer_values
        ):
            with rows_counted_from(batch.first_row):
                _, projected, unseen = model.fitted.transform(batch.frame)
            warnings.extend(batch.warnings() + unseen)
            yield {"coordinates": np.ascontiguousarray(projected)}

    head = {"model": model.id, "columns": names}
    return join_json(
        service, coordinates(), lambda arrays: {**head, **arrays, "warnings": warnings_as_json(warnings)}
    )
