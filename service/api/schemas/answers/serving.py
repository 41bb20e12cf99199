"""The answers of the routes that use a stored version."""

from marshmallow import fields
from marshmallow.fields import Dict, Float, List, String

from service.api.schemas.answers.common import (
    Answer,
    WithWarnings,
    class_list,
    objects,
)
from service.operations.shapes.fields import CELL, doc


class Prediction(WithWarnings):
    model = String(required=True, metadata=doc("The version that answered."))
    predictions = List(fields.Raw(metadata=CELL), required=True, metadata=doc("null below `abstain_below`."))
    classes = class_list()
    probabilities = List(List(Float()), metadata=doc("In the order of `classes`; absent if there are none."))
    top = List(List(Dict()), metadata=doc("With `top`: each row's `class` and `probability`, best first."))
    kept = objects("With `keep`: each row's cells in those columns.")
    scores = List(fields.Raw(), metadata=doc("One number a row for two classes, else one for each class."))
    distances = List(fields.Raw(), metadata=doc("Signed distances to the hyperplanes, shaped as `scores`."))
    neighbors = List(fields.Raw())
    explanations = objects("Why each row got its answer.")


class Coordinates(WithWarnings):
    model = String(required=True)
    columns = List(String(), required=True)
    coordinates = List(List(Float()), required=True)


class Inspection(Answer):
    model = String(required=True)
    classifier = String(required=True)
    hyperplanes = objects("Linear models: `weights` and `intercept`, in the columns' own units.")
