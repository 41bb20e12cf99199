"""Drift: which columns of later rows, and whether the answers for them, differ from training's.

A column has drifted if the share of one of its events changed both beyond chance and by enough to matter.
The chance of a false alarm is divided among all the events of all the columns (Bonferroni). Rows that share
an entity or a period, or are copies, count for less: see `dependence`.
"""

from statistics import NormalDist
from typing import Annotated, NamedTuple, TypedDict

import numpy as np

from models.data.frame import Feature, Frame
from models.monitoring.dependence import Dependence, Reservoir, by_entities, effective_counts
from models.monitoring.events import Events, Leaders
from models.monitoring.profile import Profile
from models.monitoring.shares import effect_size, percent, share, z_score
from models.monitoring.ties import Ties

FALSE_ALARMS = 0.015  # at most this share of reports on unchanged rows flag anything
LEAST_EFFECT = 0.15  # Cohen's h; about that of a normal column that moves by a fifth of its deviation
LEAST_CHANGE = 0.01  # in the share of rows
_LARGEST_UNSEEN_LEVEL = 7  # in training rows: a commoner level escapes training once in a thousand times
_NO_TIES = Ties()


class Change(TypedDict):
    name: str
    drifted: bool
    size: Annotated[float, "Cohen's h: 0.2 is small, 0.5 medium and 0.8 large."]
    message: str


class Drift:
    """Compares rows with a profile: `add` each batch, then ask for the `columns` and the `predictions`."""

    def __init__(self, profile: Profile, clock: str | None = None, age: float = 0) -> None:
        """`clock` names the column that says when a row happened, and `age` is the profile's, in seconds."""
        self.profile = profile
        self.rows = 0
        self._clock = clock
        self._age = age
        self._inputs = _Comparison(profile.inputs, profile.input_counts[None], profile.input_dependence)
        self._answers = _Comparison(profile.answers, profile.answer_counts, profile.answer_dependence)
        self._chance = FALSE_ALARMS / (len(profile.inputs.features) + len(profile.answers.features))

    def add(self, frame: Frame, ties: Ties = _NO_TIES) -> None:
        self.rows += len(frame)
        elapsed = self._age
        if ties.times is not None and self.profile.last_time is not None:
            elapsed = np.fmax.reduce(ties.times - self.profile.last_time, initial=elapsed)
        self._inputs.add(frame, ties, elapsed)

    def add_answers(self, answers: Frame, ties: Ties = _NO_TIES) -> None:
        self._answers.add(answers, ties, 0)

    def columns(self) -> list[Change]:
        """Return every column's change, the worst first."""
        return self._inputs.changes(self._chance, self._by_copies(), self._clock)

    def predictions(self) -> Change:
        changes = self._answers.changes(self._chance, self._by_copies(), None)
        told = [change for change in changes if change["drifted"]] or changes[:1]
        message = "; ".join(f"{change['name']}: {change['message']}" for change in told)
        return {**changes[0], "name": "predictions", "message": message}

    def _by_copies(self) -> float:
        """Return the mean correlation of two rows that comes of the same row's being sent many times."""
        sample = self._inputs.reservoir.sample
        profile = self.profile
        if sample is None or not profile.tells_copies:
            return 0
        # Rows also become equal when what told them apart gets stuck, and that is drift.
        cells = np.nan_to_num(sample.cells[:, profile.inputs.is_varied(profile.input_counts)], nan=np.inf)
        if (cells == cells[:1]).all(axis=0).any():
            return 0
        return max(sample.share_of_copies() - profile.coincidence, 0)


class _Shares(NamedTuple):
    """The outcome of a test, for each event."""

    now: np.ndarray
    before: np.ndarray
    sizes: np.ndarray  # Cohen's h
    evidence: np.ndarray  # a normal deviate; 0 where the change is too small to matter


class _Comparison:
    """The counts of one table's events, in later rows and in one or more references from training."""

    def __init__(self, events: Events, references: np.ndarray, dependence: Dependence | None) -> None:
        self.reservoir = Reservoir(len(events.features))
        self._events = events
        self._references = references
        self._dependence = dependence
        self._counts = np.zeros_like(references[0])
        self._leaders = Leaders()
        self._far_values = np.zeros(len(events.numeric))

    def add(self, frame: Frame, ties: Ties, elapsed: float) -> None:
        self._counts += self._events.count(frame, self._leaders, elapsed)
        self.reservoir.add(frame, ties)
        if self._dependence is not None:
            self._far_values += self._events.count_far(frame)

    def changes(self, chance: float, by_copies: float, clock: str | None) -> list[Change]:
        """Return each column's change, the worst first. `chance` is that of a false alarm in each."""
        events = self._events
        later, trained = self._correlations(by_copies)
        references = self._references / _lumps(events, self._references[0])
        tested = _test(self._counts, references, later[events.subjects], trained[events.subjects])
        leaders = self._test_leaders(later, trained)
        changes = []
        for feature, span in events.spans.items():
            shares = _Shares(*(values[span] for values in tested))
            if feature.name == clock:  # only its gaps can drift
                shares.evidence[:-1] = shares.sizes[:-1] = 0
            if feature in leaders:
                shares = _Shares(*map(np.append, shares, leaders[feature]))
            changes.append(self._change(feature, shares, chance))
        return sorted(changes, key=lambda change: (not change["drifted"], -change["size"]))

    def _correlations(self, by_copies: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean correlations of two later rows, and of two training rows."""
        sample = self.reservoir.sample
        dependence = self._dependence
        none = np.zeros(2 * len(self._events.features))
        if sample is None:
            return none, none
        later = np.maximum(by_entities(self._events, sample), by_copies)
        if dependence is None:
            return later, none
        # However much periods vary, that does not explain values far outside all of training's.
        is_far = np.flatnonzero(self._far_values > LEAST_CHANGE * self._counts[1].max())
        by_periods = dependence.by_periods(sample)
        by_periods[is_far] = 0
        return later + by_periods, dependence.of_training

    def _test_leaders(self, later: np.ndarray, trained: np.ndarray) -> dict[Feature, _Shares]:
        """Test whether a level that is no event of its own has outgrown all such levels of training."""
        events = self._events
        tested = {}
        for column, feature in enumerate(events.coded):
            if not (leaders := self._leaders.rare.get(feature.name)):
                continue
            first = events.spans[feature].start
            rows = self._counts[1, first]
            hits = leaders.most_common(1)[0][1]
            training_rows = self._references[0, 1, first]
            ceiling = events.ceiling(column)
            if hits > ceiling * rows:
                reference = np.array([[[ceiling * training_rows], [training_rows]]])
                subject = events.subjects[first]
                counts = np.array([[hits], [rows]])
                tested[feature] = _test(counts, reference, later[subject], trained[subject])
        return tested

    def _change(self, feature: Feature, shares: _Shares, chance: float) -> Change:
        events = self._events
        needed = -NormalDist().inv_cdf(chance / events.tests_of(feature) / 2)
        flagged = np.flatnonzero(shares.evidence > needed)
        if not len(flagged):
            message = "no change that is both beyond chance and large enough to matter"
            return {
                "name": feature.name,
                "drifted": False,
                "size": float(shares.sizes.max()),
                "message": message,
            }
        names = events.describe(feature)
        own_events = len(names)
        if new := self._leaders.new.get(feature.name):
            names[-2] += f", such as {new.most_common(1)[0][0]!r:.80},"
        if rare := self._leaders.rare.get(feature.name):
            names.append(f"{rare.most_common(1)[0][0]!r:.80}")
        told = _worth_telling(feature, flagged, np.abs(shares.now - shares.before))
        message = "; ".join(
            _sentence(names[at], shares.now[at], shares.before[at], at == own_events) for at in told
        )
        size = float(shares.sizes[flagged].max())
        return {"name": feature.name, "drifted": True, "size": size, "message": message}


def _test(counts: np.ndarray, references: np.ndarray, later: np.ndarray, trained: np.ndarray) -> _Shares:
    """Test each event against the nearest of the references. A share that lies between them is no change."""
    now = share(*counts)
    shares = share(references[:, 0], references[:, 1])
    before = np.where(counts[1] > 0, np.clip(now, shares.min(axis=0), shares.max(axis=0)), now)
    hits, rows = effective_counts(counts, later)
    references = effective_counts(references, trained)
    evidence = z_score(hits, rows, references[:, 0], references[:, 1]).min(axis=0)
    sizes = effect_size(now, before)
    matters = (sizes >= LEAST_EFFECT) & (np.abs(now - before) >= LEAST_CHANGE)
    return _Shares(now, before, sizes, evidence * matters)


def _lumps(events: Events, counts: np.ndarray) -> np.ndarray:
    """Return how many training rows count as one, for each event.

    Training misses a whole level or none of it. So the share of new levels is known only as well as the
    number of rare levels allows, and not as well as the number of their rows would.
    """
    lumps = np.ones(counts.shape[1])
    for feature, levels, known in zip(events.coded, events.levels, events.known, strict=True):
        if feature.type == "category" and len(known) > len(levels):
            span = events.spans[feature]
            new_level = span.stop - 2
            rare_rows = counts[1, new_level] - counts[0, span.start : new_level].sum()
            lumps[new_level] = np.clip(rare_rows / (len(known) - len(levels)), 1, _LARGEST_UNSEEN_LEVEL)
    return lumps


def _worth_telling(feature: Feature, flagged: np.ndarray, moved: np.ndarray) -> list[int]:
    """Choose the flagged events that moved the most rows. A number's quantiles all tell one story."""
    ordered = flagged[np.argsort(-moved[flagged], kind="stable")].tolist()
    if feature.is_coded:
        return ordered[:3]
    gaps = len(moved) - 1
    quantile = next((at for at in ordered if at != gaps), None)
    return [at for at in ordered if at in (quantile, gaps)]


def _sentence(event: str, now: float, before: float, is_ceiling: bool) -> str:
    where = (
        f"make up {percent(now)} of the text" if event == "unfamiliar words" else f"in {percent(now)} of rows"
    )
    return f"{event} {where}, against {percent(before)}{' at most' if is_ceiling else ''} in training"
