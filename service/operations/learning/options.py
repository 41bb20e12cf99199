"""The requests that fit models. Each option is declared here, and nowhere else on the server.

An option reaches the mathematics by its name: see `requests.py`.
"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypedDict

from marshmallow import fields, post_load

from models.algorithms import ALGORITHMS
from models.algorithms.shared.params import SEED, Param
from models.data.frame import ColumnType, Label
from models.data.problem import LONGEST_NGRAM, MOST_TERMS, Scale, TextOptions
from models.pipeline.decision import GOALS
from models.selection import METRICS
from service.operations.shapes import Assumed, Length, OneOf, Range, schema_of
from service.operations.shapes.common import Costs, LabelledTable, Name, Notes, Positive
from service.operations.shapes.fields import (
    LARGEST_COUNT,
    Either,
    LabelValue,
    Map,
    Number,
    ParamValue,
    Schema,
)

_TEXT = TextOptions()
_METRIC_NAMES = list(dict.fromkeys(name for names in METRICS.values() for name in names))

FoldCount = Annotated[int, Range(2, LARGEST_COUNT)]
ClassifierName = Annotated[str, OneOf(ALGORITHMS)]


class FoldsOrCount(fields.Nested):
    """The folds' options, or just their count: 10 is short for {"folds": 10}."""

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> Any:
        is_count = type(value) in (int, float) or value == "loo"
        return super()._deserialize({"folds": value} if is_count else value, *arguments, **options)


class ThresholdOrGoal(fields.Field[Any]):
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
        if isinstance(value, dict):
            return Map(values=Number(validate=Range(0, 1, min_inclusive=False))).deserialize(value)
        return Number(validate=Range(0, 1)).deserialize(value)


class Folds(TypedDict, total=False):
    folds: Annotated[Literal["loo"] | FoldCount, Assumed(5), "How many folds, or `loo` for one a row."]
    shuffle: Annotated[
        bool, "True declares the rows independent. Unset, the table's clock, entities or copies count."
    ]
    stratify: Annotated[bool, Assumed(True), "Keep the classes' shares in every fold."]
    seed: Annotated[int, Range(SEED.minimum, SEED.maximum), Assumed(0), SEED.help]
    repeats: Annotated[int, Range(1, 100), Assumed(1), "Times to repeat, shuffled anew."]
    groups: Annotated[str | None, "A column; rows that share its value share a fold."]
    time: Annotated[str | None, "A column; each fold is predicted from earlier rows."]
    inner_folds: Annotated[FoldCount | None, "Tune a grid by nested folds, this many inside."]


class Text(TypedDict, total=False):
    ngrams: Annotated[int, Range(1, LONGEST_NGRAM), Assumed(_TEXT.ngrams), "Runs of up to this many words."]
    characters: Annotated[bool, Assumed(_TEXT.characters), "Also runs of characters within words."]
    max_terms: Annotated[int, Range(1, MOST_TERMS), Assumed(_TEXT.max_terms), "The most terms for a column."]
    embedding: Annotated[
        bool, "Read texts by a sentence encoder, not by their terms. Unset, `/v1/train` tries both."
    ]


class FitOptions(TypedDict, total=False):
    """The options that shape a fit. A version's record repeats them under `options`."""

    scale: Annotated[Scale, "For numbers. Default: `standard`; `none` for tree and lda."]
    polynomial: Annotated[int, Range(1, 10), "Add products of columns up to this degree."]
    pca: Annotated[int, Range(1, LARGEST_COUNT), "Project onto this many principal components."]
    text: Annotated[Text, "Which terms text columns are split into."]
    class_weight: Annotated[Literal["balanced"] | dict[str, Positive], "A weight for each class."]
    weight: Annotated[str, "A column of row weights."]
    costs: Annotated[Costs, "In place of `threshold`: what each kind of mistake costs."]
    calibrate: Annotated[bool, "Fit probabilities on out-of-fold scores."]
    monotone: Annotated[
        dict[str, Literal["up", "down"]],
        "By column: as that number grows, the positive class's probability or the predicted value never "
        "falls (`up`) or never rises (`down`). Only boosting obeys it.",
    ]
    metric: Annotated[
        str,
        OneOf(_METRIC_NAMES),
        "What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss` for "
        "`/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.",
    ]


class Learning(FitOptions, LabelledTable, total=False):
    features: Annotated[list[str], "The columns to use. Default: all but the target and identifiers."]
    exclude: Annotated[list[str], "Columns to leave out."]
    types: Annotated[dict[str, ColumnType], "Column types, where not inferred."]
    both_ways: Annotated[
        list[str],
        "Categories and texts to use both whole and by their words. Default: those that gain by it, unless "
        "`types` names them. With [], no category's words keep a model from being exported to ONNX.",
    ]
    missing: Annotated[list[str], "Cell texts that mean missing."]
    task: Annotated[
        Literal["classification", "regression"], "Regression: boosting, forest, ridge, tree and knn."
    ]
    positive: Annotated[
        Label,
        LabelValue,
        "Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows; else "
        "the last.",
    ]
    threshold: Annotated[
        float | dict[str, float],
        ThresholdOrGoal,
        "Two classes: predict the positive one at or above this probability. Or the goal to find it from: a "
        'least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.',
    ]


class Validating(TypedDict, total=False):
    cv: Annotated[Folds, FoldsOrCount, "The folds, or just their number."]


class Including(TypedDict, total=False):
    include: Annotated[list[Literal["predictions"]], "`predictions`: the out-of-fold ones, by row."]


class Tuning(TypedDict, total=False):
    """The options of one classifier. `classifier_schema` checks them by its parameters' declarations."""

    params: Annotated[dict[str, Any], "The classifier's parameters."]
    grid: Annotated[Literal["auto"] | dict[str, Any], "Values to try, for each parameter."]


class Choosing(TypedDict, total=False):
    classifiers: Annotated[
        list[ClassifierName],
        Length(min=1),
        "Those to try. Default: all that suit the task; for `/v1/train`, logistic, boosting, forest and, on "
        "a small table, svm, or in regression ridge and boosting.",
    ]
    time_budget: Annotated[
        Positive, "Seconds to share among them. Default: 45; for `/v1/train`, more on a large table."
    ]


class Blending(TypedDict, total=False):
    blend: Annotated[bool, Assumed(True), "Whether the model may be a blend of several."]


class Publishing(Notes, total=False):
    name: Annotated[Name, "The model's name. Default: the classifier's, or `best` for `/v1/train`."]


class CrossValidateRequest(Including, Validating, Tuning, Learning):
    pass


class CompareRequest(Including, Validating, Choosing, Learning):
    pass


class TrainBestRequest(Publishing, Blending, CompareRequest):
    pass


class TrainRequest(Publishing, Tuning, Learning, total=False):
    cv: Annotated[
        Literal[False] | Annotated[Folds, FoldsOrCount], "The folds or their number; false for none."
    ]


class RetrainRequest(Blending, Choosing, TrainRequest, total=False):
    """Options over a version's recipe. Any but the table's may also be None, which drops the recipe's."""

    classifier: Annotated[ClassifierName, "Default: the version's."]


class TrainingRequest(Including, RetrainRequest):
    """The checked options of any of those requests, as its job keeps them."""


def params_schema(title: str, declared: Sequence[Param]) -> Schema:
    has_default = {param.name for param in declared if param.default is not None}

    class Params(Schema):
        @post_load
        def _leave_out_nulls(self, params: dict[str, Any], **_: Any) -> dict[str, Any]:
            """A record has null for what does not apply, and its `params` can be sent back as they are."""
            return {
                name: value for name, value in params.items() if value is not None or name not in has_default
            }

    values = {param.name: ParamValue(param, allow_none=True) for param in declared}
    return type(f"{title}Params", (Params,), values)()


@cache
def classifier_schema(shape: type, classifier: str) -> Schema:
    """Return the schema of a TrainRequest or a CrossValidateRequest with one classifier's parameters."""
    general = schema_of(shape)
    title = classifier.title().replace("-", "")
    own = _tuning_fields(title, classifier)
    return type(f"{title}{shape.__name__}", (type(general),), dict(own))()


@cache
def _tuning_fields(title: str, classifier: str) -> dict[str, fields.Field[Any]]:
    declared = ALGORITHMS[classifier].params
    lists = {param.name: fields.List(ParamValue(param), validate=Length(min=1)) for param in declared}
    grid = Schema.from_dict(dict(lists), name=f"{title}Grid")
    return {
        "params": fields.Nested(params_schema(title, declared)),
        "grid": Either("auto", fields.Nested(grid), metadata=schema_of(Tuning).fields["grid"].metadata),
    }


@cache
def retraining_schema() -> Schema:
    """Return the schema of a RetrainRequest, which lets null through."""
    schema = type(schema_of(RetrainRequest))()
    for name, field in schema.fields.items():
        field.allow_none = name not in {*LabelledTable.__annotations__, "classifier", "name"}
    return schema
