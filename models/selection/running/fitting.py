"""Fits candidates fold by fold, features included, through whatever shortcut the algorithm offers."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial
from models.algorithms.shared.params import Params
from models.data.encodings import Encoding, Matrix
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, check_deadline, time_budget
from models.numerics.runtime.threads import thread_count
from models.pipeline import leave_one_out_rescale, prepare
from models.pipeline.classes import row_weights
from models.selection.planning.grid import Candidate
from models.selection.planning.study import FitCounter, Study
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.schedule import Timer, run_folds
from models.selection.scoring.scorecard import fitting_losses

MOST_TIME_SHARES = 20  # under a time budget a fold gets at least one of these, however many folds follow
SHARE_FOR_FITTING = 0.9  # of a time budget; the rest is for calibrating and scoring
# With `stop_early`, a fold stops when its loss exceeds its lowest so far by the share NOISE / rows less
# LEAST_GAIN. A small fold's loss is noisy, so it must be further past its best.
NOISE = 3
LEAST_GAIN = 0.001

Form = tuple[Encoding, bool]  # how a candidate wants its rows encoded, and whether they may be sparse


def fit_folds(out_of_fold: OutOfFold, folds: range, counter: FitCounter, seconds: float = math.inf) -> None:
    """Fit the candidates in these folds, wherever `out_of_fold` lacks their answers.

    Using up `seconds` is no error. Each fold has a share of them, the candidates that it does not reach
    are dropped from later folds, and `out_of_fold.fitted` shows which were fitted in all.
    """
    study, candidates, fitter = out_of_fold.study, out_of_fold.candidates, Fitter(out_of_fold, counter)
    if study.folds.leave_one_out and not out_of_fold.fitted.any():
        fitter.leave_each_out(folds)
    due = ~out_of_fold.fitted
    due[list(out_of_fold.failures)] = False
    pending = (folds.start + np.flatnonzero(due[:, folds].any(axis=0))).tolist()
    unstarted, timer = count(len(pending), -1), Timer(SHARE_FOR_FITTING * seconds)

    def run(fold: int) -> int:
        return fitter.fit_fold(fold, np.flatnonzero(due[:, fold]).tolist())

    def run_in_share(fold: int) -> int:
        first = fold == pending[0]  # it runs alone, and the others side by side
        waves = math.ceil(next(unstarted) / (1 if first else thread_count()))
        with suppress(OutOfTime), time_budget(timer.seconds_left() / min(waves, MOST_TIME_SHARES)):
            if first and len(candidates) > 1 and not study.plan.stop_early:
                # The defaults go first, or a classifier might be judged on its grid's far corner.
                fitter.fit_fold(fold, [_nearest_defaults(study.algorithm, candidates)])
            run(fold)
        due[~out_of_fold.fitted[:, fold]] = False
        return fitter.encoded_bytes

    run_folds(run if seconds == math.inf else run_in_share, pending)


def _nearest_defaults(algorithm: Algorithm, candidates: Sequence[Candidate]) -> int:
    """Return the index of the candidate that has the most parameters at their defaults."""
    matches = [
        sum(each.params[param.name] == param.default for param in algorithm.params) for each in candidates
    ]
    return matches.index(max(matches))


class Fitter:
    """Fits candidates one fold at a time, and writes their answers to an `OutOfFold`."""

    def __init__(self, out_of_fold: OutOfFold, counter: FitCounter) -> None:
        self.out_of_fold = out_of_fold
        self.study = out_of_fold.study
        self.counter = counter
        self.encoded_bytes = 0

    def fit_fold(self, fold: int, wanted: Sequence[int], candidates: Sequence[Candidate] = ()) -> int:
        """Fit the candidates of these indices, and return the size in bytes of the fold's encoded rows.

        Given `candidates`, they stand in for those of the `OutOfFold`, in this fold alone.
        """
        candidates = candidates or self.out_of_fold.candidates
        # One that failed elsewhere is still tried: a sweep must not depend on which fold ended first.
        hopeless = len(self.out_of_fold.failures) == len(candidates)
        for form, params in self._by_form(candidates, [] if hopeless else wanted).items():
            check_deadline()
            self._fit_together(fold, form, params)
        return self.encoded_bytes

    def leave_each_out(self, folds: range) -> None:
        """Take the algorithm's leave-one-out shortcut, if it has one, for the rows where that is exact."""
        study, out_of_fold = self.study, self.out_of_fold
        if not (shortcut := study.algorithm.leave_one_out):
            return
        candidates = out_of_fold.candidates
        for form, params in self._by_form(candidates, range(len(candidates))).items():
            prepared = prepare(study.problem, study.recipe, form[0], study.rule, form[1])
            if prepared.single_class:
                continue
            if (exact := leave_one_out_rescale(study.problem, study.recipe, prepared)) is None:
                continue
            if (left_out := shortcut(prepared.training, exact[0], list(params.values()))) is None:
                continue
            refit = exact[1] | left_out.refit
            for index, outputs in zip(params, left_out.outputs, strict=True):
                with np.errstate(all="ignore"):  # the rows to be refitted may hold anything
                    out_of_fold.write(index, slice(None), prepared.widen(outputs))
                out_of_fold.fitted[index] = ~refit
        self.counter.add(int(out_of_fold.fitted[:, folds].sum()))

    def _by_form(
        self, candidates: Sequence[Candidate], indices: Sequence[int]
    ) -> dict[Form, dict[int, Params]]:
        """Group the candidates' parameters, by index, so that each group can share one encoding."""
        algorithm = self.study.algorithm
        groups: dict[Form, dict[int, Params]] = {}
        for index in indices:
            params = candidates[index].params
            form = algorithm.encoding(params), algorithm.takes_sparse(params)
            groups.setdefault(form, {})[index] = params
        return groups

    def _fit_together(self, fold: int, form: Form, params: dict[int, Params]) -> None:
        """Encode the fold once, and record the answers of all the candidates that want this form."""
        study, problem, indices = self.study, self.study.problem, list(params)
        training_rows = study.folds.training_rows(fold)
        prepared = prepare(problem.take(training_rows), study.recipe, form[0], study.rule, form[1])
        held_out = problem.take(study.folds.held_out_rows(fold))
        if prepared.single_class:
            self._record(
                indices, fold, _certain(study, problem.target[training_rows[0]], len(held_out)), True
            )
            return
        X = prepared.training.X
        self.encoded_bytes = (X if isinstance(X, np.ndarray) else X.data).nbytes
        trials = _trials(
            study.algorithm, prepared.training, prepared.encode(held_out.frame), [*params.values()]
        )
        lowest, tolerated = math.inf, 1 + NOISE / len(held_out) - LEAST_GAIN
        for position, trial in trials:
            index = indices[position]
            if isinstance(trial, InvalidInput):
                self.out_of_fold.failures.setdefault(index, trial)
                continue
            outputs = prepared.widen(trial.outputs)
            self._record([index], fold, outputs, trial.converged)
            if study.plan.stop_early and (outputs.probabilities is not None or outputs.values is not None):
                loss = _held_out_loss(held_out, study.recipe, outputs)
                if loss > tolerated * lowest:
                    # The last answers stand in for the rest, and not the best ones, which would flatter.
                    rest = [each for each in indices if not self.out_of_fold.fitted[each, fold]]
                    self._record(rest, fold, outputs, trial.converged)
                    return
                lowest = min(lowest, loss)

    def _record(self, indices: Sequence[int], fold: int, outputs: Outputs, converged: bool) -> None:
        for index in indices:
            self.out_of_fold.write(index, self.study.folds.entries(fold), outputs)
            self.out_of_fold.fitted[index, fold] = True
            self.out_of_fold.unconverged[index, fold] = not converged
        self.counter.add(len(indices))


def _held_out_loss(held_out: Problem, recipe: Recipe, outputs: Outputs) -> float:
    estimates = outputs.values if outputs.probabilities is None else outputs.probabilities
    assert estimates is not None
    return float(
        np.average(fitting_losses(estimates, held_out.target), weights=row_weights(held_out, recipe))
    )


def _trials(
    algorithm: Algorithm, training: Training, held_out: Matrix, candidates: Sequence[Params]
) -> Iterator[tuple[int, Trial | InvalidInput]]:
    """Yield each candidate's trial, or the reason that it cannot be fitted."""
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
    """Return the answer of a fold that trained on one class only."""
    probabilities = np.zeros((rows, len(study.problem.classes or ())))
    probabilities[:, label] = 1
    scores = 2 * probabilities - 1
    if study.rule.positive is not None:
        scores = scores[:, study.rule.positive]
    algorithm = study.algorithm
    return Outputs(scores if algorithm.signed else None, probabilities if algorithm.probabilistic else None)
