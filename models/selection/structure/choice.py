"""Puts the rules together: looks for each structure, chooses the folds, and measures the doubts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem
from models.errors import InvalidInput
from models.selection.planning.folds import make_folds
from models.selection.planning.plan import Plan
from models.selection.planning.scheme import Doubt, FoldChoice, Kind, Scheme
from models.selection.structure.clock import find_clocks
from models.selection.structure.copies import find_copies
from models.selection.structure.doubts import measure_doubt
from models.selection.structure.entities import find_entities
from models.selection.structure.findings import FEWEST_ROWS, Column, Finding, columns_of, spread_over
from models.selection.structure.names import says_entity
from models.selection.structure.neighbours import find_alike_neighbours

MOST_TRAITS = 12  # feature columns in which rows are compared
LEAST_BLOCK = 0.01  # of the rows, to learn from first and to score
MOST_UNLEARNED = 0.25  # the share of held-out rows whose class their fold never trained on
MOST_DOUBTS_OF_A_KIND = 2


class Choice(NamedTuple):
    problem: Problem  # with the times or the groups that were found
    plan: Plan
    option: FoldChoice  # the `cv` that repeats the choice; empty if only looking again can


def choose_folds(problem: Problem, plan: Plan, left_out: Frame | None = None) -> Choice:
    """Choose the folds for a caller who has not. `left_out` has the rows' columns that are no features."""
    if len(problem) < FEWEST_ROWS:
        return Choice(problem, plan, {})  # a retraining may have rows enough to look at
    columns = columns_of(problem.frame) + (columns_of(left_out) if left_out else [])
    traits = [_target_trait(problem), *_some_numbers(problem.frame)]
    clocks, entities = _clocks_and_entities(columns, traits)

    chosen = next((each for each in clocks + entities if _is_usable(each, problem, plan)), None)
    if chosen is None or chosen.kind == "groups":
        copies = find_copies(problem)
        if copies and _is_usable(copies, problem, plan) and not _says_more(chosen, copies):
            chosen = copies

    if chosen is None:
        doubtful = clocks[:MOST_DOUBTS_OF_A_KIND] + entities[:MOST_DOUBTS_OF_A_KIND]
        doubts = _measured(problem, doubtful) or _measured(problem, [find_alike_neighbours(problem, traits)])
        return Choice(problem, replace(plan, doubts=doubts), {"shuffle": True})
    problem, plan = chosen.applied_to(problem, plan)
    # Later rows may be of the same entities or of new ones, and only the caller knows which.
    doubts = _measured(problem, entities[:MOST_DOUBTS_OF_A_KIND]) if chosen.kind == "time" else ()
    plan = replace(plan, inferred=True, doubts=doubts)
    return Choice(problem, plan, chosen.option if chosen.suits_cv else {})


def evident_scheme(frame: Frame) -> Scheme | None:
    """Return the clock or the entity that a table shows before any target is chosen, if it shows one."""
    if len(frame) < FEWEST_ROWS:
        return None
    no_target = np.zeros(len(frame))
    clocks, entities = _clocks_and_entities(columns_of(frame), [no_target, *_some_numbers(frame)])
    for finding in clocks + entities:
        if finding.certain:
            kind: Kind = "time" if finding.kind == "time" else "groups"
            return {"kind": kind, "column": finding.column, "inferred": True}
    return None


def _clocks_and_entities(
    columns: Sequence[Column], traits: Sequence[np.ndarray]
) -> tuple[list[Finding], list[Finding]]:
    entities = find_entities(columns, traits)
    clocks = find_clocks(columns, entities[0].values if entities and entities[0].certain else None)
    # The rows of a numbered week stand together too.
    of_clocks = {clock.column for clock in clocks}
    return clocks, [entity for entity in entities if entity.column not in of_clocks]


def _says_more(entities: Finding | None, copies: Finding) -> bool:
    """Return whether there are entities, and they are not just copies that stand next to each other."""
    if entities is None or entities.values is None or copies.values is None:
        return False
    is_coarser = entities.values.max() < 0.9 * copies.values.max()
    return bool(is_coarser) or says_entity(entities.column or "")


def _target_trait(problem: Problem) -> np.ndarray:
    """Return the target as a number: for classes, whether a row is in the commoner half of them."""
    if problem.classes is None:
        return problem.target
    sizes = np.bincount(problem.target)
    by_size = np.argsort(-sizes, kind="stable")
    commoner = by_size[: max(np.searchsorted(np.cumsum(sizes[by_size]), len(problem) / 2, "right"), 1)]
    return np.isin(problem.target, commoner)


def _some_numbers(frame: Frame) -> list[np.ndarray]:
    """Return a few of the columns of numbers, from all over the table."""
    columns = list(frame.numbers.T)
    return columns[spread_over(len(columns), MOST_TRAITS)] if columns else []


def _is_usable(finding: Finding, problem: Problem, plan: Plan) -> bool:
    """Return whether the finding is certain, and its folds can be made and leave something to learn.

    They do not if nearly all rows have one date, if each entity is a class of its own, or if one class comes
    wholly after the other.
    """
    if not finding.certain:
        return False
    try:
        folds = make_folds(*finding.applied_to(problem, replace(plan, repeats=1)))
    except InvalidInput:
        return False
    if folds.forward and min(folds.fewest_training_rows, len(folds.rows)) < LEAST_BLOCK * len(problem):
        return False
    if problem.classes is None:
        return True
    learned = folds.training_class_sizes(problem) > 0
    if folds.forward and learned.sum(axis=1).min() < 2:
        return False
    scored = problem.target[folds.rows]
    unlearned = ~learned[folds.fold_of_entry, scored]
    return bool(unlearned.mean() <= MOST_UNLEARNED and scored.min() < scored.max())


def _measured(problem: Problem, findings: Sequence[Finding | None]) -> tuple[Doubt, ...]:
    doubts = [measure_doubt(problem, finding) for finding in findings if finding]
    return tuple(doubt for doubt in doubts if doubt)
