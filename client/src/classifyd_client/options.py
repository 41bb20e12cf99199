"""The keyword options of each method, for type checkers and editors. They are the HTTP API's own fields."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict

Label = str | int | float | bool
Time = str | date  # in UTC, unless it has an offset


class Reading(TypedDict, total=False):
    """How to read a table."""

    columns: Sequence[str]
    header: bool
    delimiter: str
    decimal: Literal[".", ","]
    quote: Literal['"', "'", "none"]
    encoding: str
    sheet: str
    date_order: Literal["dmy", "mdy"]


class AnyTable(Reading, total=False):
    dataset: str


class Labelled(AnyTable, total=False):
    target: str
    labels: Any  # a sequence, an array or a series


class Job(TypedDict, total=False):
    """How the client runs a job. These are not sent as fields."""

    wait: bool
    idempotency_key: str


class TimeSpan(TypedDict, total=False):
    since: Time
    until: Time


class Costs(TypedDict):
    false_positive: float
    false_negative: float


class Folds(TypedDict, total=False):
    folds: int | Literal["loo"]
    shuffle: bool
    stratify: bool
    seed: int
    repeats: int
    groups: str
    time: str
    inner_folds: int


class Text(TypedDict, total=False):
    ngrams: int
    characters: bool
    max_terms: int
    embedding: bool


class Learning(Labelled, Job, total=False):
    features: Sequence[str]
    exclude: Sequence[str]
    types: Mapping[str, Literal["number", "category", "text", "date", "vector"]]
    both_ways: Sequence[str] | None
    missing: Sequence[str]
    task: Literal["classification", "regression"]
    scale: Literal["standard", "minmax", "none"]
    polynomial: int | None
    pca: int | None
    text: Text
    class_weight: Literal["balanced"] | Mapping[Any, float] | None
    weight: str | None
    positive: Label
    threshold: float | Mapping[Literal["recall", "precision", "share"], float] | None
    costs: Costs | None
    calibrate: bool
    monotone: Mapping[str, Literal["up", "down"]]
    cv: Folds | int | Literal[False]
    metric: str


class OneClassifier(Learning, total=False):
    params: Mapping[str, Any]
    grid: Literal["auto"] | Mapping[str, Sequence[Any]] | None


class SeveralClassifiers(Learning, total=False):
    classifiers: Sequence[str]
    time_budget: float


class Notes(TypedDict, total=False):
    description: str | None
    tags: Mapping[str, str]


class Train(OneClassifier, Notes, total=False):
    name: str


class CrossValidate(OneClassifier, total=False):
    include: Sequence[Literal["predictions"]]


class Compare(SeveralClassifiers, total=False):
    include: Sequence[Literal["predictions"]]


class TrainBest(Compare, Notes, total=False):
    name: str
    blend: bool


class Retrain(Train, SeveralClassifiers, total=False):
    classifier: str
    blend: bool


class AddDataset(Reading, TimeSpan, Job, total=False):
    name: str
    rename: bool
    log: str


class Predict(AnyTable, total=False):
    include: Sequence[Literal["scores", "distances", "neighbors", "explanations"]]
    threshold: float
    top: int
    abstain_below: float
    keep: Sequence[str]


class Evaluate(Labelled, total=False):
    include: Sequence[Literal["importance"]]
    threshold: float
    costs: Costs
    by: str


class SetLog(TypedDict, total=False):
    id: str | None
    keep_days: int | None
    on_failure: Literal["refuse", "answer"] | None
    force: bool


class FindPredictions(TimeSpan, total=False):
    id: Label
    id_column: str
    request_id: str
    include: Sequence[Literal["explanations"]]


class ErasePredictions(TypedDict, total=False):
    id_column: str
    force: bool
    forget_machines: bool


class AddOutcomes(AnyTable, Job, total=False):
    target: str
    id_column: str
    time: str | None
    timezone: str


class FindEvents(TypedDict, total=False):
    model: str
    actor: str
    action: str
    since: Time


class Health(TimeSpan, total=False):
    every: Literal["hour", "day", "week", "month"]
    version: int
    alias: str


class Drift(AnyTable, total=False):
    groups: str


class Challenge(Labelled, Job, total=False):
    metric: str
    groups: str
    by: str
    promote: bool
    force: bool


class RefreshOptions(TypedDict, total=False):
    alias: str
    dataset: str | None
    min_outcomes: int
    promote: bool


class Refresh(RefreshOptions, Job, total=False):
    pass
