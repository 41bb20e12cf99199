"""What a version remembers of its training rows, so that later rows can be compared with them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.data.frame import Feature, Frame, label_text
from models.data.problem import Problem
from models.data.row_hashes import hash_rows
from models.errors import AnswerWarning
from models.monitoring.dependence import Dependence, share_of_equal_pairs
from models.monitoring.events import Events, sample_rows
from models.monitoring.reliability import Reliability
from models.monitoring.shares import z_score
from models.monitoring.ties import NO_ENTITY, Ties
from models.pipeline import Predictor
from models.selection.scoring.scorecard import Answers

# The model answers as many of its own training rows as so many multiply-adds allow, within these limits.
_MULTIPLY_ADDS = 2e8
_MOST_OWN_ANSWERS = 5_000
_FEWEST_OWN_ANSWERS = 200

_OVERLAP_Z = 3.5  # the evidence, as a normal deviate, that rows equal training rows beyond chance
_MOST_COINCIDENCE = 0.01  # if two training rows are equal more often, equal rows need not be copies
_MOST_PROBABILITIES = 2_000_000  # that reliability is learned from
_MOST_REACH = 10  # spans of the training range, for a column with the heaviest tails
YEAR = 365.25 * 86_400
_DATE_REACH = 30 * YEAR


@dataclass(frozen=True)
class Profile:
    inputs: Events
    input_counts: np.ndarray  # (2, events)
    answers: Events
    # (references, 2, events): the out-of-fold answers if there were any, then the model's own answers for its
    # training rows. New rows' answers resemble the first if the model overfits, and the second if its folds'
    # models differ from it, as trees do.
    answer_counts: np.ndarray
    row_hashes: np.ndarray  # uint64, sorted, one for each training row
    # Profiles of 0.3.0 have none of the rest.
    input_dependence: Dependence | None = None  # None if the rows were independent
    answer_dependence: Dependence | None = None
    last_time: float | None = None  # on the version's clock
    reliability: Reliability | None = None  # None without out-of-fold probabilities

    @cached_property
    def coincidence(self) -> float:
        """The chance that two training rows are equal."""
        return share_of_equal_pairs(self.row_hashes[sample_rows(len(self.row_hashes), 100_000)])

    @cached_property
    def rough_ranges(self) -> np.ndarray:
        """(2, numbers and dates): each training range, rounded outwards to a power of ten or to years.

        The exact ends are cells of two training rows, so no answer to a prediction may depend on them.
        """
        lowest = self.inputs.cuts[0]
        highest = self.inputs.cuts[-1]
        with np.errstate(all="ignore"):
            span = np.clip(highest - lowest, 1e-300, 1e300)
            step = np.where(self.inputs.is_date, YEAR, 10 ** np.floor(np.log10(span / 2)))
            return np.array([np.floor(lowest / step), np.ceil(highest / step)]) * step + 0.0  # not -0

    @cached_property
    def bounds(self) -> np.ndarray:
        """(3, numbers and dates): the lowest, highest and least positive value that is still ordinary.

        The first two lie at least one span of the training range beyond it, and further where the tails are
        heavy. The third catches a larger unit, for amounts that kept within one order of magnitude. A caller
        can find all three by trial, so they are made of rounded figures.
        """
        cuts = self.inputs.cuts
        is_date = self.inputs.is_date
        lowest, highest = self.rough_ranges
        with np.errstate(all="ignore"):
            span = cuts[-1] - cuts[0]
            central_span = 1.25 * (cuts[-3] - cuts[2])  # the same as the span in a uniform column
            reach = (highest - lowest) * np.clip(np.round(span / central_span), 1, _MOST_REACH)
            reach = np.where(is_date, np.maximum(reach, _DATE_REACH), reach)
            is_narrow = (cuts[-1] <= 10 * cuts[0]) & ~is_date
            least = np.where(is_narrow, 2 ** np.round(np.log2(cuts[0] / 10)), 0)
            # A column that never varied has no effect on the model. Its bounds are NaN, which nothing passes.
            return np.where(span > 0, [lowest - reach, highest + reach, least], np.nan)

    @cached_property
    def gap_counts(self) -> np.ndarray:
        """(2, features): the gaps and the rows of each number or date, then of each category or text."""
        return self.input_counts.take([span.stop - 1 for span in self.inputs.spans.values()], axis=1)

    @property
    def tells_copies(self) -> bool:
        """Whether training's rows were so seldom equal that equal rows are likely the same one sent again."""
        return self.coincidence <= _MOST_COINCIDENCE

    def copies(self, frame: Frame) -> np.ndarray:
        """Return an entity's key for each row, which its copies share."""
        return hash_rows(frame).view(np.int64) if self.tells_copies else np.full(len(frame), NO_ENTITY)

    def trained_on(self, frame: Frame) -> np.ndarray:
        """Mark the rows that the version was trained on.

        New rows can equal training rows by chance, as they must in a table of a few categories. So none is
        marked unless more match than the training rows' own repeats predict: a new row equals one that
        occurred once about as often as a training row has exactly one twin (Good and Turing).
        """
        hashes = hash_rows(frame)
        copies = np.searchsorted(self.row_hashes, hashes, "right") - np.searchsorted(self.row_hashes, hashes)
        # Repeats in the new table are no further evidence.
        matched, rows = len(np.unique(hashes[copies == 1])), len(frame)
        twins, trained = self._rows_with_one_twin, len(self.row_hashes)
        evidence = z_score(*np.array([matched, rows, twins, trained], np.float64))
        return (copies > 0) & bool(matched * trained > 1.5 * twins * rows and evidence > _OVERLAP_Z)

    @cached_property
    def _rows_with_one_twin(self) -> int:
        return 2 * int(np.count_nonzero(np.unique_counts(self.row_hashes).counts == 2))


def trained_on_warnings(trained_on: int, rows: int) -> list[AnswerWarning]:
    message = (
        f"The model was trained on {trained_on:,} of these {rows:,} rows, so its scores on them flatter it. "
        "Use rows that it has not seen."
    )
    return [AnswerWarning("trained_on_rows", message)] if trained_on else []


def profile_of(
    problem: Problem, fitted: Predictor, out_of_fold: Answers | None = None, truth: np.ndarray | None = None
) -> Profile:
    """Profile the rows that `fitted` was trained on, given validation's answers and their `truth`, if any."""
    frame = problem.frame
    ties = Ties.of(problem)
    affordable = np.clip(_MULTIPLY_ADDS / max(fitted.cost_per_row, 1), _FEWEST_OWN_ANSWERS, _MOST_OWN_ANSWERS)
    answered = sample_rows(len(frame), int(affordable))
    own = fitted.predict(frame.take(answered))
    references = [frame_of_answers(fitted, own.predictions, own.probabilities)]
    if out_of_fold is not None and (out_of_fold.probabilities is not None or not fitted.has_probabilities):
        held_out = frame_of_answers(fitted, out_of_fold.predictions, out_of_fold.probabilities)
        references.insert(0, held_out.take(slice(len(frame))))  # further repeats answer the same rows
    answers, _ = Events.fit(references[0])
    answer_counts = np.stack([answers.count(reference) for reference in references])
    inputs, input_counts = Events.fit(frame, problem.groups)
    return Profile(
        inputs,
        input_counts,
        answers,
        answer_counts,
        np.sort(hash_rows(frame)),
        Dependence.fit(inputs, frame, ties),
        Dependence.fit(answers, references[-1], ties.take(answered)),
        None if ties.times is None else float(ties.times.max()),
        _reliability(out_of_fold, truth) if fitted.has_probabilities else None,
    )


def _reliability(out_of_fold: Answers | None, truth: np.ndarray | None) -> Reliability | None:
    if out_of_fold is None or out_of_fold.probabilities is None or truth is None:
        return None
    rows = sample_rows(len(truth), _MOST_PROBABILITIES // out_of_fold.probabilities.shape[1])
    return Reliability.fit(out_of_fold.probabilities[rows], truth[rows])


def frame_of_answers(fitted: Predictor, predictions: np.ndarray, probabilities: np.ndarray | None) -> Frame:
    """Lay out a model's answers as a table, so that they can drift as any column does."""
    rows, no_codes = len(predictions), np.empty((len(predictions), 0), np.int32)
    if fitted.classes is None:
        return Frame((Feature("prediction", "number"),), predictions.reshape(rows, 1), no_codes)
    features, numbers = [Feature("prediction", "category")], np.empty((rows, 0))
    if probabilities is not None and fitted.has_probabilities:
        positive = fitted.rule.positive
        features.append(Feature("highest probability" if positive is None else "probability", "number"))
        numbers = (probabilities.max(axis=1) if positive is None else probabilities[:, positive])[:, None]
    labels = [label_text(label) for label in fitted.classes]
    return Frame(tuple(features), numbers, predictions.astype(np.int32).reshape(rows, 1), (labels,))
