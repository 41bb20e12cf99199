"""Nested validation: each fold is answered by a model that made every choice on its training rows."""

from collections.abc import Callable, Sequence

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from models.pipeline import Predictor
from models.selection.planning.study import Study
from models.selection.running.across_folds import run_folds
from models.selection.running.fitting import certain_outputs, with_room_for_unseen
from models.selection.running.out_of_fold import FoldAnswers, OutOfFold

# Everything that training does, from a study to the model that would be stored.
Procedure = Callable[[Study], Predictor]


def validate_nested(
    study: Study, procedure: Procedure, folds: range, ready: Sequence[FoldAnswers] = ()
) -> OutOfFold:
    """Run the procedure within each of these folds that is not `ready`. Its answers are candidate 0's."""
    out_of_fold = OutOfFold(study, study.candidates[:1], ready)

    def answer(fold: int) -> int:
        check_deadline()
        held_out = study.problem.frame.take(study.folds.held_out_rows(fold))
        labels = np.unique(study.problem.target[study.folds.training_rows(fold)])
        if study.problem.classes and len(labels) == 1:
            outputs = certain_outputs(study, labels[0], len(held_out))
            out_of_fold.record(0, fold, with_room_for_unseen(study, fold, outputs), True)
            return 0
        inner = study.within(fold)
        model = procedure(inner)
        try:
            prediction = model.predict(held_out, include=model.offers & {"scores"})
        except InvalidInput as error:
            error.row = None  # it counts within the held-out rows, which the user never sees
            raise
        if study.problem.classes is None:
            outputs = Outputs(values=prediction.predictions)
        else:
            outputs = Outputs(prediction.extras.get("scores"), prediction.probabilities)
        out_of_fold.record(0, fold, with_room_for_unseen(study, fold, outputs), model.converged)
        # The labels are the model's own, as it may have learned a threshold that the study's rule lacks.
        out_of_fold.answers(0).predictions[study.folds.entries(fold)] = prediction.predictions
        return len(inner.problem) * model.encoder.cells_per_row * np.float64().nbytes

    run_folds(answer, [fold for fold in folds if not out_of_fold.fitted[0, fold]])
    return out_of_fold
