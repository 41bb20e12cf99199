"""Whether a challenger is better than a champion, judged on the same labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypedDict

import numpy as np
from scipy.special import ndtri, stdtrit

from models.json_numbers import json_number
from models.monitoring.ties import Ties
from models.selection.scoring.bootstrap import TAIL, interval, resample
from models.selection.scoring.metrics import BY_NAME, Metric, Tally
from models.selection.scoring.scorecard import Scorecard, Truth, total

# A verdict needs this many rows: the bootstrap's interval is too narrow on fewer.
FEWEST_ROWS = 30
FEWEST_RARE_ROWS = 10  # outside the commonest class, since all that a model gets wrong may lie there
GOAL_TOLERANCE = 0.1  # a threshold that was learned from a sample misses its goal by this share in any case

Judgement = Literal["better", "worse", "undecided"]
Pair = tuple[Scorecard, Scorecard]  # the challenger's and the champion's


class Verdict(TypedDict):
    metric: str
    verdict: Judgement
    difference: Annotated[float | None, "The challenger's score less the champion's."]
    interval: Annotated[list[float] | None, "The 95% interval of the difference."]
    challenger_score: float | None
    champion_score: float | None
    rows: int


class Regrouped(Scorecard):
    """Another scorecard's answers, to be resampled by these groups, which are numbered from 0."""

    def __init__(self, card: Scorecard, groups: np.ndarray) -> None:
        count = int(groups.max()) + 1
        bundles = np.random.default_rng(0).permutation(count) % card.truth.unit_count
        super().__init__(replace(card.truth, units=bundles[groups], sample_size=count), card.answers)
        self._card = card

    def row_losses(self, statistic: str) -> np.ndarray:
        return self._card.row_losses(statistic)

    def rank_fold(self, entries: slice) -> tuple[np.ndarray, np.ndarray]:
        return self._card.rank_fold(entries)


def pairs_of(challenger: Scorecard, champion: Scorecard, ties: Ties) -> list[Pair]:
    """Return the two scorecards for each way of resampling: by row, and then by each entity and by period."""
    regrouped = [(Regrouped(challenger, groups), Regrouped(champion, groups)) for groups in ties.groupings()]
    return [(challenger, champion), *regrouped]


def _flagged_share(tally: Tally, positive: int | None) -> np.ndarray:
    return tally["predicted"][..., positive] / tally["rows"]


_METRICS = BY_NAME | {"share": Metric(("rows", "predicted"), _flagged_share)}


def paired_verdict(pairs: Sequence[Pair], metric: str) -> Verdict:
    """Compare two models. Each resample scores both, so the rows' own difficulty cancels.

    Of the intervals that the pairs' ways of resampling give, the widest counts.
    """
    measure = _METRICS[metric]
    truth = pairs[0][0].truth
    challenger, champion = (float(measure(total(_tally(card, measure)), truth.positive)) for card in pairs[0])
    difference = challenger - champion
    reach = float(np.max([_reach(pair, measure, difference) for pair in pairs]))
    verdict: Judgement = "undecided"
    rounding = 1e-12 * max(abs(challenger), abs(champion))
    if abs(difference) > reach + rounding and is_enough(truth):
        verdict = "better" if measure.sign * difference > 0 else "worse"
    return {
        "metric": metric,
        "verdict": verdict,
        "difference": json_number(difference),
        "interval": [difference - reach, difference + reach] if np.isfinite(reach) else None,
        "challenger_score": json_number(challenger),
        "champion_score": json_number(champion),
        "rows": len(truth.target),
    }


def verdict_on_goal(pairs: Sequence[Pair], goal: Mapping[str, float]) -> Verdict | None:
    """Return the verdict by a wanted recall, precision or share, or None if it does not tell the two apart.

    A model loses if it misses the goal, and differs beyond chance from one that comes nearer. Overshooting
    wins nothing, since any model can buy recall with a lower threshold.
    """
    [(metric, wanted)] = goal.items()
    found = paired_verdict(pairs, metric)
    challenger, champion = found["challenger_score"], found["champion_score"]
    if found["verdict"] == "undecided" or challenger is None or champion is None:
        return None

    def miss(score: float) -> float:
        shortfall = 1 - score / wanted
        return abs(shortfall) if metric == "share" else shortfall

    if miss(challenger) > max(GOAL_TOLERANCE, miss(champion)):
        return {**found, "verdict": "worse"}
    if miss(champion) > GOAL_TOLERANCE >= abs(miss(challenger)):
        return {**found, "verdict": "better"}
    return None


def is_enough(truth: Truth) -> bool:
    """Tell whether there are enough rows for a verdict, in all and outside the commonest class."""
    return truth.sample_size >= FEWEST_ROWS and _rare_units(truth) >= FEWEST_RARE_ROWS


def _tally(card: Scorecard, measure: Metric) -> Tally:
    return {statistic: card[statistic] for statistic in measure.statistics}


def _reach(pair: Pair, measure: Metric, difference: float) -> float:
    """Return half the width of the difference's interval, or NaN if it has none."""
    truth = pair[0].truth
    challenger, champion = (measure(resample(_tally(card, measure)), truth.positive) for card in pair)
    ends = interval(difference, challenger - champion)
    sizes = truth.sums["rows"]
    units = min(sizes.sum() ** 2 / (sizes @ sizes), max(_rare_units(truth), 2))  # a few large ones dominate
    if ends is None or units <= 1:
        return np.nan
    # Percentiles are too hopeful on few units, so take the longer arm, and widen it as Student's t does.
    widening = stdtrit(units - 1, 1 - TAIL) / ndtri(1 - TAIL) * np.sqrt(units / (units - 1))
    return max(difference - ends[0], ends[1] - difference) * widening


def _rare_units(truth: Truth) -> int:
    """Count the units that hold a row outside the commonest class. In regression all of them do."""
    if not truth.n_classes:
        return truth.unit_count
    actual = truth.sums["actual"]
    commonest = actual.sum(axis=0).argmax()
    return int(np.count_nonzero(actual.sum(axis=1) > actual[:, commonest]))
