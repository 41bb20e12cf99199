"""The commands that put rows, or questions, to a stored version."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NotRequired, Required, TypedDict, TypeVar, cast

from models.data.frame import Label
from models.errors import WarningJson
from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command, require_scope
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import run_to_end
from service.operations.service import Service
from service.operations.serving.batches import read_batches
from service.operations.serving.call import Call
from service.operations.serving.evaluate import (
    SMALL_TABLE_BYTES,
    EvaluateRequest,
    ModelEvaluation,
    evaluate_if_small,
)
from service.operations.serving.json_answer import Content, LikelyClass
from service.operations.serving.options import PredictOptions
from service.operations.serving.predict import Scoring, serve
from service.operations.serving.reasons import Explanation, Hyperplane, Neighbor
from service.operations.serving.served_model import ServedModel
from service.operations.serving.transform import write_coordinates
from service.operations.shapes import Pattern, Range
from service.operations.shapes.common import REF_HELP, AnyTable, Threshold
from service.operations.shapes.fields import LARGEST_COUNT
from service.operations.workload import bounded_work
from service.store.registry.names import REF

Answer = TypeVar("Answer")


class PredictRequest(AnyTable, total=False):
    include: Annotated[
        list[Literal["scores", "distances", "neighbors", "explanations"]], "Keys to add to the answer."
    ]
    threshold: Threshold
    top: Annotated[
        int,
        Range(1, LARGEST_COUNT),
        "Give each row's likeliest classes, this many, in place of all its probabilities.",
    ]
    abstain_below: Annotated[
        float, Range(0, 1), "Predict null where the best probability is lower than this."
    ]
    keep: Annotated[list[str], "Columns to carry into the answer, such as an ID."]


class ClassifierPredictRequest(PredictRequest):
    model: Annotated[str, Pattern(REF, f"Must be {REF_HELP[0].lower()}{REF_HELP[1:]}"), REF_HELP]


class Prediction(TypedDict, total=False):
    """The answer that `write_json` writes, a batch at a time."""

    model: Required[Annotated[str, "The version that answered."]]
    predictions: Required[Annotated[list[Label | None], "null below `abstain_below`."]]
    classes: Required[Annotated[list[Label] | None, "Sorted; null for regression."]]
    probabilities: Annotated[list[list[float]], "In the order of `classes`; absent if there are none."]
    top: Annotated[list[list[LikelyClass]], "With `top`: each row's likeliest classes, best first."]
    kept: Annotated[list[dict[str, Any]], "With `keep`: each row's cells in those columns."]
    scores: Annotated[list[float | list[float]], "One number a row for two classes, else one for each class."]
    distances: Annotated[
        list[float | list[float]], "Signed distances to the hyperplanes, shaped as `scores`."
    ]
    neighbors: list[list[Neighbor]]
    explanations: Annotated[list[Explanation], "Why each row got its answer, in its classifier's terms."]
    warnings: Required[list[WarningJson]]


class Coordinates(TypedDict):
    """The answer that `write_coordinates` writes, a batch at a time."""

    model: str
    columns: list[str]
    coordinates: list[list[float]]
    warnings: list[WarningJson]


class Inspection(TypedDict):
    """Each classifier adds keys of its own."""

    model: str
    classifier: str
    hyperplanes: NotRequired[Annotated[list[Hyperplane], "Linear models."]]


@command("predict")
def load_model(service: Service, actor: Actor, ref: str) -> ServedModel:
    """Load a version, for a protocol or a page that brings its own way of asking it."""
    return service.cache.get(ref)


@command("predict")
def predict(
    service: Service,
    actor: Actor,
    ref: str,
    request: PredictRequest,
    envelope: Envelope,
    write: Callable[[Scoring], Answer],
    classifier: str | None = None,
) -> Answer:
    """Predict for each row, and return what `write` makes of that.

    The whole answer is written before any is sent, so that an error never cuts it short. With `classifier`,
    a model of any other is refused.
    """
    model = service.cache.get(ref)
    source = table_of(service, actor, request, envelope)
    if classifier not in (None, actual := model.fitted.classifier):
        message = f"{model.id} is a {actual} model, not {classifier}; use /v1/models/{model.id}/predict."
        raise ApiError.at(422, message, field="model")
    options = PredictOptions.of(request)
    if model.fitted.reveals_rows(options.include):
        require_scope(actor, "train", "Seeing training rows")
    with bounded_work(service, envelope, options.values_per_row(model), source):
        call = Call.of(service, model, ref)
        return serve(call, read_batches(call, source, needs_table=bool(options.keep)), write, options)


@command("predict")
def evaluate(
    service: Service, actor: Actor, ref: str, request: EvaluateRequest, envelope: Envelope
) -> ModelEvaluation:
    """Score a model on labelled rows. `target` defaults to the model's own."""
    model = service.cache.get(ref)
    source = table_of(service, actor, request, envelope)
    answer = None
    if envelope.size <= SMALL_TABLE_BYTES:
        with bounded_work(service, envelope, model.class_count + 1, source):
            answer = evaluate_if_small(model, source, request, service.limits)
    if answer is None:
        answer = run_to_end(service, actor, "evaluate", {**request, "model": model.id}, envelope, source)
    if not actor.allows("train"):  # or it could confirm a guess at any training row's hidden cells
        answer["warnings"] = [each for each in answer["warnings"] if each["code"] != "trained_on_rows"]
    return answer


@command("predict")
def transform(service: Service, actor: Actor, ref: str, request: AnyTable, envelope: Envelope) -> Content:
    """Each row's coordinates on the model's LDA axes, or else its principal components."""
    model = service.cache.get(ref)
    source = table_of(service, actor, request, envelope)
    with bounded_work(service, envelope, len(model.fitted.features), source):
        return write_coordinates(Call(service, model, None, [], []), source)


@command("train")
def inspect(service: Service, actor: Actor, ref: str) -> Inspection:
    """What was learned: weights, margin, support vectors, rules or axes."""
    model = service.cache.get(ref)
    return cast(
        Inspection, {"model": model.id, "classifier": model.fitted.classifier, **model.fitted.inspect()}
    )


@command("train")
def export_onnx(service: Service, actor: Actor, ref: str) -> tuple[ServedModel, bytes]:
    """Download a version as an ONNX graph that takes the table's own columns.

    knn, and a model with a text column, cannot be exported exactly and get a 422.
    """
    from service.operations.serving import export  # only a worker that exports pays for loading `onnx`

    model = service.cache.get(ref)
    return model, export.export_onnx(model)
