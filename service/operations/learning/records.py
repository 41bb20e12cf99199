"""What is stored for a version: its record, which callers read, and its artifact, which answers them."""

from typing import Any, NotRequired, TypedDict

from models.data.frame import Label
from models.pipeline.state import State
from models.selection import ValidationReport
from models.selection.best_model import Standing
from models.selection.scoring.curves import Curves
from models.selection.scoring.report import WarningJson
from service.operations.learning.requests import TrainingRequest
from service.tables import StoredSchema


class NewRecord(TypedDict):
    """A record before the registry has numbered it."""

    classifier: str
    task: str
    params: dict[str, Any]
    options: dict[str, Any]
    recipe: NotRequired[TrainingRequest]  # versions from before 0.3.0 have none
    target: str | None
    classes: tuple[Label, ...] | None
    positive: Label | None
    threshold: float | None
    probabilities: bool
    features: list[dict[str, str]]
    terms: NotRequired[dict[str, int]]
    rows: int
    dataset: str | None
    data_sha256: str
    converged: bool
    validation: ValidationReport | None
    warnings: list[WarningJson]
    members: NotRequired[list[dict[str, Any]]]  # of a blend
    leaderboard: NotRequired[list[Standing]]  # if /v1/train chose the model


class PlotData(TypedDict):
    curves: Curves
    sample: State


class Artifact(TypedDict):
    fitted: State
    schema: StoredSchema
    plot_data: PlotData
    profile: State | None
