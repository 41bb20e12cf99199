"""Evidently and NannyML with their default tests for drift. Each runs in an environment of its own."""

import os
import warnings
from collections.abc import Callable
from functools import cache

import pandas as pd

from benchmarks import population
from benchmarks.task import Task

Detector = Callable[[pd.DataFrame], set[str]]  # names the columns that it flags

os.environ |= {"DO_NOT_TRACK": "1", "NML_DISABLE_USAGE_LOGGING": "1"}
warnings.simplefilter("ignore")


def _evidently(reference: pd.DataFrame, _rows: int) -> Detector:
    from evidently import DataDefinition, Dataset, Report
    from evidently.presets import DataDriftPreset

    categories = list(population.CATEGORIES)
    numbers = [name for name in reference if name not in categories]
    definition = DataDefinition(numerical_columns=numbers, categorical_columns=categories)
    trained = Dataset.from_pandas(reference, definition)

    def flagged(frame: pd.DataFrame) -> set[str]:
        report = Report([DataDriftPreset()], include_tests=True)
        tests = report.run(Dataset.from_pandas(frame, definition), trained).dict()["tests"]
        columns = (
            test["metric_config"]["params"].get("column") for test in tests if test["status"] == "FAIL"
        )
        return set(filter(None, columns))

    return flagged


def _nannyml(reference: pd.DataFrame, rows: int) -> Detector:
    from nannyml import UnivariateDriftCalculator

    calculator = UnivariateDriftCalculator(list(reference), chunk_size=rows).fit(reference)

    def flagged(frame: pd.DataFrame) -> set[str]:
        calculator.result = calculator.result.filter(period="reference")  # or it would keep every window
        alerts = calculator.calculate(frame).filter(period="analysis").to_df()
        return {key[0] for key in alerts if key[-1] == "alert" and alerts[key].any()}

    return flagged


@cache
def _detector(library: str, rows: int) -> Detector:
    return {"Evidently": _evidently, "NannyML": _nannyml}[library](population.reference(rows), rows)


def trials(library: str, rows: int, count: int, change: str | None) -> Task:
    def share() -> str:
        try:
            return f"{population.flagged_share(_detector(library, rows), rows, count, change):.0%} of {count}"
        except ValueError as error:
            return f"raises {error!r:.60}"

    return Task(share, str)


def check_file(library: str, path: str, rows: int) -> Task:
    flagged = _detector(library, rows)
    return Task(lambda: flagged(pd.read_parquet(path)), lambda names: f"flags {sorted(names)}")
