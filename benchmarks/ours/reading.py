"""A file read and typed, as a training job does it."""

from pathlib import Path

from benchmarks.task import Task
from service import tables


def read_csv(path: str, target: str) -> Task:
    tables.warm_up()
    limits, roles = tables.Limits(), tables.Roles(target=target)
    return Task(
        lambda: tables.build_problem(tables.read_file(Path(path), tables.Reading(), limits), roles, limits),
        lambda learnable: f"{len(learnable.problem):,} rows",
    )
