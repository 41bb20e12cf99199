"""One version's health in each period: how many rows it answered, what drifted, and how right it was.

Counts are exact. The rest comes from every row of a period or, where there are very many, a random sample.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.errors import AnswerWarning, WarningJson, as_json
from models.monitoring.performance import expected_metrics, falls_short, realised_metrics
from models.monitoring.reliability import Reliability
from models.monitoring.ties import Ties
from models.numerics.runtime.deadline import check_deadline
from models.selection.scoring.report import MetricValues, Scores
from models.selection.scoring.scorecard import Answers
from service.errors import ApiError, unless_missing
from service.operations.monitoring.drift import drift_from
from service.operations.monitoring.health.survey import Counts, Sampled, Survey, Wanted
from service.operations.monitoring.window import Loader, Window
from service.operations.serving.served_model import ServedModel
from service.operations.ties import TieColumns, clock_values, entity_keys
from service.store.database.schema import timestamp
from service.store.prediction_log.records import Layout, answers_of_logged, frame_of_logged
from service.store.prediction_log.segments import integers
from service.store.registry.names import DEFAULT_ALIAS, parse_ref
from service.tables import Table
from service.tables.column import Column, Origin, column_of_arrow

_NUMERAL = r"^-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?$"


class Period(TypedDict):
    start: str
    end: str
    model: Annotated[str, "The version that the period describes."]
    models: Annotated[dict[str, int], "The rows that each version answered, that one or not."]
    rows: int
    without_id: Annotated[int, "How many of the rows have no ID, and so can have no outcome."]
    outcomes: int
    drifted: Annotated[list[str] | None, "The columns that drifted; null if that cannot be checked."]
    expected: Annotated[MetricValues | None, "What is expected of the rows in `metrics`, or else of all."]
    expected_all: Annotated[MetricValues | None, "What is expected of all the rows."]
    metrics: Annotated[MetricValues | None, "What the outcomes show."]
    intervals: Annotated[dict[str, list[float] | None] | None, "The 95% interval of each of `metrics`."]
    falls_short: Annotated[bool | None, "Whether `metrics` are clearly worse than `expected`."]
    warnings: Annotated[list[WarningJson], "What cannot be checked, and why."]


class Choice(NamedTuple):
    """Which version to describe. If neither is given, that of `production`, or else the busiest."""

    version: int | None = None
    alias: str | None = None

    def among(self, counts: dict[str, Counts], period: int) -> str | None:
        """Return None if the version or the alias that was asked for gave no answer in the period."""
        if self.version:
            answered = (id for id in counts if counts[id].rows[period])
            return next((id for id in answered if parse_ref(id).version == self.version), None)
        busiest = max(counts, key=lambda id: (counts[id].through_alias[period], counts[id].rows[period]))
        return busiest if not self.alias or counts[busiest].through_alias[period] else None


def describe_periods(window: Window, load: Loader, edges: np.ndarray, choice: Choice) -> list[Period]:
    """Describe each period in which the chosen version answered, oldest first."""
    survey = Survey(window, edges, choice.alias or DEFAULT_ALIAS)
    chosen = {period: id for period in survey.periods if (id := choice.among(survey.counts, period))}
    periods_of = defaultdict(list)
    for period, id in chosen.items():
        periods_of[id].append(period)
    judges = {id: _Judge(id, unless_missing(load, id)) for id in periods_of}
    samples = survey.sample({id: judges[id].wanted(periods) for id, periods in periods_of.items()})
    described: list[Period] = []
    for period, id in chosen.items():
        check_deadline()
        judge = judges[id]
        counts = survey.counts[id]
        sample = samples.pop(period)
        scored = _scorable(sample.scored)
        expected_all = judge.expected(_scorable(sample.rows))
        expected = expected_all if scored is None else judge.expected(scored)
        realised = None if scored is None else judge.realised(scored)
        is_short = None
        if scored is not None and expected and realised:
            is_short = falls_short(expected, realised, len(scored))
        without_id = int(counts.without_id[period])
        described.append(
            {
                "start": timestamp(edges[period] / 1e6),
                "end": timestamp(edges[period + 1] / 1e6),
                "model": id,
                "models": {
                    id: int(each.rows[period]) for id, each in survey.counts.items() if each.rows[period]
                },
                "rows": int(counts.rows[period]),
                "without_id": without_id,
                "outcomes": int(counts.outcomes[period]),
                "drifted": judge.drifted(sample),
                "expected": expected,
                "expected_all": expected_all,
                "metrics": realised["metrics"] if realised else None,
                "intervals": realised["intervals"] if realised else None,
                "falls_short": is_short,
                "warnings": as_json(judge.warnings() + _missing_ids(window.settings.id, without_id)),
            }
        )
    return described


class _Judge:
    """Judges one version's logged rows, as far as what is left of that version allows."""

    def __init__(self, id: str, model: ServedModel | None) -> None:
        self._id = id
        self._model = model
        self._ties = TieColumns.of([model] if model else [])
        self._reliability = _reliability_of(model) if model else None
        self._positive = model.fitted.rule.positive if model else None
        self._costs = model.record["options"].get("costs") if model else None

    def wanted(self, periods: list[int]) -> Wanted:
        columns = dict.fromkeys(filter(None, (*self._ties.entities, self._ties.clock)))
        return Wanted(periods, list(columns), self._model.class_count if self._model else 2)

    def warnings(self) -> list[AnswerWarning]:
        if self._model is None:
            message = f"{self._id} was deleted, so neither drift nor what it should score can be checked."
            return [AnswerWarning("version_deleted", message)]
        found = []
        if self._model.profile is None:
            message = f"{self._id} has no training profile, so drift cannot be checked. Retrain it."
            found.append(AnswerWarning("no_profile", message))
        if self._model.probability_count and self._reliability is None:
            message = (
                f"What the probabilities of {self._id} are worth was not measured in training, so nothing "
                "is expected of them. Retrain it, with validation."
            )
            found.append(AnswerWarning("no_expectation", message))
        return found

    def drifted(self, sample: Sampled) -> list[str] | None:
        if self._model is None or self._model.profile is None or sample.rows is None:
            return None
        drift = drift_from(self._model)
        drift.add(frame_of_logged(sample.rows), self._ties_of(sample.rows))
        return [change["name"] for change in drift.columns() if change["drifted"]]

    def expected(self, rows: pa.RecordBatch | None) -> MetricValues | None:
        if rows is None or self._reliability is None:
            return None
        predictions, probabilities = answers_of_logged(rows)
        assert probabilities is not None
        return expected_metrics(predictions, probabilities, self._positive, self._costs, self._reliability)

    def realised(self, rows: pa.RecordBatch) -> Scores:
        layout = Layout.of(rows.schema)
        predictions, probabilities = answers_of_logged(rows)
        if (classes := layout.classes) is None:
            outcomes = rows["outcome"].cast(pa.float64()).to_numpy()
        else:  # a label that the model never learned is one more class, which it always gets wrong
            outcomes = pc.index_in(rows["outcome"], layout.labels).fill_null(len(classes)).to_numpy()
            classes += ("",) * int(outcomes.max() == len(classes))
        answers = Answers(predictions, None, probabilities)
        groupings = self._ties_of(rows).groupings()
        return realised_metrics(answers, outcomes, classes, self._positive, self._costs, groupings)

    def _ties_of(self, rows: pa.RecordBatch) -> Ties:
        entities = [entity_keys(_column(rows, name)) for name in self._ties.entities]
        return Ties((integers(rows, "key"), *entities), self._times_of(rows))

    def _times_of(self, rows: pa.RecordBatch) -> np.ndarray | None:
        """Read the version's clock. If the calls did not send it, or not readably, take the log's own."""
        if self._ties.clock is None:
            return None
        cells = rows[f"tie:{self._ties.clock}"]
        if cells.type == pa.float64():
            return cells.to_numpy(zero_copy_only=False)
        if cells.null_count < len(cells):
            column = _column(rows, self._ties.clock)
            with suppress(ApiError):
                return clock_values(Table([column], {"format": "parquet", "header": True}), column)
        return integers(rows, "time") / 1e6


def _column(rows: pa.RecordBatch, name: str) -> Column:
    return column_of_arrow(name, rows[f"tie:{name}"], Origin())


def _reliability_of(model: ServedModel) -> Reliability | None:
    """Without a measure of them, trust only the probabilities that are fitted to come true."""
    if not model.probability_count:
        return None
    if model.profile and model.profile.reliability:
        return model.profile.reliability
    record = model.record
    is_plain_logistic = record["classifier"] == "logistic" and "class_weight" not in record["options"]
    is_calibrated = record["options"].get("calibrate") or "leaderboard" in record
    return Reliability.as_stated() if is_plain_logistic or is_calibrated else None


def _scorable(rows: pa.RecordBatch | None) -> pa.RecordBatch | None:
    """Return the rows on which the version did not abstain, or None if that leaves none."""
    if rows is None:
        return None
    is_scorable = rows["prediction"].is_valid()
    if Layout.of(rows.schema).classes is None and "outcome" in rows.schema.names:
        # Labels may have been sent while another version was a classifier.
        is_scorable = pc.and_(is_scorable, pc.match_substring_regex(rows["outcome"], _NUMERAL))
    rows = rows.select([name for name in rows.schema.names if name != "row"]).filter(is_scorable)
    return rows if len(rows) else None


def _missing_ids(id_column: str | None, rows: int) -> list[AnswerWarning]:
    message = (
        f"{rows:,} row(s) came without {id_column!r:.80}, so no outcome can be matched to them. Check that "
        "the log's `id` names a column that callers send."
    )
    return [AnswerWarning("missing_id", message)] if id_column and rows else []
