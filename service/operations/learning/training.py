"""Trains the model that a job's inputs ask for, within its time."""

from models import selection
from models.data.problem import Problem
from service.jobs import JobContext
from service.operations.learning.inputs import Inputs
from service.operations.learning.publishing import Unpublished, version_of
from service.operations.learning.requests import DEFAULT_BUDGET_SECONDS, skips_validation
from service.tables import TableSchema

CELLS_PER_EXTRA_SECOND = 100_000
CELLS_PER_TEXT = 10  # even a short message has about so many words
MOST_OF_JOB_TIME = 0.9  # a budget leaves the rest for the answer


def train_version(context: JobContext, inputs: Inputs) -> Unpublished:
    """Train one classifier, or for /v1/train the best model."""
    parts = context.parts or ()
    if inputs.kind == "train":
        plan = None if skips_validation(inputs.request) else inputs.plan
        return version_of(
            inputs, selection.train(inputs.problem, inputs.recipes[0], plan, context.progress, parts)
        )
    trained, leaderboard = selection.train_best(
        inputs.problem,
        inputs.recipes[0],
        inputs.plan,
        budget_left(context, inputs),
        inputs.request.get("classifiers"),
        inputs.request["blend"],
        context.progress,
        parts,
    )
    return version_of(inputs, trained, leaderboard)


def budget_left(context: JobContext, inputs: Inputs) -> float:
    """Return the seconds that a comparison, or a search for the best model, may still take."""
    default = float(DEFAULT_BUDGET_SECONDS)
    if inputs.kind == "train-best":  # its plan ends by itself, so a large table gets the time that it needs
        default += extra_seconds(inputs.problem, inputs.schema)
    spent = 0 if context.parts is None else context.seconds_spent()
    if inputs.embedded:  # which counts against a budget that the caller gave, and adds to the default
        spent += inputs.embedded.seconds
        default += inputs.embedded.seconds
    return min(inputs.request.get("time_budget", default) - spent, MOST_OF_JOB_TIME * context.seconds_left())


def extra_seconds(problem: Problem, schema: TableSchema) -> float:
    """Return what a table's size adds to the default time budget."""
    texts = len(problem.frame.places("text"))
    cells_per_row = schema.cells_per_row + texts * (CELLS_PER_TEXT - 1)
    outputs = max(len(problem.classes or ()) - 1, 1)
    return len(problem) * cells_per_row * outputs / CELLS_PER_EXTRA_SECOND
