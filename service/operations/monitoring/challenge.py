"""A challenge: two versions compared on the same labelled rows, which neither was trained on."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from models import selection
from models.data.problem import Problem
from models.errors import AnswerWarning
from models.monitoring.performance import Verdict, paired_verdict
from models.selection.evaluation import Segments, rows_by_level, score_rows
from models.selection.planning.study import default_metric
from models.selection.scoring.metrics import NEED_PROBABILITIES
from models.selection.scoring.report import as_json
from service.errors import ApiError
from service.jobs import JobContext
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.store import Store
from service.store.database.pages import Record
from service.store.registry.aliases import check_stands_in
from service.store.registry.names import parse_ref
from service.tables import Limits, Table, labelled_problem, segments_of


def resolve(store: Store, ref: str, options: Mapping[str, Any], key_name: str) -> Record:
    """Fix the two versions as the request arrives, and refuse a pair that cannot be compared or promoted."""
    challenger, champion = store.models.record(ref), store.models.record(options["champion"])
    for key in ("classes", "positive"):
        if challenger[key] != champion[key]:
            message = (
                f"{challenger['id']} has the {key} {challenger[key]!r:.200} and {champion['id']} has "
                f"{champion[key]!r:.200}, so their scores cannot be compared."
            )
            raise ApiError.at(422, message, field="champion")
    if metric := options.get("metric"):
        selection.check_metric(metric, champion["classes"] is None)
        if metric in NEED_PROBABILITIES and not (challenger["probabilities"] and champion["probabilities"]):
            raise ApiError.at(422, f"{metric} needs probabilities from both versions.", field="metric")
        if metric == "cost" and not (_costs(champion) or _costs(challenger)):
            raise ApiError.at(422, "Neither version was trained with `costs`.", field="metric")
    name, _, alias = parse_ref(options["champion"])
    if options.get("promote"):
        if alias is None or name != challenger["name"]:
            message = f"To promote, `champion` must be an alias, as in {challenger['name']}@production."
            raise ApiError.at(422, message, field="champion")
        if not options.get("force"):
            check_stands_in(challenger, champion)
    return {"challenger_id": challenger["id"], "champion_id": champion["id"], "key_name": key_name}


def challenge(context: JobContext, request: Mapping[str, Any]) -> Record:
    store = context.store
    challenger, champion = models = [
        ServedModel.load(store, request[key]) for key in ("challenger_id", "champion_id")
    ]
    source = TableSource.of(request, context.upload, store)
    table = source.table(Limits.of(context.settings), challenger.schema)
    problems, warnings, left_out = _unseen_rows(table, source.sha256(), models, request.get("target"))
    costs = _costs(champion.record) or _costs(challenger.record)
    metric = request.get("metric") or _shared_metric(models) or default_metric(problems[0], costs)

    def compare(rows: np.ndarray) -> Verdict:
        cards = [
            score_rows(model.fitted, problem.take(rows), None, costs)
            for model, problem in zip(models, problems, strict=True)
        ]
        return paired_verdict(cards[0], cards[1], metric)

    overall = compare(np.arange(len(problems[0])))
    answer = {"model": challenger.id, "champion": champion.id, "metric": metric, **overall._asdict()}
    answer |= {"rows": len(problems[0]), "left_out": left_out}
    if "by" in request:
        by_level = rows_by_level(Segments(*segments_of(table, challenger.schema, request["by"], problems[0])))
        answer["segments"] = [
            {"level": level, "rows": len(rows), **compare(rows)._asdict()} for level, rows in by_level.items()
        ]
    answer["promoted"] = False
    if request.get("promote") and overall.verdict == "better":
        answer["promoted"] = _promote(store, request)
        if not answer["promoted"]:
            message = f"{request['champion']} moved during the challenge, and was left where it is."
            warnings.append(AnswerWarning("alias_moved", message))
    return answer | {"warnings": as_json(warnings)}


def _shared_metric(models: list[ServedModel]) -> str | None:
    """Return the metric that both versions were chosen by, but never accuracy, which hides rare classes."""
    first, second = ((model.record["validation"] or {}).get("metric") for model in models)
    return first if first == second != "accuracy" else None


def _costs(record: Record) -> Mapping[str, float] | None:
    return record["options"].get("costs")


def _unseen_rows(
    table: Table, sha256: str, models: list[ServedModel], target: str | None
) -> tuple[list[Problem], list[AnswerWarning], int]:
    """Read the table for each version. Keep the rows that both can score and neither was trained on."""
    if target is None and table.labels is None:
        target = models[0].schema.target or models[1].schema.target
    problems, warnings = [], []
    labelled, trained_on = np.zeros(len(table), int), np.zeros(len(table), bool)
    for model in models:
        problem, remarks = labelled_problem(table, model.schema, model.fitted.classes, target)
        problems.append(problem)
        warnings += remarks
        labelled[problem.row_numbers] += 1
        if model.record["data_sha256"] == sha256:
            trained_on[:] = True
        elif model.profile:
            trained_on[problem.row_numbers] |= model.profile.trained_on(problem.frame)
        else:
            message = f"{model.id} has no training profile, so any rows that it was trained on are counted."
            warnings.append(AnswerWarning("no_profile", message))
    kept = (labelled == len(models)) & ~trained_on
    if not kept.any():
        message = (
            "One of the two versions was trained on every labelled row. Send rows that neither has seen."
        )
        raise ApiError.at(422, message, field="rows")
    if left_out := int(np.count_nonzero(trained_on)):
        message = f"{left_out:,} row(s) that one of the two versions was trained on were left out."
        warnings.append(AnswerWarning("trained_on_rows", message))
    return (
        [problem.take(np.flatnonzero(kept[problem.row_numbers])) for problem in problems],
        warnings,
        left_out,
    )


def _promote(store: Store, request: Mapping[str, Any]) -> bool:
    """Move the alias, unless it has moved meanwhile. A job that runs again finds its own move made."""
    name, _, alias = parse_ref(request["champion"])
    version, expected = (parse_ref(request[key]).version for key in ("challenger_id", "champion_id"))
    assert alias and version
    try:  # by force, since `resolve` has checked that the challenger can stand in
        store.aliases.set(name, alias, version, request["key_name"], expected, force=True)
    except ApiError as error:
        if error.status != 409:
            raise
        return store.aliases.history(name, alias)[0]["version"] == version
    return True
