"""What the routes answer. These describe; the contract tests hold the service to them."""

from typing import Any

import marshmallow
from marshmallow import fields
from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, String

from service.api.schemas.fields import CELL, Choice, LabelValue, doc
from service.api.schemas.registry import JOB_STATUSES


class Answer(marshmallow.Schema):
    class Meta:
        unknown = marshmallow.INCLUDE  # later releases may add keys


def _objects(description: str) -> List[Any]:
    return List(Dict(), metadata=doc(description))


def _metrics(description: str, **options: Any) -> Dict:
    return Dict(values=Float(allow_none=True), metadata=doc(description), **options)


def _classes() -> List[Any]:
    return List(LabelValue(), allow_none=True, metadata=doc("Sorted; null for regression."))


def page_of(item: type[Answer]) -> type[Answer]:
    page = {
        "items": List(Nested(item), required=True),
        "next": String(required=True, allow_none=True, metadata=doc("Send as `after` for the next page.")),
    }
    return type(f"{item.__name__}Page", (Answer,), page)


class Fault(Answer):
    message = String(required=True)
    field = String()
    row = Integer(metadata=doc("Counts data rows from 0."))
    column = String()
    line = Integer(metadata=doc("The line of the file, from 1."))


class ProblemDetails(Answer):
    type = String(required=True)
    title = String(required=True)
    status = Integer(required=True)
    detail = String(required=True)
    errors = List(Nested(Fault), required=True)


class AnswerWarning(Answer):
    code = String(required=True)
    message = String(required=True)


class WithWarnings(Answer):
    warnings = List(Nested(AnswerWarning), required=True)


class Health(Answer):
    status = String(required=True)


class Classifier(Answer):
    name = String(required=True)
    summary = String(required=True)
    tasks = List(String(), required=True)
    probabilities = Boolean(required=True, metadata=doc("Whether it has them without `calibrate`."))
    scale = String(required=True, metadata=doc("Its default."))
    params = _objects("Each parameter's name, type, default, bounds, help and values to search.")


class Evaluation(WithWarnings):
    metrics = _metrics("null where undefined.", required=True)
    intervals = Dict(values=List(Float(allow_none=True), allow_none=True), metadata=doc("95%, by metric."))
    confusion_matrix = List(List(Float()), allow_none=True, metadata=doc("Rows true, columns predicted."))
    classes = _classes()
    baseline = Dict(metadata=doc("The metrics of always giving the commonest class, or the mean."))


class Validation(Evaluation):
    folds = _objects("Each fold's `size` and `metrics`.")
    best_params = Dict(allow_none=True)
    candidates = _objects("Each candidate's `params` and raw `score`; `metrics` is corrected for the choice.")
    predictions = List(fields.Raw(metadata=CELL), metadata=doc("Out-of-fold; null if never held out."))


class Contender(Validation):
    classifier = String(required=True)
    tied_with_best = Boolean()


class Comparison(WithWarnings):
    metric = String(required=True)
    ranking = List(Nested(Contender), required=True, metadata=doc("Best first."))
    unranked = _objects("Each `classifier` that failed or ran out of time, with the `reason`.")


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


class Version(VersionSummary, WithWarnings):
    task = String(required=True)
    params = Dict(required=True, metadata=doc("As fitted; null where one does not apply."))
    options = Dict(metadata=doc("The other options that shaped the fit."))
    target = String(required=True, allow_none=True)
    classes = _classes()
    positive = fields.Raw(metadata=CELL)
    threshold = Float(allow_none=True)
    features = List(Nested(Feature), required=True)
    rows = Integer(required=True)
    data_sha256 = String(required=True)
    converged = Boolean(required=True)
    validation = Nested(Validation, required=True, allow_none=True)


class Prediction(WithWarnings):
    model = String(required=True, metadata=doc("The version that answered."))
    predictions = List(LabelValue(), required=True)
    classes = _classes()
    probabilities = List(List(Float()), metadata=doc("In the order of `classes`; absent if there are none."))
    scores = List(fields.Raw(), metadata=doc("One number a row for two classes, else one for each class."))
    distances = List(fields.Raw(), metadata=doc("Signed distances to the hyperplanes, shaped as `scores`."))
    neighbors = List(fields.Raw())
    explanations = _objects("Why each row got its answer.")


class Coordinates(WithWarnings):
    model = String(required=True)
    columns = List(String(), required=True)
    coordinates = List(List(Float()), required=True)


class Inspection(Answer):
    model = String(required=True)
    classifier = String(required=True)
    hyperplanes = _objects("Linear models: `weights` and `intercept`, in the columns' own units.")


class Gram(Answer):
    matrix = List(List(Float()), required=True)
    symmetric = Boolean(required=True)
    eigenvalues = List(Float(), required=True, allow_none=True)
    positive_semidefinite = Boolean(required=True)


class Alias(Answer):
    name = String(required=True)
    alias = String(required=True)
    version = Integer(required=True)
    model = String(required=True)
    history = _objects("Which version was live when, set by which key.")


class DatasetSummary(Answer):
    id = String(required=True)
    rows = Integer()
    created_at = String()


class Dataset(DatasetSummary, WithWarnings):
    sha256 = String(required=True, metadata=doc("What a model trained on it has as `data_sha256`."))
    columns = _objects("Each column's name, type, missing count, range and top levels.")
    layout = Dict(metadata=doc("How the file was read."))


class Progress(Answer):
    done = Integer(required=True)
    total = Integer(required=True)
    seconds_left = Float(allow_none=True)


class Job(Answer):
    id = String(required=True)
    kind = String(required=True)
    status = Choice(*JOB_STATUSES, required=True)
    progress = Nested(Progress, allow_none=True)
    result = Dict(allow_none=True, metadata=doc("What the call would have answered."))
    error = Nested(ProblemDetails, allow_none=True)
    created_at = String(required=True)
    started_at = String(allow_none=True)
    finished_at = String(allow_none=True)
