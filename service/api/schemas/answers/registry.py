"""The answers that describe aliases, datasets and jobs."""

from marshmallow.fields import Dict, Float, Integer, Nested, String

from service.api.schemas.answers.common import Answer, ProblemDetails, WithWarnings, objects
from service.api.schemas.registry import JOB_STATUSES
from service.operations.shapes.fields import Choice, doc


class Alias(Answer):
    name = String(required=True)
    alias = String(required=True)
    version = Integer(required=True)
    model = String(required=True)
    previous = Integer(allow_none=True, metadata=doc("The version that a rollback would go to, if any."))
    history = objects("Which version was live when, set by which key.")


class AliasMove(Answer):
    version = Integer(required=True, allow_none=True, metadata=doc("null where the alias was removed."))
    action = Choice("set", "rollback", "delete", required=True)
    key = String(required=True, metadata=doc("The name of the key that moved it."))
    at = String(required=True)


class DatasetSummary(Answer):
    id = String(required=True)
    rows = Integer()
    created_at = String()


class Dataset(DatasetSummary, WithWarnings):
    sha256 = String(required=True, metadata=doc("What a model trained on it has as `data_sha256`."))
    columns = objects("Each column's name, type, missing count, range and top levels.")
    layout = Dict(metadata=doc("How the file was read."))


class Progress(Answer):
    done = Integer(required=True)
    total = Integer(required=True)
    seconds_left = Float(allow_none=True)


class Job(Answer):
    id = String(required=True)
    kind = String(required=True)
    status = Choice(*JOB_STATUSES, required=True)
    request = Dict(metadata=doc("The options that it was started with."))
    progress = Nested(Progress, allow_none=True)
    result = Dict(allow_none=True, metadata=doc("What the call would have answered."))
    error = Nested(ProblemDetails, allow_none=True)
    created_at = String(required=True)
    started_at = String(allow_none=True)
    finished_at = String(allow_none=True)
