"""The manual's alerts, run by Prometheus's own tester on made-up series."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.docs.pages import ROOT, examples_of

WARNINGS = 'classifyd_prediction_warnings_total{{model="m", version="1", code="{}"}}'
WARNED = {"model": "m", "version": "1"}
UNLOGGED = 'classifyd_unlogged_rows_total{model="m"}'
DAYS = "x1600"  # samples, one a minute


def gauges(metric, expected, realised, outcomes=1000):
    return {
        f'classifyd_expected_metric{{model="m", metric="{metric}"}}': f"{expected}{DAYS}",
        f'classifyd_realised_metric{{model="m", metric="{metric}"}}': f"{realised}{DAYS}",
        'classifyd_outcomes{model="m"}': f"{outcomes}{DAYS}",
    }


# Each has the alert, its series, and the labels with which it fires at some times, or None if it is quiet.
STORIES = {
    "drift that lasts": (
        "ModelDrift",
        {'classifyd_drifted{model="m", column="age"}': "1x400"},
        {"5h": None, "6h5m": {"model": "m", "column": "age"}},
    ),
    "two classes fall short": (
        "ModelFallsShort",
        gauges("roc_auc", 0.85, 0.6),
        {"23h": None, "25h": {"model": "m", "metric": "roc_auc"}},
    ),
    "many classes fall short": (
        "ModelFallsShort",
        gauges("accuracy", 0.9, 0.7),
        {"25h": {"model": "m", "metric": "accuracy"}},
    ),
    "a healthy model": ("ModelFallsShort", gauges("roc_auc", 0.85, 0.83), {"25h": None}),
    "a lower loss than expected": ("ModelFallsShort", gauges("log_loss", 0.5, 0.3), {"25h": None}),
    "few outcomes": ("ModelFallsShort", gauges("roc_auc", 0.85, 0.6, outcomes=50), {"25h": None}),
    "two nightly batches": (
        "BrokenInput",
        {WARNINGS.format("many_missing"): "_x60 1x1440 2x200"},
        {"30m": None, "3h": None, "28h": None}
        | dict.fromkeys(["61m", "25h30m"], WARNED | {"code": "many_missing"}),
    ),
    "another warning": ("BrokenInput", {WARNINGS.format("missing_id"): "_x60 1+1x60"}, {"61m": None}),
    "a first burst, and a second": (
        "PredictionsNotLogged",
        {UNLOGGED: "_x10 500x30 600x30"},
        {"5m": None, "11m": {"model": "m"}, "30m": None, "43m": {"model": "m"}, "60m": None},
    ),
}


@pytest.fixture(scope="module")
def promtool():
    folders = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/prometheus/usr/bin")])
    return shutil.which("promtool", path=folders) or pytest.skip("promtool is not installed; see .ci/run")


@pytest.mark.parametrize("story", STORIES)
def test_an_alert_fires_when_it_should(promtool, tmp_path, story):
    alert, series, moments = STORIES[story]
    [rules] = [code for code in examples_of("docs/operations.md", "yaml") if "alert:" in code]
    checks = [
        {"eval_time": time, "alertname": alert, "exp_alerts": [{"exp_labels": labels}] if labels else []}
        for time, labels in moments.items()
    ]
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    test = {"interval": "1m", "input_series": inputs, "alert_rule_test": checks}
    (tmp_path / "rules.yml").write_text(
        yaml.dump({"groups": [{"name": "manual", "rules": yaml.safe_load(rules)}]})
    )
    (tmp_path / "test.yml").write_text(yaml.dump({"rule_files": ["rules.yml"], "tests": [test]}))
    run = subprocess.run(
        [promtool, "test", "rules", "test.yml"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
