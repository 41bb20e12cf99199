"""A name's health by period: how many rows it answered, which columns drifted, and how right it was.

Counts are exact. The rest comes from every row of a period or, where there are very many, a random sample.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.monitoring.drift import Drift
from models.monitoring.performance import expected_metrics, realised_metrics
from models.numerics.runtime.deadline import check_deadline
from models.selection.scoring.scorecard import Answers
from service.errors import ApiError, unless_missing
from service.operations.monitoring.matching import outcomes_of
from service.operations.monitoring.window import Loader, Window, log_of, with_window
from service.operations.serving.served_model import ServedModel
from service.store import Store
from service.store.database.pages import Record
from service.store.database.schema import timestamp
from service.store.prediction_log.catalogue import DAY
from service.store.prediction_log.records import Layout, answers_of_logged, compacted, frame_of_logged
from service.store.prediction_log.segments import integers

LENGTHS = {"hour": DAY // 24, "day": DAY, "week": 7 * DAY}
MOST_PERIODS, MOST_ROWS = 1_000, 50_000_000
_A_MONDAY = 4 * DAY  # 5 January 1970
_SAMPLE_BYTES = 48_000_000  # for all periods together
_SCORED_VALUES = 4_000_000  # rows with outcomes times their probabilities, for all periods together
_NUMERAL = r"^-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?$"

Samples = dict[int, dict[str, pa.RecordBatch]]  # by period, then by version


def health(store: Store, load: Loader, name: str, query: Mapping[str, Any]) -> Record:
    def report(window: Window) -> Record:
        periods = describe_periods(window, load, _A_MONDAY, LENGTHS[query["every"]])
        return {"name": name, "every": query["every"], "periods": periods}

    return with_window(store, log_of(store, name), query.get("since"), query.get("until"), report)


def describe_periods(window: Window, load: Loader, origin: int, length: int) -> list[Record]:
    """Describe each period that has rows, oldest first. They begin at multiples of `length` from `origin`."""
    if window.size > MOST_ROWS:
        message = f"That time holds over {MOST_ROWS:,} predictions. Narrow it with `since` and `until`."
        raise ApiError.at(422, message, field="since")
    if not window.segments:
        return []
    origin += (max(window.segments[0].first_time, window.since) - origin) // length * length
    survey = _Survey(window, origin, length)
    models = {id: unless_missing(load, id) for id in survey.rows}
    sampled, scored = survey.sample(
        max(len(model.fitted.classes or [0]) if model else 2 for model in models.values())
    )
    periods = []
    for period in np.flatnonzero(survey.all_rows).tolist():
        check_deadline()
        rows = {id: int(counts[period]) for id, counts in survey.rows.items() if counts[period]}
        start = origin + period * length
        periods.append(
            {
                "start": timestamp(start / 1e6),
                "end": timestamp((start + length) / 1e6),
                "rows": sum(rows.values()),
                "models": rows,
                "outcomes": int(survey.outcome_counts[period]),
                "drifted": _drifted(sampled[period], models),
                **_scores(sampled[period], scored[period], models, max(rows, key=rows.__getitem__)),
            }
        )
    return periods


class _Survey:
    """Counts a window's rows by period, and then draws samples at the rates that those counts call for."""

    def __init__(self, window: Window, origin: int, length: int) -> None:
        self._window, self._origin, self._length = window, origin, length
        last = min(max(segment.last_time for segment in window.segments), window.until)
        self._outside = max((last - origin) // length + 1, 0)  # stands for the rows outside the window
        self._outcomes = outcomes_of(window)
        self.rows: dict[str, np.ndarray] = {}
        self.outcome_counts = np.zeros(self._outside, np.int64)
        for segment in window.segments:
            counts = self.rows.setdefault(str(segment.model), np.zeros(self._outside, np.int64))
            for rows, position in window.scan(["time"], [segment]):
                periods, has_outcome = self._locate(rows, position)
                counts += np.bincount(periods, minlength=self._outside + 1)[:-1]
                self.outcome_counts += np.bincount(periods[has_outcome], minlength=self._outside + 1)[:-1]
        self.all_rows = np.sum(list(self.rows.values()), axis=0)
        if np.count_nonzero(self.all_rows) > MOST_PERIODS:
            message = f"That makes over {MOST_PERIODS:,} periods. Give a later `since`, or a longer `every`."
            raise ApiError.at(422, message, field="every")

    def sample(self, classes: int) -> tuple[Samples, Samples]:
        """Return a sample of whole rows, and a sample of the answers that have outcomes."""
        rng, periods_held = np.random.default_rng(0), int(np.count_nonzero(self.all_rows)) or 1
        scored_rates = _rates(_SCORED_VALUES / (classes + 2) / periods_held, self.outcome_counts)
        sampled, scored, rates = defaultdict(list), defaultdict(list), {}
        columns = ["time", "row", "prediction", "probabilities"]
        for rows, position in self._window.scan(columns):
            model = Layout.of(rows.schema).model
            if model not in rates:
                rates[model] = _rates(_SAMPLE_BYTES * len(rows) / rows.nbytes / periods_held, self.all_rows)
            (periods, has_outcome), draws = self._locate(rows, position), rng.random(len(rows), np.float32)
            rows = rows.append_column("period", pa.array(periods))
            sampled[model].append(compacted(rows.take(np.flatnonzero(draws < rates[model][periods]))))
            chosen = np.flatnonzero(has_outcome & (draws < scored_rates[periods]))
            answers = rows.drop_columns("row").take(chosen)
            scored[model].append(answers.append_column("outcome", self._outcomes.at(position + chosen)))
        return _by_period(sampled), _by_period(scored)

    def _locate(self, rows: pa.RecordBatch, position: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's period, and whether it has an outcome."""
        times = integers(rows, "time")
        periods = np.where(self._window.covers(times), (times - self._origin) // self._length, self._outside)
        return periods, self._outcomes.codes[position : position + len(rows)] > 0


def _rates(most_rows: float, counts: np.ndarray) -> np.ndarray:
    """Return the share of each period's rows to take, followed by 0 for the rows outside the window."""
    return np.append(most_rows / np.maximum(counts, 1), 0)


def _by_period(batches: dict[str, list[pa.RecordBatch]]) -> Samples:
    samples: Samples = defaultdict(dict)
    for model in list(batches):
        for rows in pa.Table.from_batches(batches.pop(model)).combine_chunks().to_batches():
            periods = integers(rows, "period")
            for period in np.unique(periods).tolist():
                samples[period][model] = rows.take(np.flatnonzero(periods == period))
    return samples


def _drifted(samples: dict[str, pa.RecordBatch], models: dict[str, ServedModel | None]) -> list[str]:
    """Name the columns that drifted from the training rows of the version that was given them."""
    names: list[str] = []
    for id, rows in samples.items():
        if (model := models[id]) and model.profile:
            drift = Drift(model.profile, reports=len(samples))
            drift.add(frame_of_logged(rows))
            names += [change.name for change in drift.columns() if change.drifted]
    return list(dict.fromkeys(names))


def _scores(
    sampled: dict[str, pa.RecordBatch],
    scored: dict[str, pa.RecordBatch],
    models: dict[str, ServedModel | None],
    busiest: str,
) -> Record:
    """Score the period's busiest version together with the others whose answers mean the same."""
    model, scores = models[busiest], dict.fromkeys(("expected", "metrics", "intervals"))
    if busiest not in sampled:
        return scores
    layout = Layout.of(sampled[busiest].schema)
    positive, costs = (
        (model.fitted.rule.positive, model.record["options"].get("costs")) if model else (None, None)
    )

    answers = _pooled(sampled, sampled[busiest])
    if answers is not None and (found := answers_of_logged(answers))[1] is not None:
        scores["expected"] = expected_metrics(found[0], found[1], positive, costs)
    if (rows := _pooled(scored, sampled[busiest], "outcome")) is None:
        return scores
    predictions, probabilities = answers_of_logged(rows)
    if (classes := layout.classes) is None:
        outcomes = rows["outcome"].cast(pa.float64()).to_numpy()
    else:  # a label that the model never learned is one more class, which it always gets wrong
        outcomes = pc.index_in(rows["outcome"], layout.labels).fill_null(len(classes)).to_numpy()
        classes += ("",) * int(outcomes.max() == len(classes))
    realised = realised_metrics(Answers(predictions, None, probabilities), outcomes, classes, positive, costs)
    return scores | {"metrics": realised["metrics"], "intervals": realised["intervals"]}


def _pooled(samples: dict[str, pa.RecordBatch], like: pa.RecordBatch, *more: str) -> pa.RecordBatch | None:
    """Join the answers of the versions that answer as `like` does, but for their abstentions."""
    classes = Layout.of(like.schema).classes
    answers = [name for name in ("prediction", "probabilities") if name in like.schema.names]
    alike = [
        rows.select([*answers, *more])
        for rows in samples.values()
        if Layout.of(rows.schema).classes == classes and set(answers) <= set(rows.schema.names)
    ]
    if not alike:
        return None
    table = pa.Table.from_batches(alike).drop_null()
    if classes is None and more:  # labels may have been sent while another version was a classifier
        table = table.filter(pc.match_substring_regex(table["outcome"], _NUMERAL))
    return table.combine_chunks().to_batches()[0] if len(table) else None
