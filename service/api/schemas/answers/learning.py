"""The answers of the routes that fit models, and the record of a version."""

from marshmallow import fields
from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, String

from service.api.schemas.answers.common import (
    Answer,
    WithWarnings,
    class_list,
    metric_values,
    objects,
)
from service.operations.shapes.fields import CELL, Choice, doc


class Classifier(Answer):
    name = String(required=True)
    summary = String(required=True)
    tasks = List(String(), required=True)
    probabilities = Boolean(required=True, metadata=doc("Whether it has them without `calibrate`."))
    scale = String(required=True, metadata=doc("Its default."))
    params = objects("Each parameter's name, type, default, bounds, help and values to search.")


class OperatingPoint(Answer):
    threshold = Float(required=True)
    precision = Float(required=True)
    recall = Float(required=True)
    share = Float(required=True, metadata=doc("Of all rows, those at or above the threshold."))


class Scores(Answer):
    metrics = metric_values("null where undefined.", required=True)
    intervals = Dict(values=List(Float(allow_none=True), allow_none=True), metadata=doc("95%, by metric."))
    baseline = Dict(metadata=doc("The metrics of always giving the commonest class, or the mean."))


class Summary(Scores, WithWarnings):
    confusion_matrix = List(List(Float()), allow_none=True, metadata=doc("Rows true, columns predicted."))
    classes = class_list()
    operating_points = List(
        Nested(OperatingPoint),
        allow_none=True,
        metadata=doc("Two classes, with probabilities: what thresholds give, the highest first."),
    )


class Segment(Scores):
    level = String(required=True, allow_none=True, metadata=doc("null for the rows that lack one."))
    rows = Integer(required=True)


class Evaluation(Summary):
    rows = Integer()
    segments = List(Nested(Segment), metadata=doc("With `by`: each level's scores, the largest first."))
    importance = objects("Each `column`'s `importance` and its `spread`, the most important first.")


class Validation(Summary):
    metric = String(metadata=doc("What the candidates were ranked by."))
    folds = objects("Each fold's `size` and `metrics`.")
    best_params = Dict(allow_none=True)
    candidates = objects("Each candidate's `params` and raw `score`; `metrics` is corrected for the choice.")
    predictions = List(fields.Raw(metadata=CELL), metadata=doc("Out-of-fold; null if never held out."))


class Contender(Validation):
    classifier = String(required=True)
    tied_with_best = Boolean()


class Comparison(WithWarnings):
    metric = String(required=True)
    ranking = List(Nested(Contender), required=True, metadata=doc("Best first."))
    unranked = objects("Each `classifier` that failed or ran out of time, with the `reason`.")


class Feature(Answer):
    name = String(required=True)
    type = Choice("number", "category", "text", "date", required=True)


class VersionSummary(Answer):
    id = String(required=True)
    name = String(required=True)
    version = Integer(required=True)
    classifier = String(required=True)
    created_at = String(required=True)
    aliases = List(String())


class Member(Answer):
    classifier = String(required=True)
    params = Dict(required=True)
    weight = Float(required=True, metadata=doc("Its share of the published model."))


class Standing(Member):
    score = Float(required=True, allow_none=True, metadata=doc("Alone, by the validation's `metric`."))


class Version(VersionSummary, WithWarnings):
    task = String(required=True)
    params = Dict(required=True, metadata=doc("As fitted; null where one does not apply."))
    options = Dict(metadata=doc("The other options that shaped the fit."))
    recipe = Dict(metadata=doc("The request that trains it again, without the table. Absent before 0.3.0."))
    target = String(required=True, allow_none=True)
    classes = class_list()
    positive = fields.Raw(metadata=CELL)
    threshold = Float(allow_none=True)
    features = List(Nested(Feature), required=True)
    rows = Integer(required=True)
    terms = Dict(values=Integer(), metadata=doc("How many terms each text column gave."))
    data_sha256 = String(required=True)
    converged = Boolean(required=True)
    validation = Nested(Validation, required=True, allow_none=True)
    members = List(Nested(Member), metadata=doc("A blend's models, the heaviest first."))
    leaderboard = List(Nested(Standing), metadata=doc("What `/v1/train` tried, the best first."))


class Gram(Answer):
    matrix = List(List(Float()), required=True)
    symmetric = Boolean(required=True)
    eigenvalues = List(Float(), required=True, allow_none=True)
    positive_semidefinite = Boolean(required=True)
