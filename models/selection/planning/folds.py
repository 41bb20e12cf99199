"""Which rows each fold holds out."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from models.data.problem import Problem
from models.errors import InvalidInput
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import INTEGERS
from models.selection.planning.plan import Plan
from models.selection.randomness import generator

NEVER_HELD_OUT = -1
LEAST_FIRST_BLOCK = 0.25  # of an even one, as equal times can make the blocks very uneven


@dataclass(frozen=True)
class Folds:
    """The folds of all repeats, numbered in one series. An *entry* is one row held out by one fold."""

    assignment: np.ndarray  # (repeats, rows) int32: the fold, within its repeat, that holds the row out
    per_repeat: int
    forward: bool = False  # a fold trains only on the rows before it
    leave_one_out: bool = False  # fold i holds out row i

    def __len__(self) -> int:
        return self.per_repeat * len(self.assignment)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each entry's row, fold after fold."""
        orders = [
            _order_by(folds + 1)[np.count_nonzero(folds == NEVER_HELD_OUT) :] for folds in self.assignment
        ]
        return np.concatenate(orders)

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each fold's entries start, and where the last one's end."""
        return np.cumsum(np.concatenate([[0], *(np.bincount(folds + 1)[1:] for folds in self.assignment)]))

    @cached_property
    def fold_of_entry(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def first_repeat(self) -> slice:
        return slice(0, self.starts[self.per_repeat])

    @property
    def fewest_training_rows(self) -> int:
        unused = self.starts[-1] if self.forward else np.diff(self.starts).max()
        return int(self.assignment.shape[1] - unused)

    def entries(self, fold: int) -> slice:
        return slice(self.starts[fold], self.starts[fold + 1])

    def held_out_rows(self, fold: int) -> np.ndarray:
        return self.rows[self.entries(fold)]

    def training_rows(self, fold: int) -> np.ndarray:
        repeat, index = divmod(fold, self.per_repeat)
        folds = self.assignment[repeat]
        return np.flatnonzero(folds < index if self.forward else folds != index)

    def training_class_sizes(self, problem: Problem) -> np.ndarray:
        """Return (folds, classes): how many rows of each class each fold trains on."""
        classes = len(problem.classes or ())
        targets = (problem.target[self.training_rows(fold)] for fold in range(len(self)))
        return np.array([np.bincount(target, minlength=classes) for target in targets])


def check_plan(plan: Plan) -> None:
    for name, count in (("folds", plan.folds), ("inner_folds", plan.inner_folds)):
        if isinstance(count, int) and count < 2:
            raise InvalidInput(f"cv.{name} must be at least 2; got {count}.", field=f"cv.{name}")
    if plan.repeats > 1 and (plan.folds == "loo" or not plan.shuffle):
        raise InvalidInput(
            "Leave-one-out and unshuffled folds are the same in every repeat; leave cv.repeats at 1.",
            field="cv.repeats",
        )


def make_folds(problem: Problem, plan: Plan) -> Folds:
    if problem.times is not None:
        return _forward_folds(problem, problem.times, plan)
    groups = None if problem.groups is None else by_first_appearance(problem.groups)
    members = np.arange(len(problem), dtype=np.int32) if groups is None else groups
    count = _fold_count(plan, int(members.max()) + 1, "rows" if groups is None else "groups")
    if plan.folds == "loo":
        return Folds(members[None], count, leave_one_out=count == len(problem))
    stratified = plan.stratify and problem.classes is not None
    strata = by_first_appearance(problem.target) if stratified else np.zeros(len(problem), np.int32)
    rng = generator(plan.seed) if plan.shuffle else None
    repeats = [
        _split_rows(strata, count, rng) if groups is None else _split_groups(groups, strata, count, rng)
        for _ in range(plan.repeats)
    ]
    assignment, fitted = np.array(repeats, np.int32), min(plan.folds_fitted or count, count)
    assignment[assignment >= fitted] = NEVER_HELD_OUT
    return Folds(assignment, fitted)


def _fold_count(plan: Plan, available: int, things: str, spare: int = 0) -> int:
    """Return the number of folds that `available` rows, groups or times can fill, keeping `spare` back."""
    most = available - spare
    if most < 2:
        raise InvalidInput(
            f"Cross-validation needs at least {2 + spare} {things}; the table has {available}.", field="cv"
        )
    if plan.folds == "loo":
        return most
    if plan.folds > most and not plan.adaptive:
        raise InvalidInput(
            f"{plan.folds} folds need at least {plan.folds + spare} {things}, and there are {available}. "
            f"Ask for {most} folds or fewer.",
            field="cv.folds",
        )
    return min(plan.folds, most)


def _order_by(codes: np.ndarray) -> np.ndarray:
    """Return the stable sorting order of codes from 0. In a narrow type numpy finds it in linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")


def by_first_appearance(codes: np.ndarray) -> np.ndarray:
    """Renumber the codes in order of appearance, so that renaming classes or groups changes no fold."""
    codes = codes - codes.min()
    first_row = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first_row, codes, np.arange(len(codes)))
    return np.argsort(np.argsort(first_row)).astype(np.int32)[codes]


def _split_rows(strata: np.ndarray, count: int, rng: np.random.Generator | None) -> np.ndarray:
    """Deal each stratum's rows to the folds in turn, so that the folds' counts differ by one at most."""
    assignment = np.empty(len(strata), np.int32)
    dealt = 0
    for rows in np.split(_order_by(strata), np.cumsum(np.bincount(strata))[:-1]):
        shares = np.bincount(np.arange(dealt, dealt + len(rows)) % count, minlength=count)
        assignment[rng.permutation(rows) if rng else rows] = np.repeat(np.arange(count), shares)
        dealt += len(rows)
    return assignment


def _split_groups(
    groups: np.ndarray, strata: np.ndarray, count: int, rng: np.random.Generator | None
) -> np.ndarray:
    sizes = np.bincount(groups)
    if rng is None and not strata.any():
        return _split_rows(np.zeros(len(sizes), np.int32), count, None)[groups]
    # Large groups go first, as small ones can then even the folds out; the jitter makes repeats differ.
    priority = sizes * rng.uniform(0.5, 1.5, len(sizes)) if rng else sizes
    starts = np.concatenate([[0], np.cumsum(sizes)])
    order = np.argsort(-priority, kind="stable")
    return _place_groups(order, starts, strata[_order_by(groups)], np.bincount(strata), count)[groups]


@typed_kernel((INTEGERS, INTEGERS, numba.int32[::1], INTEGERS, numba.int64))
def _place_groups(
    order: np.ndarray, starts: np.ndarray, strata: np.ndarray, totals: np.ndarray, count: int
) -> np.ndarray:
    """Put each group in the fold that holds least of the group's strata; among equals, in the smallest."""
    held = np.zeros((count, len(totals)))
    sizes = np.zeros(count)
    placed = np.empty(len(order), np.int32)
    for group in order:
        members = strata[starts[group] : starts[group + 1]]
        best, least = 0, np.inf
        for fold in range(count):
            crowding = 0.0
            for stratum in members:
                crowding += held[fold, stratum] / totals[stratum]
            if crowding < least or (crowding == least and sizes[fold] < sizes[best]):
                best, least = fold, crowding
        for stratum in members:
            held[best, stratum] += 1
        sizes[best] += len(members)
        placed[group] = best
    return placed


def _forward_folds(problem: Problem, times: np.ndarray, plan: Plan) -> Folds:
    """Cut the rows into blocks in time order; the first is never held out. Equal times share a block."""
    if plan.folds == "loo" or plan.repeats > 1 or problem.groups is not None:
        raise InvalidInput(
            "cv.time takes a number of folds, and neither cv.repeats nor cv.groups.", field="cv.time"
        )
    if (unknown := np.isnan(times)).any():
        row = int(problem.row_numbers[unknown.argmax()])
        raise InvalidInput(f"Row {row} has no time; fill it in or drop the row.", field="cv.time", row=row)
    moments = np.unique(times)
    count = _fold_count(plan, len(moments), "distinct times", spare=1)
    cuts = _block_starts(np.sort(times), count)
    if (np.diff(cuts, prepend=moments[0]) == 0).any():  # ties emptied a block, so cut by moments instead
        cuts = _block_starts(moments, count)
    assignment = np.searchsorted(cuts, times, side="right") - 1
    skipped = _folds_with_too_little(problem, assignment, count)
    if count - skipped < 2:  # then the few that would be left are no better
        skipped = 0
    skipped = max(skipped, count - (plan.folds_fitted or count))
    assignment = np.maximum(assignment - skipped, NEVER_HELD_OUT)
    return Folds(assignment.astype(np.int32)[None], count - skipped, forward=True)


def _folds_with_too_little(problem: Problem, assignment: np.ndarray, count: int) -> int:
    """Return how many of the first forward folds would train on one class, or on next to no rows."""
    training_rows = np.cumsum(np.bincount(assignment + 1))
    too_small = int(np.count_nonzero(training_rows < LEAST_FIRST_BLOCK * len(problem) / (count + 1)))
    if problem.classes is None:
        return too_small
    of_other_classes = problem.target != problem.target[assignment.argmin()]
    return max(too_small, int(assignment[of_other_classes].min(initial=count)) + 1)


def _block_starts(ordered: np.ndarray, count: int) -> np.ndarray:
    """Return the first value of each of the last `count` of `count` + 1 equal blocks."""
    return ordered[len(ordered) - len(ordered) // (count + 1) * np.arange(count, 0, -1)]
