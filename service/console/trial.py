"""Trying one row: a form made from a model's features, and the answer with its reasons."""

import math
import re
from typing import NamedTuple

import orjson

from models.data.frame import MISSING_CODE, Feature
from service.api.context import caller, current_service
from service.api.payload import envelope_of
from service.console.display.formats import plain
from service.console.forms import Fields
from service.errors import Fault
from service.operations.learning.plot_data import Sample
from service.operations.serving.commands import Prediction, PredictRequest, predict
from service.operations.serving.json_answer import write_json
from service.operations.serving.served_model import ServedModel
from service.tables import iso_date
from service.tables.column import cell_place

MOST_FEATURES = 1000  # a wider model gets no form
_MOST_OPTIONS = 100
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


class Cell(NamedTuple):
    name: str
    type: str
    text: str
    levels: list[str]  # to choose from; with none, the cell is typed


def cells_of(model: ServedModel, fields: Fields | None, sees_rows: bool, id_column: str | None) -> list[Cell]:
    """Return the row as submitted, or else a typical one.

    Levels and typical values come from training rows, so only a caller who `sees_rows` is given them.
    """
    features = list(model.fitted.features)
    if len(features) > MOST_FEATURES:
        return []
    if id_column and id_column not in model.schema.names:  # for the prediction log
        features.append(Feature(id_column, "category"))
    levels = _levels(model) if sees_rows else {}
    if fields is not None:
        texts = {feature.name: fields.get(f"cell-{at}", "") for at, feature in enumerate(features)}
    else:
        texts = _typical_texts(model) if sees_rows else {}
    return [Cell(name, type, texts.get(name, ""), levels.get(name, [])) for name, type in features]


def _levels(model: ServedModel) -> dict[str, list[str]]:
    return {
        name: sorted(category.kept + category.pooled)
        for name, category in model.fitted.encoder.categories.items()
        if len(category.kept) + len(category.pooled) <= _MOST_OPTIONS
    }


def _typical_texts(model: ServedModel) -> dict[str, str]:
    row = Sample.of(model).typical_row()
    encoder = model.fitted.encoder
    types = dict(row.features)
    texts = {}
    for name, number in zip(encoder.number_names, row.numbers[0].tolist(), strict=True):
        if math.isnan(number):
            continue
        if types[name] == "date":
            texts[name] = iso_date(number)
        else:
            texts[name] = plain(number)
    for name, code, levels in zip(encoder.coded_names, row.codes[0], row.levels, strict=True):
        if code != MISSING_CODE:
            texts[name] = levels[code]
    return texts


def request_of(model: ServedModel, cells: list[Cell], sees_rows: bool) -> PredictRequest:
    """Return the body that the predict route would take."""
    body: PredictRequest = {"rows": [{cell.name: _value(cell) for cell in cells}]}
    if sees_rows or not model.fitted.reveals_rows(["explanations"]):
        body["include"] = ["explanations"]
    return body


def _value(cell: Cell) -> str | float | None:
    """Send anything but a plain number as text, for the table reader to understand or refuse."""
    text = cell.text.strip().replace("\r\n", "\n")  # a browser sends every line break so
    if cell.type == "number" and _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return text or None


def field_of(cells: list[Cell], fault: Fault) -> str:
    """Return the field of the cell that a fault is about. Beside it, the message need not say where it is."""
    for position, cell in enumerate(cells):
        if cell.name == fault.get("column"):
            fault["message"] = fault["message"].removeprefix(cell_place(0, cell.name))
            return f"cell-{position}"
    return ""


def answer_of(model: ServedModel, body: PredictRequest) -> Prediction:
    content = predict(current_service(), caller(), model.id, body, envelope_of(), write_json)
    assert isinstance(content, bytes)  # one row is one batch
    return orjson.loads(content)
