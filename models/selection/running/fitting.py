"""Fits candidates fold by fold, features included, through whatever shortcut the algorithm offers."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial
from models.algorithms.shared.params import Params
from models.data.encodings import Encoding
from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, check_deadline, seconds_left, time_budget
from models.numerics.runtime.threads import thread_count
from models.pipeline import leave_one_out_rescale, prepare
from models.selection.planning.grid import Candidate
from models.selection.planning.study import FitCounter, Study
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.schedule import run_folds

MOST_TIME_SHARES = 20  # a hurried fold gets no less than one of these, however many folds follow
SHARE_FOR_FITTING = 0.9  # of a hurried search's time; the rest is for calibrating and scoring


def fit_folds(
    study: Study,
    candidates: Sequence[Candidate],
    folds: range,
    counter: FitCounter,
    allow_partial: bool = False,
) -> OutOfFold:
    """The candidates' answers in these folds.

    When `allow_partial`, running out of time is no error. Each fold has a share of the time, the candidates
    that it does not reach are dropped from later folds, and the result shows which were fitted in all.
    """
    fitter = Fitter(study, candidates, OutOfFold(study, len(candidates)), counter)
    pending = fitter.leave_each_out(folds) if study.folds.leave_one_out else list(folds)
    due = ~fitter.out_of_fold.fitted
    unstarted = count(len(pending), -1)

    def run(fold: int) -> int:
        return fitter.fit_fold(fold, np.flatnonzero(due[:, fold]).tolist())

    def run_in_share(fold: int) -> int:
        first = fold == pending[0]
        waves = math.ceil(next(unstarted) / (1 if first else thread_count()))
        with suppress(OutOfTime), time_budget(seconds_left() / min(waves, MOST_TIME_SHARES)):
            if first and len(candidates) > 1:  # or a classifier might be judged on its grid's far corner
                fitter.fit_fold(fold, [_nearest_defaults(study.algorithm, candidates)])
            run(fold)
        due[~fitter.out_of_fold.fitted[:, fold]] = False
        return fitter.encoded_bytes

    with time_budget(SHARE_FOR_FITTING * seconds_left() if allow_partial else math.inf):
        run_folds(run_in_share if allow_partial else run, pending)
    return fitter.out_of_fold


def _nearest_defaults(algorithm: Algorithm, candidates: Sequence[Candidate]) -> int:
    matches = [
        sum(each.params[param.name] == param.default for param in algorithm.params) for each in candidates
    ]
    return matches.index(max(matches))


@dataclass
class Fitter:
    study: Study
    candidates: Sequence[Candidate]
    out_of_fold: OutOfFold
    counter: FitCounter
    encoded_bytes: int = 0

    def fit_fold(self, fold: int, wanted: Sequence[int]) -> int:
        # One that failed elsewhere is still tried: a sweep must not depend on which fold ended first.
        hopeless = len(self.out_of_fold.failures) == len(self.candidates)
        for encoding, indices in self._by_encoding([] if hopeless else wanted).items():
            check_deadline()
            self._fit_together(fold, encoding, indices)
        return self.encoded_bytes

    def leave_each_out(self, folds: range) -> list[int]:
        """Takes the algorithm's leave-one-out shortcut, if any. Returns the folds still to be fitted."""
        study, out_of_fold = self.study, self.out_of_fold
        if shortcut := study.algorithm.leave_one_out:
            for encoding, indices in self._by_encoding(range(len(self.candidates))).items():
                prepared = prepare(study.problem, study.recipe, encoding, study.rule)
                exact = (
                    None
                    if prepared.single_class
                    else leave_one_out_rescale(study.problem, study.recipe, prepared)
                )
                if exact is None:
                    continue
                left_out = shortcut(prepared.training, exact[0], [self.candidates[i].params for i in indices])
                if left_out is None:
                    continue
                refit = exact[1] | left_out.refit
                for index, outputs in zip(indices, left_out.outputs, strict=True):
                    with np.errstate(all="ignore"):  # the rows to be refitted may hold anything
                        out_of_fold.write(index, slice(None), prepared.widen(outputs))
                    out_of_fold.fitted[index] = ~refit
        done = out_of_fold.fitted[:, folds]
        self.counter.add(int(done.sum()))
        return (folds.start + np.flatnonzero(~done.all(axis=0))).tolist()

    def _by_encoding(self, indices: Sequence[int]) -> dict[Encoding, list[int]]:
        groups: dict[Encoding, list[int]] = {}
        for index in indices:
            groups.setdefault(self.study.algorithm.encoding(self.candidates[index].params), []).append(index)
        return groups

    def _fit_together(self, fold: int, encoding: Encoding, indices: list[int]) -> None:
        study, problem = self.study, self.study.problem
        training_rows = study.folds.training_rows(fold)
        held_out = problem.frame.take(study.folds.held_out_rows(fold))
        prepared = prepare(problem.take(training_rows), study.recipe, encoding, study.rule)
        if prepared.single_class:
            outputs = _certain(study, problem.target[training_rows[0]], len(held_out))
            for index in indices:
                self._record(index, fold, Trial(index, outputs, True), lambda outputs: outputs)
            return
        self.encoded_bytes = prepared.training.X.nbytes
        params = [self.candidates[index].params for index in indices]
        for position, trial in _trials(study.algorithm, prepared.training, prepared.encode(held_out), params):
            if isinstance(trial, InvalidInput):
                self.out_of_fold.failures.setdefault(indices[position], trial)
            else:
                self._record(indices[position], fold, trial, prepared.widen)

    def _record(self, index: int, fold: int, trial: Trial, widen: Callable[[Outputs], Outputs]) -> None:
        outputs = whole() if (whole := getattr(trial, "in_full", None)) else trial.outputs
        self.out_of_fold.write(index, self.study.folds.entries(fold), widen(outputs))
        self.out_of_fold.fitted[index, fold] = True
        self.out_of_fold.unconverged[index, fold] = not trial.converged
        self.counter.add(1)


def _trials(
    algorithm: Algorithm, training: Training, held_out: np.ndarray, candidates: Sequence[Params]
) -> Iterator[tuple[int, Trial | InvalidInput]]:
    """Each candidate's trial, or the reason that it cannot be fitted."""
    untried = set(range(len(candidates)))
    if algorithm.sweep:
        try:
            for trial in algorithm.sweep(training, held_out, candidates):
                untried.remove(trial.candidate)
                yield trial.candidate, trial
        except InvalidInput:
            pass  # fitting the rest one by one shows which of them is at fault
    for position in sorted(untried):
        check_deadline()
        try:
            model = algorithm.fit(training, candidates[position])
        except InvalidInput as error:
            yield position, error.with_traceback(None)  # its frames would keep the fold's rows alive
        else:
            yield position, Trial(position, model.predict(held_out), model.converged)


def _certain(study: Study, label: int, rows: int) -> Outputs:
    """The answer of a fold that trained on one class only."""
    probabilities = np.zeros((rows, len(study.problem.classes or ())))
    probabilities[:, label] = 1
    scores = 2 * probabilities - 1
    if study.rule.positive is not None:
        scores = scores[:, study.rule.positive]
    algorithm = study.algorithm
    return Outputs(scores if algorithm.signed else None, probabilities if algorithm.probabilistic else None)
