"""A learning job's table and options, read and made ready for the mathematics."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

from models import selection
from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, WarningJson, as_json
from models.selection.planning.scheme import FoldChoice
from service.jobs import JobContext
from service.operations.learning.embedding import Embedded, embed_texts
from service.operations.learning.folds import with_folds
from service.operations.learning.options import TrainingRequest
from service.operations.learning.requests import plan_of, recipes_of, roles_of
from service.operations.learning.strings import with_strings
from service.operations.sources import TableSource
from service.tables import Limits, TableSchema, build_problem

Report = TypeVar("Report", bound=selection.ValidationReport)

MOST_NUMBERED_CLASSES = 12  # digits, grades and months have no more


@dataclass(frozen=True)
class Inputs:
    kind: str  # of the job
    request: TrainingRequest
    source: TableSource
    problem: Problem  # with the times or the groups that its folds follow
    schema: TableSchema
    warnings: list[AnswerWarning]  # from reading the table
    table_rows: int  # the problem lacks those without a label
    recipes: list[Recipe]
    plan: selection.Plan
    chosen_folds: FoldChoice  # what the table settled, of the options of `cv`
    embedded: Embedded | None

    @classmethod
    def read(cls, context: JobContext, kind: str, request: TrainingRequest) -> "Inputs":
        limits = Limits.of(context.settings)
        source = TableSource.of(request, context.upload, context.store)
        table = source.table(limits)
        problem, schema, warnings = build_problem(table, roles_of(request), limits)
        if "task" not in request:
            warnings = warnings + _doubts_about_task(problem)
        recipes = recipes_of(request, context.settings)
        plan = plan_of(kind, request, context.settings)
        (problem, plan, chosen), schema = with_folds(table, problem, schema, request, plan)
        recipes = with_strings(table, problem, request, recipes)
        if embedded := embed_texts(context, kind, request, problem.frame):
            checksum = embedded.encoder["sha256"] if embedded.encoder else None
            recipes = [replace(recipe, sentence_encoder=checksum) for recipe in recipes]
            warnings = warnings + embedded.warnings
        return cls(
            kind, request, source, problem, schema, warnings, len(table), recipes, plan, chosen, embedded
        )

    def on_table_rows(self, report: Report) -> Report:
        """Put the report's out-of-fold answers, in place, on the table's rows. Unlabelled rows get None."""
        for key in ("predictions", "probabilities"):
            if key in report:
                by_row: dict[int, Any] = dict(
                    zip(self.problem.row_numbers.tolist(), report[key], strict=True)
                )
                report[key] = [by_row.get(row) for row in range(self.table_rows)]
        return report

    def with_table_warnings(self, warnings: list[WarningJson]) -> list[WarningJson]:
        """Return the table's warnings followed by these."""
        return as_json(self.warnings) + warnings


def _doubts_about_task(problem: Problem) -> list[AnswerWarning]:
    """Warn of a target whose classes are so many numbers that they may well be amounts."""
    classes = problem.classes or ()
    if len(classes) <= MOST_NUMBERED_CLASSES or not all(type(label) in (int, float) for label in classes):
        return []
    message = (
        f"The target's {len(classes):,} different numbers were taken as classes. If they are amounts or "
        "counts, set `task` to 'regression'."
    )
    return [AnswerWarning("numbered_classes", message)]
