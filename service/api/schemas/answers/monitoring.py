"""The answers about a released model."""

from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, String

from service.api.schemas.answers.common import Answer, WithWarnings, class_list, metric_values
from service.operations.shapes.fields import Choice, LabelValue, doc


class Log(Answer):
    name = String(required=True)
    id = String(required=True, allow_none=True)
    keep_days = Integer(required=True)
    on_failure = Choice("refuse", "answer", required=True)


class LoggedPrediction(Answer):
    time = String(required=True)
    model = String(required=True)
    alias = String(required=True, allow_none=True)
    request_id = String(required=True)
    id = String(required=True, allow_none=True)
    row = Dict(required=True, metadata=doc("The features, as the model read them."))
    prediction = LabelValue(required=True, allow_none=True)
    classes = class_list()
    probabilities = List(Float(), required=True, allow_none=True)
    threshold = Float(required=True, allow_none=True)
    outcome = LabelValue(required=True, allow_none=True)
    explanations = Dict(allow_none=True, metadata=doc("This row's; null if its version was deleted."))


class OutcomesReceipt(WithWarnings):
    rows = Integer(required=True)
    matched = Integer(required=True, metadata=doc("How many belong to a logged prediction."))
    unmatched = Integer(required=True)


class Change(Answer):
    name = String(required=True)
    drifted = Boolean(required=True)
    size = Float(required=True, metadata=doc("Cohen's h: 0.2 is small, 0.5 medium and 0.8 large."))
    message = String(required=True)


class DriftReport(WithWarnings):
    model = String(required=True)
    rows = Integer(required=True)
    drifted = Boolean(required=True)
    columns = List(Nested(Change), required=True, metadata=doc("The worst first."))
    predictions = Nested(Change, required=True)


class Period(Answer):
    start = String(required=True)
    end = String(required=True)
    rows = Integer(required=True)
    models = Dict(values=Integer(), required=True, metadata=doc("The rows that each version answered."))
    outcomes = Integer(required=True)
    drifted = List(String(), required=True, metadata=doc("The columns that drifted."))
    expected = metric_values("What the probabilities imply.", required=True, allow_none=True)
    metrics = metric_values("What the outcomes show.", required=True, allow_none=True)
    intervals = Dict(required=True, allow_none=True, metadata=doc("The 95% interval of each of `metrics`."))


class ModelHealth(Answer):
    name = String(required=True)
    every = String(required=True)
    periods = List(Nested(Period), required=True, metadata=doc("Those with rows, oldest first."))


class Verdict(Answer):
    verdict = Choice("better", "worse", "undecided", required=True)
    difference = Float(required=True, allow_none=True, metadata=doc("The challenger's less the champion's."))
    interval = List(Float(), required=True, allow_none=True)
    challenger_score = Float(required=True, allow_none=True)
    champion_score = Float(required=True, allow_none=True)
    rows = Integer(required=True)


class SegmentVerdict(Verdict):
    level = String(required=True, allow_none=True)


class Challenge(Verdict, WithWarnings):
    model = String(required=True)
    champion = String(required=True)
    metric = String(required=True)
    left_out = Integer(required=True, metadata=doc("Rows that either version was trained on."))
    segments = List(Nested(SegmentVerdict))
    promoted = Boolean(required=True)
