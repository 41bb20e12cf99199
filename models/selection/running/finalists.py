"""Blends the tuned members, chooses what to publish, and fits it on all the rows.

`study` is always the one by which blends are judged, with the caller's metric and decision.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.numerics.runtime.threads import parallel_map
from models.pipeline import Blend, Calibration, Fitted, Predictor, fit
from models.pipeline.blend import Constant, mix
from models.pipeline.explanations.sampled_shapley import References
from models.selection.planning.study import Study
from models.selection.running.blending import Mixture, fit_mixture
from models.selection.running.decisions import cross_fitting_splits, decide_across_folds, fit_decision
from models.selection.running.members import Member, constant_estimate, constant_member, entry_weights
from models.selection.running.out_of_fold import Entries
from models.selection.scoring.cut_offs import Unreachable
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Answers, Scorecard, fitting_losses

MOST_CELLS_SIDE_BY_SIDE = 1_000_000  # on a larger table each member is fitted alone, with all the threads
FEWEST_ROWS_FOR_A_CONSTANT = 30  # the folds of fewer cannot tell that there is nothing to learn
SMOOTH_METRICS = ("log_loss", "brier", "rmse", "r2")  # by these, no single model competes with the blend


@dataclass(frozen=True)
class Finalist:
    """A blend of one or more members, with its out-of-fold answers. The constant, if among them, is last."""

    members: Sequence[Member]
    card: Scorecard
    miss: Unreachable | None = None  # set if no threshold meets the recipe's goal


def choose_finalists(study: Study, members: Sequence[Member], blend: bool) -> list[Finalist]:
    """Return the blend and the single models that may win and meet the threshold's goal, the best first.

    If even the blend does worse than the constant, the columns have taught nothing, and the constant wins.
    """
    finalists = []
    if blend and len(study.problem) < FEWEST_ROWS_FOR_A_CONSTANT:
        finalists.append(blended(study, members))
    elif blend:
        constant = constant_member(study)
        finalists.append(blended(study, [*members, constant]))
        if constant.loss < _loss(study, finalists[0].card.answers.estimates):
            alone = blended(study, [constant])
            if not alone.miss:
                return [alone]
    if not blend or study.metric not in SMOOTH_METRICS:
        finalists += [blended(study, [member]) for member in members]
    if meeting_the_goal := [each for each in finalists if not each.miss]:
        return ranked(study, meeting_the_goal)
    raise min((each.miss for each in finalists if each.miss), key=lambda miss: miss.shortfall)


def blended(study: Study, members: Sequence[Member]) -> Finalist:
    """Score the members' blend, with every choice for a fold made on the other folds' answers."""
    estimates = np.empty_like(members[0].estimates)
    predictions = np.empty_like(study.truth.target)
    for number, split in enumerate(cross_fitting_splits(study)):
        of_members = [member.estimates_by_split[number] for member in members]
        weights, temperature = _mixture(study, members, of_members, split.learning)
        outputs = mix([each[split.scored] for each in of_members], weights.tolist(), temperature)
        estimates[split.scored] = outputs.estimates
        predictions[split.scored] = study.rule.decide(outputs)
    answers = Answers(predictions, None, estimates if estimates.ndim == 2 else None)
    card = Scorecard(study.truth, answers)
    try:
        decide_across_folds(study, answers)
    except Unreachable as miss:
        return Finalist(members, card, miss)
    return Finalist(members, card)


def ranked(study: Study, finalists: Sequence[Finalist]) -> list[Finalist]:
    metric = BY_NAME[study.metric]
    return sorted(finalists, key=lambda each: -metric.merit(np.array(each.card.score(study.metric))))


def _loss(study: Study, estimates: np.ndarray, entries: Entries = slice(None)) -> float:
    losses = fitting_losses(estimates[entries], study.truth.target[entries])
    return float(losses @ entry_weights(study)[entries])


def _mixture(
    study: Study, members: Sequence[Member], estimates: Sequence[np.ndarray], entries: Entries
) -> Mixture:
    """Weigh the members' estimates by these entries."""
    allowed = list(range(len(members)))
    if study.folds.forward:
        allowed = _without_beaten_variants(members, [_loss(study, each, entries) for each in estimates])
    mixture = fit_mixture(
        [estimates[index][entries] for index in allowed],
        study.truth.target[entries],
        entry_weights(study)[entries],
        ends_with_constant=members[-1].is_constant,
    )
    weights = np.zeros(len(members))
    weights[allowed] = mixture.weights
    if study.folds.forward:
        # A model outlives its folds' periods, and drift punishes confidence, so it is never sharpened.
        return Mixture(weights, max(mixture.temperature, 1.0))
    return Mixture(weights, mixture.temperature)


def _without_beaten_variants(members: Sequence[Member], losses: Sequence[float]) -> list[int]:
    """Return the places of the plain members, and of the variants that beat their classifier's first one.

    That is the rule under a clock. Five periods are few, and a blend would otherwise find some use in each
    variant that the next period does not repeat.
    """
    plain_losses: dict[str, float] = {}
    for member, loss in zip(members, losses, strict=True):
        if not member.study.plan.variant:
            plain_losses.setdefault(member.recipe.classifier, loss)
    return [
        place
        for place, member in enumerate(members)
        if not member.study.plan.variant or losses[place] < plain_losses.get(member.recipe.classifier, np.inf)
    ]


def fit_on_all_rows(study: Study, winner: Finalist, spare: Member) -> tuple[Predictor, dict[Member, float]]:
    """Fit the winner, and return it with its members' weights. A lone member is returned as itself.

    A blend that is all constant holds `spare` at weight 0, since only a member knows the table's columns.
    """
    estimates = [member.estimates for member in winner.members]
    shares, temperature = _mixture(study, winner.members, estimates, study.folds.first_repeat)
    heaviest_first = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    weights = {winner.members[index]: float(shares[index]) for index in heaviest_first}
    members = [member for member in weights if not member.is_constant] or [spare]
    constant = None
    if winner.members[-1].is_constant and shares[-1]:
        constant = Constant(constant_estimate(study.problem, study.recipe), float(shares[-1]))

    def fit_member(member: Member) -> Fitted:
        return replace(fit(member.study.to_learn_from(), member.recipe), calibration=member.calibration)

    is_small = len(study.problem) * len(study.problem.frame.features) <= MOST_CELLS_SIDE_BY_SIDE
    fitted = parallel_map(fit_member, members, most_threads=None if is_small else 1)
    rule = fit_decision(study, winner.card.answers).rule
    if len(fitted) > 1 or constant:
        of_members = tuple(weights.get(member, 0.0) for member in members)
        references = References.of(study.problem.frame)
        return Blend(tuple(fitted), of_members, temperature, rule, references, constant), weights
    if study.problem.classes is None:
        return fitted[0], weights
    calibration = fitted[0].calibration or Calibration(None, None, rule.positive)
    return replace(fitted[0], calibration=replace(calibration, temperature=temperature), rule=rule), weights
