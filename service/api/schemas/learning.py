"""Requests that fit models. Each classifier's own are made from its parameter declarations."""

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, post_load, validates_schema
from marshmallow.validate import Length, Range

from models.algorithms import ALGORITHMS
from models.algorithms.shared.kernels import KERNEL_PARAMS
from models.algorithms.shared.params import SEED, Param
from models.data.problem import LONGEST_NGRAM, MOST_TERMS, TextOptions
from models.pipeline.decision import GOALS
from models.selection import METRICS
from service.api.schemas.tables import (
    NAME_RULE,
    AnyTable,
    Costs,
    LabelledTable,
    column_names,
    threshold_field,
)
from service.operations.shapes.fields import (
    LARGEST_COUNT,
    Boolean,
    Choice,
    Either,
    Integer,
    LabelValue,
    Map,
    Matching,
    Matrix,
    Number,
    ParamValue,
    Schema,
    doc,
)
from service.store.registry.names import NAME

_POSITIVE = Range(min=0, min_inclusive=False)
_SHARE = Range(0, 1, min_inclusive=False)
_TEXT = TextOptions()
_FOLD_COUNT = Range(2, LARGEST_COUNT)
_METRIC_NAMES = list(dict.fromkeys(name for names in METRICS.values() for name in names))


class Folds(Schema):
    folds = Either(
        "loo",
        Integer(validate=_FOLD_COUNT),
        metadata=doc("How many folds, or `loo` for one a row.", default=5),
    )
    shuffle = Boolean(metadata=doc("Shuffle the rows first.", default=True))
    stratify = Boolean(metadata=doc("Keep the classes' shares in every fold.", default=True))
    seed = Integer(validate=Range(SEED.minimum, SEED.maximum), metadata=doc(SEED.help, default=0))
    repeats = Integer(validate=Range(1, 100), metadata=doc("Times to repeat, shuffled anew.", default=1))
    groups = fields.String(allow_none=True, metadata=doc("A column; rows that share its value share a fold."))
    time = fields.String(allow_none=True, metadata=doc("A column; each fold is predicted from earlier rows."))
    inner_folds = Integer(
        allow_none=True, validate=_FOLD_COUNT, metadata=doc("Tune a grid by nested folds, this many inside.")
    )


class FoldsOrCount(fields.Nested):
    """The folds' options, or just their count: 10 is short for {"folds": 10}."""

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> Any:
        is_count = type(value) in (int, float) or value == "loo"
        return super()._deserialize({"folds": value} if is_count else value, *arguments, **options)


class Threshold(fields.Field[Any]):
    """A probability, or a goal from which validation finds one."""

    json_schema: ClassVar = {
        "anyOf": [
            {"type": "number", "minimum": 0, "maximum": 1},
            {
                "type": "object",
                "properties": {
                    goal: {"type": "number", "exclusiveMinimum": 0, "maximum": 1} for goal in GOALS
                },
                "additionalProperties": False,
                "minProperties": 1,
                "maxProperties": 1,
            },
        ]
    }

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        goal = Map(values=Number(validate=_SHARE))
        return (goal if isinstance(value, dict) else threshold_field()).deserialize(value)


class Text(Schema):
    ngrams = Integer(
        validate=Range(1, LONGEST_NGRAM), metadata=doc("Runs of up to this many words.", default=_TEXT.ngrams)
    )
    characters = Boolean(metadata=doc("Also runs of characters within words.", default=_TEXT.characters))
    max_terms = Integer(
        validate=Range(1, MOST_TERMS), metadata=doc("The most terms for a column.", default=_TEXT.max_terms)
    )


class Learning(LabelledTable):
    features = column_names("The columns to use. Default: all but the target and identifiers.")
    exclude = column_names("Columns to leave out.")  # type: ignore[assignment]
    types = Map(
        values=Choice("number", "category", "text", "date"), metadata=doc("Column types, where not inferred.")
    )
    missing = fields.List(fields.String(), metadata=doc("Cell texts that mean missing."))
    task = Choice("classification", "regression", metadata=doc("Regression: tree, forest, boosting and knn."))
    scale = Choice(
        "standard",
        "minmax",
        "none",
        metadata=doc("For numbers. Default: `standard`; `none` for tree and lda."),
    )
    polynomial = Integer(validate=Range(1, 10), metadata=doc("Add products of columns up to this degree."))
    pca = Integer(
        validate=Range(1, LARGEST_COUNT), metadata=doc("Project onto this many principal components.")
    )
    text = fields.Nested(Text, metadata=doc("Which terms text columns are split into."))
    class_weight = Either(
        "balanced", Map(values=Number(validate=_POSITIVE)), metadata=doc("A weight for each class.")
    )
    weight = fields.String(metadata=doc("A column of row weights."))
    positive = LabelValue(
        metadata=doc(
            "Two classes: the positive one. Default: 1, true or yes; else one "
            "with under 40% of the rows; else the last."
        )
    )
    threshold = Threshold(
        metadata=doc(
            "Two classes: predict the positive one at or above this probability. Or the goal to find it "
            'from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
        )
    )
    costs = fields.Nested(Costs, metadata=doc("In place of `threshold`: what each kind of mistake costs."))
    calibrate = Boolean(metadata=doc("Fit probabilities on out-of-fold scores."))
    cv = FoldsOrCount(Folds, metadata=doc("The folds, or just their number."))
    metric = Choice(
        *_METRIC_NAMES,
        metadata=doc(
            "What to tune and rank on. Default: `cost` with `costs`; `average_precision` if one of two "
            "classes has under 20% of the rows; else `accuracy`, or `rmse`."
        ),
    )

    @validates_schema
    def _has_one_target(self, options: dict[str, Any], **_: Any) -> None:
        if "target" in options and "labels" in options:
            raise ValidationError("Give `target`, the column to predict, or `labels`; not both.", "target")
        if "target" not in options and "labels" not in options:
            raise ValidationError(
                "Give `target`, the column to predict, or `labels`. "
                "Unless the body is JSON or a multipart form, options go in the query: ?target=COLUMN.",
                "target",
            )


class CrossValidation(Learning):
    include = fields.List(Choice("predictions"), metadata=doc("`predictions`: the out-of-fold ones, by row."))


class Training(Learning):
    name = Matching(NAME, NAME_RULE, metadata=doc("The model's name. Default: the classifier's."))
    cv = Either(False, FoldsOrCount(Folds), metadata=doc("The folds or their number; false for none."))  # type: ignore[assignment]


class CompareRequest(CrossValidation):
    classifiers = fields.List(
        Choice(*ALGORITHMS), validate=Length(min=1), metadata=doc("Default: all that suit the task.")
    )
    time_budget = Number(validate=_POSITIVE, metadata=doc("Seconds to share among them.", default=45))


class TrainBestRequest(CompareRequest):
    name = Matching(NAME, NAME_RULE, metadata=doc("The model's name.", default="best"))
    blend = Boolean(metadata=doc("Whether the model may be a blend of several.", default=True))
    classifiers = fields.List(
        Choice(*ALGORITHMS),
        validate=Length(min=1),
        metadata=doc("Default: logistic, boosting, forest and, for a small table, svm."),
    )
    metric = Choice(
        *_METRIC_NAMES, metadata=doc("What to rank on. Default: `log_loss`; `cost` with `costs`; or `rmse`.")
    )
    time_budget = Number(
        validate=_POSITIVE,
        metadata=doc(
            "Seconds, after which the best so far is published. Default: 45, more for a large table."
        ),
    )


def _params_schema(title: str, declared: Sequence[Param]) -> type[Any]:
    has_default = {param.name for param in declared if param.default is not None}

    class Params(Schema):
        @post_load
        def _leave_out_nulls(self, params: dict[str, Any], **_: Any) -> dict[str, Any]:
            """A record has null for what does not apply, and its `params` can be sent back as they are."""
            return {
                name: value for name, value in params.items() if value is not None or name not in has_default
            }

    values = {param.name: ParamValue(param, allow_none=True) for param in declared}
    return Params.from_dict(dict(values), name=f"{title}Params")


class GramRequest(AnyTable):
    params = fields.Nested(_params_schema("Kernel", KERNEL_PARAMS), metadata=doc("The kernel, as for `svm`."))
    kernel = Choice(*KERNEL_PARAMS[0].choices, metadata=doc("Short for `params.kernel`."))
    matrix = Matrix(metadata=doc("In place of a table: a square matrix to check."))


@cache
def classifier_requests(classifier: str) -> tuple[type[Schema], type[Schema]]:
    """Return the schemas of one classifier's train and cross-validate requests."""
    title = classifier.title().replace("-", "")
    declared = ALGORITHMS[classifier].params
    params = _params_schema(title, declared)
    lists = {param.name: fields.List(ParamValue(param), validate=Length(min=1)) for param in declared}
    grid = Schema.from_dict(dict(lists), name=f"{title}Grid")

    def request(base: type[Schema], verb: str) -> type[Schema]:
        own = {
            "params": fields.Nested(params),
            "grid": Either("auto", fields.Nested(grid), metadata=doc("Values to try, for each parameter.")),
        }
        return type(f"{title}{verb}Request", (base,), own)

    return request(Training, "Train"), request(CrossValidation, "CrossValidate")
