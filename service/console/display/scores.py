"""What a version's scores mean, in words that a newcomer can act on."""

from typing import NamedTuple

from models.selection import ValidationReport
from models.selection.planning.scheme import Doubt, FoldChoice, Scheme
from models.selection.scoring.metrics import BY_NAME
from service.console.display.formats import brief, number, percent
from service.console.forms import Options
from service.store.registry.records import Version

_RARE_SHARE = 0.2  # below it, always saying no looks accurate

MEANINGS = {
    "accuracy": "The share of right answers",
    "balanced_accuracy": "Accuracy, with every class counting alike",
    "precision": "Of the rows given a class, the share that have it",
    "recall": "Of a class's rows, the share that are found",
    "f1": "Precision and recall in one figure",
    "mcc": "How well answers and truth agree, from -1 to 1",
    "roc_auc": "How well it ranks rows; 0.5 is chance",
    "average_precision": "Precision, averaged over all cut-offs",
    "log_loss": "The error of its probabilities, hardest on sure mistakes",
    "brier": "The squared error of its probabilities",
    "cost": "The cost of its mistakes, for each row",
    "rmse": "The typical error, with large ones counting more",
    "mae": "The average error",
    "r2": "The share of the variation that it explains",
}


class Headline(NamedTuple):
    grade: str
    evidence: str  # the rest of the sentence
    beats_guessing: bool


class CutOff(NamedTuple):
    threshold: float
    share: float | None
    recall: float | None
    precision: float | None
    is_own: bool


class OtherWay(NamedTuple):
    """Other folds that a version could have been validated on."""

    rows: str  # those that they would hold out
    options: Options  # for a retraining that uses them
    doubt: Doubt | None  # None if they only overrule what was found


def better_way(metric: str) -> str:
    return "higher" if BY_NAME[metric].sign > 0 else "lower"


def held_out_rows(kind: str | None, column: str | None) -> str:
    """Say which rows the scores of a kind of folds come from."""
    if kind == "time":
        return f"later rows, by “{brief(column)}”"
    if kind == "groups":
        return f"rows with a new “{brief(column)}”" if column else "rows of which it had seen no copy"
    return "blocks of neighbouring rows" if kind == "consecutive" else "rows held out at random"


def validated_on(version: Version, validation: ValidationReport) -> str:
    """Say which rows a version's scores come from. Before 0.4.0, only its options told that."""
    given = version["options"].get("cv") or {}
    scheme = validation.get("scheme")
    if scheme and scheme["kind"] != "shuffled":
        return held_out_rows(scheme["kind"], scheme["column"])
    if kind := next((kind for kind in ("time", "groups") if given.get(kind)), None):
        return held_out_rows(kind, given[kind])
    return held_out_rows("consecutive" if given.get("shuffle") is False else "shuffled", None)


def finding(scheme: Scheme) -> str:
    """Say what was found in a table, and what follows for its validation."""
    column = f"“{brief(scheme['column'])}”"
    if scheme["kind"] == "time":
        return f"{column} was found to be the table's clock, so a model is scored on later rows."
    if scheme["column"] is None:
        return "Many rows were found to be copies, so a model is scored on rows of which it saw no copy."
    return f"Rows with the same {column} were found to belong together, so a model is scored on new ones."


def other_ways(version: Version) -> list[OtherWay]:
    """List the folds that a version's validation had doubts about, or those that overrule its finding."""
    validation = version["validation"]
    if not validation or "scheme" not in validation:
        return []
    ways = [
        OtherWay(held_out_rows(doubt["kind"], doubt["column"]), _retraining_on(doubt["cv"], version), doubt)
        for doubt in validation["doubts"]
    ]
    if validation["scheme"]["inferred"]:
        ways.append(
            OtherWay(held_out_rows("shuffled", None), _retraining_on({"shuffle": True}, version), None)
        )
    return ways


def _retraining_on(choice: FoldChoice, version: Version) -> Options:
    recipe = version["recipe"]
    kept = {name: value for name, value in recipe.get("cv", {}).items() if name in ("folds", "seed")}
    options: Options = {"cv": kept | dict(choice)}
    if choice.get("groups") in recipe["features"]:  # nothing learned about an entity helps with a new one
        options["features"] = [name for name in recipe["features"] if name != choice["groups"]]
    return options


def headline(version: Version) -> Headline | None:
    """Compare a version with guessing, by the figure that is easiest to picture. None if it has no scores."""
    validation = version["validation"]
    if validation is None:
        return None
    rows = validated_on(version, validation)
    metric, guess = _yardstick(version, validation)
    value = validation["metrics"].get(metric)
    positive = f"“{brief(version['positive'])}”"
    if value is None and metric == "precision":
        return Headline(
            "No better than guessing at this cut-off", f"on {rows}, it never says {positive}", False
        )
    if value is None or guess is None:
        return None
    if metric == "mae":
        claim = f"it is off by {number(value, 3)} on average"
        rival = f"always guessing the mean is off by {number(guess, 3)}"
    elif metric == "precision":
        claim = f"it finds {percent(validation['metrics']['recall'])} of the {positive} rows"
        claim += f" and is right {percent(value)} of the times that it says so"
        rival = f"a guess would be right {percent(guess)} of the time"
    else:
        claim = f"it is right {percent(value)} of the time"
        rival = f"always guessing the commonest class is right {percent(guess)}"
    evidence = f"on {rows}, {claim}, where {rival}"
    sign = BY_NAME[metric].sign
    if sign * (value - guess) <= 0:
        return Headline("No better than guessing", evidence, False)
    if any(
        end is not None and sign * (end - guess) <= 0 for end in validation["intervals"].get(metric) or ()
    ):
        return Headline("Not clearly better than guessing", evidence, False)
    if validation.get("doubts"):
        return Headline("Perhaps better than guessing", evidence, False)
    return Headline("Better than guessing", evidence, True)


def _yardstick(version: Version, validation: ValidationReport) -> tuple[str, float | None]:
    """Return the metric by which to tell a newcomer how good a version is, and what guessing scores by it."""
    positives = _positive_share(version, validation)
    if positives is not None and positives < _RARE_SHARE:
        return "precision", positives
    metric = "accuracy" if version["classes"] else "mae"
    return metric, validation["baseline"].get(metric)


def _positive_share(version: Version, validation: ValidationReport, predicted: bool = False) -> float | None:
    """Return the share of held-out rows that are of the positive class, or that were `predicted` to be."""
    matrix = validation.get("confusion_matrix")
    if version["positive"] is None or not version["classes"] or not matrix:
        return None
    positive = version["classes"].index(version["positive"])
    counts = [row[positive] for row in matrix] if predicted else matrix[positive]
    return sum(counts) / sum(map(sum, matrix))


def cut_offs(version: Version) -> list[CutOff]:
    """List what each cut-off would give, the highest first. The version's own is always among them."""
    validation = version["validation"]
    if not (validation and (points := validation.get("operating_points"))):
        return []
    threshold = 0.5 if version["threshold"] is None else version["threshold"]
    others = [
        CutOff(point["threshold"], point["share"], point["recall"], point["precision"], False)
        for point in points
        if percent(point["threshold"]) != percent(threshold)
    ]
    flagged = _positive_share(version, validation, predicted=True)
    own = CutOff(
        threshold, flagged, validation["metrics"]["recall"], validation["metrics"]["precision"], True
    )
    return sorted([*others, own], key=lambda each: -each.threshold)
