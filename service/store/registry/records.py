"""A version's record, and the summary of it that lists show.

This loads the mathematics, which the job worker must not, so the store imports it for type checkers only.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from models.data.frame import ColumnType, Label
from models.errors import WarningJson
from models.selection import ValidationReport
from models.selection.best_model import Standing
from models.selection.scoring.report import MetricValues


class FeatureJson(TypedDict):
    name: str
    type: ColumnType
    length: NotRequired[Annotated[int, "Of a vector."]]


class Member(TypedDict):
    classifier: str
    params: dict[str, Any]
    weight: Annotated[float, "Its share of the published model."]


class NamedEncoder(TypedDict):
    """The sentence encoder by which a version reads its texts."""

    name: str
    sha256: Annotated[str, "Of its weights, which the store keeps."]


class Origin(TypedDict):
    """Where an imported version came from."""

    id: Annotated[str, "Its ID on the other installation."]
    created_at: str
    created_by: str | None
    trained_at: Annotated[str, "Earlier than `created_at` if it had been imported there too."]
    sha256: Annotated[str, "Of the model's file, which is the same on both."]
    release: Annotated[str, "The release of classifyd that wrote the package."]


class Outline(TypedDict):
    """What a record and its summary share: nothing that grows with the columns, classes, folds or grid."""

    classifier: str
    description: str | None
    tags: dict[str, str]
    task: Literal["classification", "regression"]
    params: Annotated[dict[str, Any], "As fitted; null where one does not apply."]
    target: str | None
    positive: Label | None
    threshold: float | None
    probabilities: bool
    rows: int
    dataset: str | None
    data_sha256: str
    converged: bool
    warnings: list[WarningJson]


class NewVersion(Outline):
    """A record before the registry has numbered it."""

    options: Annotated[dict[str, Any], "The request's other options that shaped the fit."]
    recipe: NotRequired[
        Annotated[dict[str, Any], "The request that trains it again, without the table. Absent before 0.3.0."]
    ]
    classes: Annotated[Sequence[Label] | None, "Sorted; null for regression."]
    features: list[FeatureJson]
    terms: NotRequired[Annotated[dict[str, int], "How many terms each text column gave."]]
    validation: ValidationReport | None
    members: NotRequired[Annotated[list[Member], "A blend's models, the heaviest first."]]
    leaderboard: NotRequired[Annotated[list[Standing], "What `/v1/train` tried, the best first."]]
    sentence_encoder: NotRequired[NamedEncoder]
    origin: NotRequired[Origin]


class Registration(TypedDict):
    id: str
    name: str
    version: int
    created_at: str
    created_by: Annotated[str | None, "The name of the key that made it; null before 0.4.0."]


class StoredVersion(NewVersion, Registration):
    pass


class Version(StoredVersion):
    aliases: list[str]


class ValidationSummary(TypedDict):
    metric: str
    metrics: MetricValues
    positive: Label | None
    correction: NotRequired[str]
    meaning: NotRequired[str]


class VersionSummary(Outline, Registration):
    validation: ValidationSummary | None
    aliases: list[str]
    alias_versions: Annotated[dict[str, int], "The version that each alias of this name points at."]


def trained_at(record: StoredVersion) -> str:
    """Return when a version was trained, on whichever installation that was."""
    return record["origin"]["trained_at"] if "origin" in record else record["created_at"]
