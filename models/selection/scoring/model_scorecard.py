"""A stored model's scorecard on labelled rows, in memory that does not grow with rows times classes."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem
from models.errors import AnswerWarning, rows_counted_from
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks
from models.pipeline import Prediction, Predictor
from models.selection.scoring.auc import rank
from models.selection.scoring.metrics import NEED_PROBABILITIES
from models.selection.scoring.scorecard import Answers, Scorecard, Truth, probability_losses, ranking_scores

BLOCK_CELLS = 1 << 20  # rows times classes
MOST_KEPT_CELLS = 1 << 23  # larger answers are not kept; ranking predicts each block again instead


def predict_by_blocks(
    fitted: Predictor, frame: Frame, threshold: float | None, include: Collection[str] = ()
) -> Iterator[tuple[slice, Prediction]]:
    for rows in blocks(len(frame), max(BLOCK_CELLS // len(fitted.classes or [0]), 1)):
        check_deadline()
        with rows_counted_from(rows.start):
            yield rows, fitted.predict(frame.take(rows), threshold, include)


class ModelScorecard(Scorecard):
    """Beyond two classes its `answers` hold only the predictions; it keeps each row's losses instead."""

    def __init__(
        self, fitted: Predictor, problem: Problem, threshold: float | None, costs: Mapping[str, float] | None
    ) -> None:
        rows, positive = len(problem), fitted.rule.positive
        truth = Truth.of(problem, np.arange(rows), np.array([0, rows]), positive, costs)
        self._fitted, self._frame, self._width = fitted, problem.frame, len(fitted.classes or ())
        ranks_by_scores = "scores" in fitted.offers and (positive is not None or not fitted.has_probabilities)
        self._include = ("scores",) if ranks_by_scores else ()
        self._losses = {name: np.empty(rows) for name in NEED_PROBABILITIES}
        self._own_scores = np.empty(rows)
        self._blocks: list[slice] = []
        self._kept_scores: dict[int, np.ndarray] = {}  # by the block's first row
        predictions, probabilities, warnings = [], [], []
        for block, prediction in predict_by_blocks(fitted, problem.frame, threshold, self._include):
            predictions.append(prediction.predictions)
            warnings.append(prediction.warnings)
            if self._width:
                self._read_block(truth, block, prediction)
            if positive is not None and prediction.probabilities is not None:
                probabilities.append(prediction.probabilities)
        self.warnings: list[AnswerWarning] = list(dict.fromkeys(chain.from_iterable(warnings)))
        kept = np.concatenate(probabilities) if probabilities else None
        super().__init__(truth, Answers(np.concatenate(predictions), None, kept))

    def _read_block(self, truth: Truth, block: slice, prediction: Prediction) -> None:
        for name, losses in self._losses.items():
            losses[block] = probability_losses(name, prediction.probabilities, truth.target[block])
        scores = self._ranking_scores(prediction)
        columns = truth.score_columns(block, scores.shape[1])
        self._own_scores[block] = scores[np.arange(len(scores)), columns]
        self._blocks.append(block)
        if len(truth.target) * scores.shape[1] <= MOST_KEPT_CELLS:
            self._kept_scores[block.start] = scores

    def _ranking_scores(self, prediction: Prediction) -> np.ndarray:
        scores = np.asarray(prediction.extras["scores"]) if self._include else None
        answers = Answers(prediction.predictions, scores, prediction.probabilities)
        return ranking_scores(answers, self._fitted.rule.positive)

    def _scores_of(self, block: slice) -> np.ndarray:
        check_deadline()
        if block.start in self._kept_scores:
            return self._kept_scores[block.start]
        return self._ranking_scores(self._fitted.predict(self._frame.take(block), None, self._include))

    def row_losses(self, statistic: str) -> np.ndarray:
        return self._losses[statistic]

    def rank_fold(self, entries: slice) -> tuple[np.ndarray, np.ndarray]:
        columns = self.truth.score_columns(entries, self._width)
        return rank(self._scores_of, self._blocks, columns, self._own_scores)
