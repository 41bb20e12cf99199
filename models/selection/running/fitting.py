"""Fits candidates on one fold, features included, through whatever shortcut the algorithm offers."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial
from models.algorithms.shared.params import Params
from models.data.encodings import Encoding, Matrix
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from models.pipeline import leave_one_out_rescale, prepare
from models.pipeline.classes import row_weights
from models.selection.planning.study import Study
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter
from models.selection.scoring.scorecard import fitting_losses

# With `stop_early`, a fold stops when  loss > lowest loss so far * (1 - LEAST_GAIN + NOISE / held-out rows).
LEAST_GAIN = 0.001  # a more complex candidate that gains less than this share is not worth its time
NOISE = 3  # the loss on few rows is noisy, so a small fold must be further past its lowest


class Form(NamedTuple):
    """How a candidate wants its rows. Candidates of one form share a fold's encoding."""

    encoding: Encoding
    sparse: bool


class Fitter:
    """Fits candidates one fold at a time, and writes their answers to an `OutOfFold`."""

    def __init__(self, out_of_fold: OutOfFold, counter: FitCounter) -> None:
        self.out_of_fold = out_of_fold
        self.study = out_of_fold.study
        self.counter = counter
        self.encoded_bytes = 0

    def fit_fold(self, fold: int, wanted: Sequence[int]) -> int:
        """Fit the candidates of these indices, and return the size in bytes of the fold's encoded rows."""
        # One that failed elsewhere is still tried: a sweep must not depend on which fold ended first.
        all_failed = len(self.out_of_fold.failures) == len(self.out_of_fold.candidates)
        if not all_failed:
            for form, params in self._by_form(wanted).items():
                check_deadline()
                self._fit_together(fold, form, params)
        return self.encoded_bytes

    def leave_each_out(self, folds: range) -> None:
        """Take the algorithm's leave-one-out shortcut, if it has one, for the rows where that is exact."""
        study = self.study
        out_of_fold = self.out_of_fold
        if not (shortcut := study.algorithm.leave_one_out):
            return
        for form, params in self._by_form(range(len(out_of_fold.candidates))).items():
            prepared = prepare(study.problem, study.recipe, form.encoding, study.rule, form.sparse)
            if prepared.single_class:
                continue
            if (rescaled := leave_one_out_rescale(study.problem, study.recipe, prepared)) is None:
                continue
            rescale, changes_the_features = rescaled
            if (left_out := shortcut(prepared.training, rescale, list(params.values()))) is None:
                continue
            needs_refit = changes_the_features | left_out.refit
            for index, outputs in zip(params, left_out.outputs, strict=True):
                with np.errstate(all="ignore"):  # the rows to be refitted may hold anything
                    out_of_fold.write(index, slice(None), prepared.widen(outputs))
                out_of_fold.fitted[index] = ~needs_refit
        self.counter.add(int(out_of_fold.fitted[:, folds].sum()))

    def _by_form(self, indices: Sequence[int]) -> dict[Form, dict[int, Params]]:
        """Group these candidates by form. Each group maps a candidate's index to its parameters."""
        algorithm = self.study.algorithm
        groups: dict[Form, dict[int, Params]] = {}
        for index in indices:
            params = self.out_of_fold.candidates[index].params
            form = Form(algorithm.encoding(params), algorithm.takes_sparse(params))
            groups.setdefault(form, {})[index] = params
        return groups

    def _fit_together(self, fold: int, form: Form, params: dict[int, Params]) -> None:
        """Encode the fold once, and record the answers of all the candidates that want this form."""
        study = self.study
        indices = list(params)
        held_out = study.problem.take(study.folds.held_out_rows(fold))
        prepared = prepare(study.to_learn_from(fold), study.recipe, form.encoding, study.rule, form.sparse)
        if prepared.single_class:
            outputs = certain_outputs(study, prepared.order[0], len(held_out))
            self._record(indices, fold, with_room_for_unseen(study, fold, outputs), True)
            return
        X = prepared.training.X
        self.encoded_bytes = (X if isinstance(X, np.ndarray) else X.data).nbytes

        held_out_X = prepared.encode(held_out.frame)
        stopping = _EarlyStopping(held_out, study.recipe)
        for position, trial in _trials(study.algorithm, prepared.training, held_out_X, [*params.values()]):
            if isinstance(trial, InvalidInput):
                self.out_of_fold.failures.setdefault(indices[position], trial)
                continue
            outputs = with_room_for_unseen(study, fold, prepared.widen(trial.outputs))
            self._record([indices[position]], fold, outputs, trial.converged)
            if study.plan.stop_early and stopping.has_ceased_to_gain(outputs):
                # The last answers stand in for the rest, and not the best ones, which would flatter.
                rest = [index for index in indices if not self.out_of_fold.fitted[index, fold]]
                self._record(rest, fold, outputs, trial.converged)
                self.out_of_fold.stopped[rest, fold] = True
                return

    def _record(self, indices: Sequence[int], fold: int, outputs: Outputs, converged: bool) -> None:
        for index in indices:
            self.out_of_fold.record(index, fold, outputs, converged)
        self.counter.add(len(indices))


class _EarlyStopping:
    """Follows one fold's held-out loss as its candidates grow more complex."""

    def __init__(self, held_out: Problem, recipe: Recipe) -> None:
        self._held_out = held_out
        self._recipe = recipe
        self._lowest = math.inf

    def has_ceased_to_gain(self, outputs: Outputs) -> bool:
        """Take in the next candidate's outputs. Those without probabilities or values never stop a fold."""
        estimates = outputs.estimates
        if estimates is None:
            return False
        losses = fitting_losses(estimates, self._held_out.target)
        loss = float(np.average(losses, weights=row_weights(self._held_out, self._recipe)))
        tolerated = self._lowest * (1 - LEAST_GAIN + NOISE / len(losses))
        self._lowest = min(self._lowest, loss)
        return loss > tolerated


def _trials(
    algorithm: Algorithm, training: Training, held_out: Matrix, candidates: Sequence[Params]
) -> Iterator[tuple[int, Trial | InvalidInput]]:
    """Yield each candidate's position with its trial, or with the reason that it cannot be fitted."""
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


def with_room_for_unseen(study: Study, fold: int, outputs: Outputs) -> Outputs:
    """Give each class that the fold's period or groups lack the probability of one row in so many.

    The stored model will know that class. At probability 0, a few such rows would outweigh all the others
    in the log loss, and in every choice that is made by it.
    """
    if outputs.probabilities is None or study.scheme["kind"] == "shuffled":
        return outputs
    sizes = study.training_class_sizes[fold]
    if sizes.all():
        return outputs
    room = (sizes == 0) / (sizes.sum() + len(sizes))
    return outputs._replace(probabilities=outputs.probabilities * (1 - room.sum()) + room)


def certain_outputs(study: Study, label: int, rows: int) -> Outputs:
    """Return the answer of a fold that trained on one class only."""
    probabilities = np.zeros((rows, len(study.problem.classes or ())))
    probabilities[:, label] = 1
    scores = 2 * probabilities - 1
    if study.rule.positive is not None:
        scores = scores[:, study.rule.positive]
    has_probabilities = study.algorithm.probabilistic or study.recipe.calibrate
    return Outputs(scores if study.algorithm.signed else None, probabilities if has_probabilities else None)
