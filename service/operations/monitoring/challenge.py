"""A challenge: two versions compared on the same labelled rows, which neither was trained on."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, NotRequired, Required

import numpy as np

from models import selection
from models.data.problem import Problem
from models.errors import AnswerWarning, WarningJson, as_json
from models.monitoring.ties import Ties
from models.monitoring.verdicts import (
    FEWEST_RARE_ROWS,
    FEWEST_ROWS,
    Pair,
    Verdict,
    is_enough,
    paired_verdict,
    pairs_of,
    verdict_on_goal,
)
from models.selection.evaluation import Segments, rows_by_level, score_rows
from models.selection.planning.study import default_metric
from models.selection.scoring.metrics import BY_NAME, NEED_PROBABILITIES
from service.actor import Actor
from service.errors import ApiError
from service.jobs import JobContext
from service.operations.access import check_model, command, require_scope
from service.operations.envelope import Envelope, table_of
from service.operations.jobs import Queued, submit
from service.operations.service import Service
from service.operations.serving.served_model import ServedModel
from service.operations.shapes import OneOf, Pattern
from service.operations.shapes.common import REF_HELP, LabelledTable
from service.operations.sources import TableSource
from service.operations.ties import Groups, TieColumns
from service.store import Store
from service.store.registry.aliases import check_stands_in
from service.store.registry.names import REF, parse_ref
from service.store.registry.records import Version
from service.tables import Limits, Table, labelled_problem, segments_of


class ChallengeRequest(LabelledTable, total=False):
    champion: Required[Annotated[str, Pattern(REF, "Must be a version's ID, an alias or a name."), REF_HELP]]
    metric: Annotated[str, OneOf(BY_NAME), "What to compare. Default: what the champion was trained for."]
    groups: Groups
    by: Annotated[str, "A column; the two are also compared within each of its levels."]
    promote: Annotated[bool, "Move the champion's alias if the verdict is `better`. Needs an admin key."]
    force: Annotated[bool, "Promote even a version that cannot stand in for the champion."]


class ChallengeJob(ChallengeRequest):
    """The request, with the two versions as they were when it arrived."""

    challenger_id: str
    champion_id: str


class SegmentVerdict(Verdict):
    level: str | None


class Challenge(Verdict):
    model: str
    champion: str
    left_out: Annotated[int, "Rows that either version was trained on."]
    segments: NotRequired[list[SegmentVerdict]]
    promoted: bool
    warnings: list[WarningJson]


@command("train")
def challenge_champion(
    service: Service, actor: Actor, ref: str, request: ChallengeRequest, envelope: Envelope
) -> Queued[Challenge]:
    """Compare this version with a champion on labelled rows that neither was trained on."""
    if request.get("promote"):
        require_scope(actor, "admin", "Promoting a version")
    check_model(actor, request["champion"])
    challenger = service.store.models.record(ref)
    champion = service.store.models.record(request["champion"])
    _check_pair(challenger, champion, request)
    job = {**request, "challenger_id": challenger["id"], "champion_id": champion["id"]}
    return submit(service, actor, "challenge", job, envelope, table_of(service, actor, request, envelope))


def _check_pair(challenger: Version, champion: Version, request: ChallengeRequest) -> None:
    """Refuse a pair that cannot be compared, or promoted as the request asks."""
    for key in ("classes", "positive"):
        if challenger[key] != champion[key]:
            message = (
                f"{challenger['id']} has the {key} {challenger[key]!r:.200} and {champion['id']} has "
                f"{champion[key]!r:.200}, so their scores cannot be compared."
            )
            raise ApiError.at(422, message, field="champion")
    if metric := request.get("metric"):
        selection.check_metric(metric, champion["classes"] is None)
        if metric in NEED_PROBABILITIES and not (challenger["probabilities"] and champion["probabilities"]):
            raise ApiError.at(422, f"{metric} needs probabilities from both versions.", field="metric")
        if metric == "cost" and not any("costs" in each["options"] for each in (champion, challenger)):
            raise ApiError.at(422, "Neither version was trained with `costs`.", field="metric")
    name, _, alias = parse_ref(request["champion"])
    if request.get("promote"):
        if alias is None or name != challenger["name"]:
            message = f"To promote, `champion` must be an alias, as in {challenger['name']}@production."
            raise ApiError.at(422, message, field="champion")
        if not request.get("force"):
            check_stands_in(challenger, champion)


def run_challenge(context: JobContext, request: ChallengeJob) -> Challenge:
    store = context.store
    models = [ServedModel.load(store, id) for id in (request["challenger_id"], request["champion_id"])]
    source = TableSource.of(request, context.upload, store)
    table = source.table(Limits.of(context.settings), models[0].schema)
    tie_columns = TieColumns.in_use(store, models[::-1], request.get("groups"))
    is_seen = source.sha256() in [model.record["data_sha256"] for model in models]
    contest = Contest.of(models, table, tie_columns, request.get("target"), np.full(len(table), is_seen))
    answer = contest.decide(request.get("metric"))
    if "by" in request:
        segments = Segments(*segments_of(table, models[0].schema, request["by"], contest.problems[0]))
        answer["segments"] = [
            {"level": level, **paired_verdict(contest.score(rows), answer["metric"])}
            for level, rows in rows_by_level(segments).items()
        ]
    if request.get("promote") and answer["verdict"] == "better":
        answer["promoted"] = _promote(store, request, context.actor)
        if not answer["promoted"]:
            message = f"{request['champion']} moved during the challenge, and was left where it is."
            answer["warnings"] += as_json([AnswerWarning("alias_moved", message)])
    return answer


class Contest(NamedTuple):
    """A challenger and a champion, and the rows that both can score and neither was trained on."""

    models: Sequence[ServedModel]
    problems: Sequence[Problem]  # the same rows, as each model reads them
    ties: Ties
    left_out: int
    warnings: list[AnswerWarning]

    @classmethod
    def of(
        cls,
        models: Sequence[ServedModel],
        table: Table,
        tie_columns: TieColumns,
        target: str | None,
        trained_on: np.ndarray,
    ) -> "Contest":
        """`trained_on` marks the rows that are already known to be unfit. The profiles find others."""
        if target is None and table.labels is None:
            target = models[0].schema.target or models[1].schema.target
        problems, warnings = [], []
        labelled = np.zeros(len(table), int)
        trained_on = trained_on.copy()
        for model in models:
            problem, remarks = labelled_problem(table, model.schema, model.fitted.classes, target)
            problems.append(problem)
            warnings += remarks
            labelled[problem.row_numbers] += 1
            if model.profile:
                trained_on[problem.row_numbers] |= model.profile.trained_on(problem.frame)
            else:
                message = f"{model.id} has no training profile, so its training rows are not left out."
                warnings.append(AnswerWarning("no_profile", message))
        kept = (labelled == len(models)) & ~trained_on
        if not kept.any():
            message = "One of the two versions was trained on every labelled row."
            advice = "Send rows that neither has seen."
            raise ApiError.at(422, message, field="rows", advice=advice, code="no_unseen_rows")
        if left_out := int(np.count_nonzero(trained_on)):
            message = f"{left_out:,} row(s) that one of the two versions was trained on were left out."
            warnings.append(AnswerWarning("trained_on_rows", message))
        problems = [problem.take(np.flatnonzero(kept[problem.row_numbers])) for problem in problems]
        ties = tie_columns.read(table, problems[1].frame, problems[1].row_numbers)
        if profile := models[1].profile:
            ties = ties._replace(entities=(*ties.entities, profile.copies(problems[1].frame)))
        return cls(models, problems, ties, left_out, warnings)

    def decide(self, metric: str | None = None) -> Challenge:
        """Compare by the metric. Without one, the champion's goal comes first, if it has one."""
        pairs = self.score(np.arange(len(self.problems[0])))
        goal = self._threshold()
        by_goal = verdict_on_goal(pairs, goal) if metric is None and isinstance(goal, Mapping) else None
        warnings = list(self.warnings)
        if not is_enough(pairs[0][0].truth):
            message = (
                f"A verdict takes {FEWEST_ROWS} rows, {FEWEST_RARE_ROWS} of them outside the commonest class."
            )
            warnings.append(AnswerWarning("too_few_rows", message))
        return {
            "model": self.models[0].id,
            "champion": self.models[1].id,
            **(by_goal or paired_verdict(pairs, metric or self._default_metric())),
            "left_out": self.left_out,
            "promoted": False,
            "warnings": as_json(warnings),
        }

    def score(self, rows: np.ndarray) -> list[Pair]:
        challenger, champion = (
            score_rows(model.fitted, problem.take(rows), None, self._costs())
            for model, problem in zip(self.models, self.problems, strict=True)
        )
        return pairs_of(challenger, champion, self.ties.take(rows))

    def _default_metric(self) -> str:
        # Accuracy hides rare classes, and a model that was given a threshold was not meant to maximise it.
        reports = [model.record["validation"] for model in self.models]
        first, second = (report["metric"] if report else None for report in reports)
        if first and first == second != "accuracy" and "costs" not in self.models[1].record["options"]:
            return first
        if self._threshold() is not None:
            return "average_precision"
        return default_metric(self.problems[0], self._costs())

    def _threshold(self) -> float | Mapping[str, float] | None:
        """Return the threshold, or the goal for one, that the champion was trained with."""
        return self.models[1].record.get("recipe", {}).get("threshold")

    def _costs(self) -> Mapping[str, float] | None:
        challenger, champion = (model.record["options"].get("costs") for model in self.models)
        return champion or challenger


def _promote(store: Store, request: ChallengeJob, actor: Actor) -> bool:
    """Move the alias, unless it has moved meanwhile. A job that runs again finds its own move made."""
    name, _, alias = parse_ref(request["champion"])
    version = parse_ref(request["challenger_id"]).version
    expected = parse_ref(request["champion_id"]).version
    assert alias and version
    try:  # by force, since the command has checked that the challenger can stand in
        store.aliases.set(name, alias, version, actor.name, expected, force=True)
    except ApiError as error:
        if error.status != 409:
            raise
        return store.aliases.history(name, alias)[0]["version"] == version
    return True
