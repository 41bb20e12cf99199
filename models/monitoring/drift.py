"""Drift: which columns of later rows, and whether the answers for them, differ from training's.

A column has drifted if the share of one of its events changed both beyond chance and by enough to matter.
The chance of a false alarm is divided among all the events of all the columns (Bonferroni).
"""

from collections import Counter
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from models.data.frame import Feature, Frame
from models.monitoring.events import Events
from models.monitoring.profile import Profile
from models.monitoring.shares import effect_size, percent, share, z_score

FALSE_ALARMS = 0.015  # at most this share of reports on unchanged rows flag anything
LEAST_EFFECT = 0.15  # Cohen's h; about that of a normal column that moves by a fifth of its deviation
LEAST_CHANGE = 0.01  # in the share of rows


class Change(NamedTuple):
    name: str
    drifted: bool
    size: float  # Cohen's h of the event that changed most, from 0 to pi
    message: str


class Drift:
    """Compares rows with a profile: `add` each batch, then ask for the `columns` and the `predictions`."""

    def __init__(self, profile: Profile, reports: int = 1) -> None:
        """Divide the chance of a false alarm among `reports`, if several are read together."""
        self.profile = profile
        self.rows = 0
        self._inputs = np.zeros_like(profile.input_counts)
        self._answers = np.zeros_like(profile.answer_counts[0])
        self._new_levels: dict[str, Counter[str]] = {}
        self._chance = FALSE_ALARMS / reports / (len(profile.inputs.features) + len(profile.answers.features))

    def add(self, frame: Frame) -> None:
        self.rows += len(frame)
        self._inputs += self.profile.inputs.count(frame, self._new_levels)

    def add_answers(self, answers: Frame) -> None:
        self._answers += self.profile.answers.count(answers)

    def columns(self) -> list[Change]:
        """Return every column's change, the worst first."""
        references = self.profile.input_counts[None]
        return _changes(self.profile.inputs, self._inputs, references, self._chance, self._new_levels)

    def predictions(self) -> Change:
        changes = _changes(self.profile.answers, self._answers, self.profile.answer_counts, self._chance, {})
        told = [change for change in changes if change.drifted] or changes[:1]
        message = "; ".join(f"{change.name}: {change.message}" for change in told)
        return changes[0]._replace(name="predictions", message=message)


def _changes(
    events: Events,
    counts: np.ndarray,
    references: np.ndarray,
    chance: float,
    new_levels: dict[str, Counter[str]],
) -> list[Change]:
    """Test each event against the nearest of the references. A share that lies between them is no change."""
    now, shares = share(*counts), share(references[:, 0], references[:, 1])
    before = np.where(counts[1] > 0, np.clip(now, shares.min(axis=0), shares.max(axis=0)), now)
    evidence = z_score(counts[0], counts[1], references[:, 0], references[:, 1]).min(axis=0)
    sizes = effect_size(now, before)
    matters = (sizes >= LEAST_EFFECT) & (np.abs(now - before) >= LEAST_CHANGE)
    changes = []
    for feature, span in events.spans.items():
        needed = -NormalDist().inv_cdf(chance / (span.stop - span.start) / 2)
        flagged = np.flatnonzero(matters[span] & (evidence[span] > needed))
        if not len(flagged):
            message = "no change that is both beyond chance and large enough to matter"
            changes.append(Change(feature.name, False, float(sizes[span].max()), message))
            continue
        names = events.describe(feature)
        if feature.name in new_levels:
            names[-2] += f", such as {new_levels[feature.name].most_common(1)[0][0]!r:.80},"
        told = _worth_telling(feature, flagged, np.abs(now - before)[span])
        message = "; ".join(_sentence(names[at], now[span][at], before[span][at]) for at in told)
        changes.append(Change(feature.name, True, float(sizes[span][flagged].max()), message))
    return sorted(changes, key=lambda change: (not change.drifted, -change.size))


def _worth_telling(feature: Feature, flagged: np.ndarray, moved: np.ndarray) -> list[int]:
    """Choose the flagged events that moved the most rows. A number's quantiles all tell one story."""
    ordered, gaps = flagged[np.argsort(-moved[flagged], kind="stable")].tolist(), len(moved) - 1
    if feature.is_coded:
        return ordered[:3]
    quantile = next((at for at in ordered if at != gaps), None)
    return [at for at in ordered if at in (quantile, gaps)]


def _sentence(event: str, now: float, before: float) -> str:
    where = (
        f"make up {percent(now)} of the text" if event == "unfamiliar words" else f"in {percent(now)} of rows"
    )
    return f"{event} {where}, against {percent(before)} in training"
