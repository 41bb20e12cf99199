"""Requests that carry a table, and those that put one to a fitted model."""

from marshmallow import fields
from marshmallow.validate import Length, Range

from service.operations.shapes.fields import (
    LARGEST_COUNT,
    Boolean,
    Choice,
    Integer,
    Labels,
    Matching,
    Number,
    Rows,
    Schema,
    doc,
)
from service.store.registry.names import REF

NAME_RULE = "Must be 1 to 63 lower-case letters, digits, '_' or '-', and start with a letter or digit."
REF_HELP = "A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version)."
DATASET_ID = "[0-9a-f]{32}"


def column_names(description: str) -> fields.List[str]:
    return fields.List(fields.String(), metadata=doc(description))


def threshold_field() -> Number:
    return Number(
        validate=Range(0, 1),
        metadata=doc("Two classes: predict the positive one at or above this probability."),
    )


class Costs(Schema):
    false_positive = Number(required=True, validate=Range(min=0, min_inclusive=False))
    false_negative = Number(required=True, validate=Range(min=0, min_inclusive=False))


class NewTable(Schema):
    rows = Rows(metadata=doc("The table: an object for each row, or a list of cells. null is missing."))
    columns = column_names("Names for the cells of rows sent as lists, or for a file with no header.")
    header = Boolean(metadata=doc("Whether a file's first row names its columns."))
    delimiter = fields.String(validate=Length(min=1), metadata=doc("A file's separator."))
    decimal = Choice(".", ",", metadata=doc("A file's decimal mark."))
    quote = Choice(
        '"', "'", "none", metadata=doc("What encloses a file's quoted cells; `none` if nothing does.")
    )
    encoding = fields.String(metadata=doc("A file's text encoding, such as `cp1250`. Detected if absent."))
    sheet = fields.String(metadata=doc("The sheet to read from a workbook."))
    date_order = Choice("dmy", "mdy", metadata=doc("How to read a date such as 03/04/2026."))


class AnyTable(NewTable):
    dataset = Matching(DATASET_ID, "Must be a stored table's id.", metadata=doc("A stored table's `id`."))


class LabelledTable(AnyTable):
    target = fields.String(metadata=doc("The column to predict."))
    labels = Labels(metadata=doc("In place of `target`: its values, one for each row."))


class PredictRequest(AnyTable):
    include = fields.List(
        Choice("scores", "distances", "neighbors", "explanations"), metadata=doc("Keys to add to the answer.")
    )
    threshold = threshold_field()
    top = Integer(
        validate=Range(1, LARGEST_COUNT),
        metadata=doc("Give each row's likeliest classes, this many, in place of all its probabilities."),
    )
    abstain_below = Number(
        validate=Range(0, 1), metadata=doc("Predict null where the best probability is lower than this.")
    )
    keep = column_names("Columns to carry into the answer, such as an ID.")


class ClassifierPredictRequest(PredictRequest):
    model = Matching(
        REF, f"Must be {REF_HELP[0].lower()}{REF_HELP[1:]}", required=True, metadata=doc(REF_HELP)
    )


class EvaluateRequest(LabelledTable):
    include = fields.List(Choice("importance"), metadata=doc("`importance`: each column's, by permutation."))
    threshold = threshold_field()
    costs = fields.Nested(Costs, metadata=doc("What each kind of mistake costs. Default: the model's own."))
    by = fields.String(metadata=doc("A column; `segments` then gives the metrics for each of its levels."))


class TransformRequest(AnyTable):
    pass


class NewDataset(NewTable):
    name = fields.String(
        validate=Length(1, 200), metadata=doc("What to call it in lists, such as its file's name.")
    )
