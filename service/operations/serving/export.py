"""A version as an ONNX file, which reads cells as the service does wherever a table of spellings can."""

import json
import threading
from collections.abc import Iterable

from models.export import Cells, to_onnx
from service.operations.serving.served_model import ServedModel
from service.tables.cells.spelling import MISSING_MARKS, TRUTH, clean
from service.tables.cells.values import level_or_blank, missing_numbers
from service.tables.schema import Style

_one_at_a_time = threading.Lock()  # building a file takes several times its size in memory


def export_onnx(model: ServedModel) -> bytes:
    schema = model.schema
    spellings = {
        name: _spellings([*category.kept, *category.pooled], schema.style(name), schema.missing)
        for name, category in model.fitted.encoder.categories.items()
    }
    offsets = {name: style.offset for name, style in schema.styles.items() if style.offset}
    metadata = {"model": model.id, "utc_offsets": json.dumps(offsets)}
    with _one_at_a_time:
        return to_onnx(model.fitted, Cells(spellings, missing_numbers(schema.missing)), metadata)


def _spellings(levels: Iterable[str], style: Style, missing: frozenset[str]) -> dict[str, str]:
    """Return the level, or "" for missing, that the service reads in each likely spelling of a cell."""
    texts = [*levels, *missing]
    texts += [f"{text}.0" for text in texts if text.removeprefix("-").isdecimal()]
    if style.booleans:
        texts += [*TRUTH, "0.0", "1.0"]
    if style.takes_marks:
        texts += [*MISSING_MARKS, "NaN", "NaT"]
    cases = {
        case for text in texts for case in (text, text.lower(), text.upper(), text.capitalize(), text.title())
    }
    return {text: level_or_blank(clean(text), "category", style, missing) for text in sorted(cases)}
