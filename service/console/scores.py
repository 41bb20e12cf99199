"""What a version's scores mean, in words that a newcomer can act on."""

from typing import NamedTuple

from models.selection.scoring.metrics import BY_NAME
from service.console.formats import brief, number, percent
from service.store.database.pages import Record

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


def better_way(metric: str) -> str:
    return "higher" if BY_NAME[metric].sign > 0 else "lower"


def held_out_rows(version: Record) -> str:
    """Say which rows the scores come from."""
    scheme = version["validation"].get("scheme") or _scheme_in(version["options"].get("cv") or {})
    if scheme["kind"] == "time":
        return f"later rows, by “{brief(scheme['column'])}”"
    if scheme["kind"] == "groups" and scheme["column"]:
        return f"rows with a new “{brief(scheme['column'])}”"
    return "rows held out at random" if scheme["kind"] == "shuffled" else "rows that it had not seen"


def _scheme_in(cv: Record) -> Record:
    """Return the scheme of a version from before records named theirs."""
    kind = next((kind for kind in ("time", "groups") if cv.get(kind)), "unknown")
    return {"kind": kind, "column": cv.get(kind)}


def headline(version: Record) -> Headline:
    """Compare a validated version with guessing, by the figure that is easiest to picture."""
    validation = version["validation"]
    metrics = validation["metrics"]
    positives = _positive_share(version)
    if not version["classes"]:
        metric = "mae"
        guess = validation["baseline"][metric]
        claim = f"it is off by {number(metrics[metric], 3)} on average"
        rival = f"always guessing the mean is off by {number(guess, 3)}"
    elif positives is not None and positives < _RARE_SHARE:
        metric = "precision"
        guess = positives
        positive = f"“{brief(version['positive'])}”"
        if metrics[metric] is None:
            evidence = f"on {held_out_rows(version)}, it never says {positive}"
            return Headline("No better than guessing at this cut-off", evidence, False)
        claim = f"it finds {percent(metrics['recall'])} of the {positive} rows"
        claim += f" and is right {percent(metrics[metric])} of the times that it says so"
        rival = f"a guess would be right {percent(guess)} of the time"
    else:
        metric = "accuracy"
        guess = validation["baseline"][metric]
        claim = f"it is right {percent(metrics[metric])} of the time"
        rival = f"always guessing the commonest class is right {percent(guess)}"
    evidence = f"on {held_out_rows(version)}, {claim}, where {rival}"
    sign = BY_NAME[metric].sign
    if sign * (metrics[metric] - guess) <= 0:
        return Headline("No better than guessing", evidence, False)
    ends = [end for end in validation["intervals"].get(metric) or () if end is not None]
    if any(sign * (end - guess) <= 0 for end in ends):
        return Headline("Not clearly better than guessing", evidence, False)
    return Headline("Better than guessing", evidence, True)


def _positive_share(version: Record, predicted: bool = False) -> float | None:
    """Return the share of held-out rows that are of the positive class, or that were `predicted` to be."""
    matrix = version["validation"].get("confusion_matrix")
    if version["positive"] is None or not matrix:
        return None
    positive = version["classes"].index(version["positive"])
    counts = [row[positive] for row in matrix] if predicted else matrix[positive]
    return float(sum(counts) / sum(map(sum, matrix)))


def cut_offs(version: Record) -> list[CutOff]:
    """List what each cut-off would give, the highest first. The version's own is always among them."""
    validation = version["validation"]
    if not (validation and validation.get("operating_points")):
        return []
    own = 0.5 if version["threshold"] is None else version["threshold"]
    others = [
        CutOff(point["threshold"], point["share"], point["recall"], point["precision"], False)
        for point in validation["operating_points"]
        if percent(point["threshold"]) != percent(own)
    ]
    metrics = validation["metrics"]
    flagged = _positive_share(version, predicted=True)
    return sorted(
        [*others, CutOff(own, flagged, metrics["recall"], metrics["precision"], True)], reverse=True
    )
