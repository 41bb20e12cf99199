import pytest

from models.selection import METRICS
from service.console.display.differences import differences
from service.console.display.scores import MEANINGS, cut_offs, headline


def version(metrics, baseline, intervals=None, matrix=None, **others):
    validation = {"metrics": metrics, "baseline": baseline, "intervals": intervals or {}}
    validation |= {"confusion_matrix": matrix, "scheme": {"kind": "shuffled", "column": None}} | others
    labels = {"classes": ["no", "yes"], "positive": "yes"} if matrix else {"classes": None, "positive": None}
    return {"validation": validation, "options": {}, "threshold": 0.35, **labels}


def test_every_metric_has_its_meaning():
    assert set(MEANINGS) == {name for names in METRICS.values() for name in names}


@pytest.mark.parametrize(
    ("accuracy", "interval", "grade"),
    [
        (0.8, [0.7, 0.9], "Better than guessing"),
        (0.65, [0.55, 0.75], "Not clearly better than guessing"),
        (0.6, [0.5, 0.7], "No better than guessing"),
    ],
)
def test_a_model_is_called_better_only_if_its_whole_interval_is(accuracy, interval, grade):
    scored = version({"accuracy": accuracy}, {"accuracy": 0.6}, {"accuracy": interval}, [[50, 10], [10, 30]])
    assert headline(scored).grade == grade


def test_a_rare_class_is_not_judged_by_accuracy():
    metrics = {"accuracy": 0.96, "recall": 0.4, "precision": 2 / 3}
    found = headline(version(metrics, {"accuracy": 0.95}, matrix=[[94, 1], [3, 2]]))
    assert found.evidence == (
        "on rows held out at random, it finds 40% of the “yes” rows and is right 66.7% of the times that it "
        "says so, where a guess would be right 5% of the time"
    )
    silent = headline(version(metrics | {"precision": None}, {"accuracy": 0.95}, matrix=[[95, 0], [5, 0]]))
    assert not silent.beats_guessing and "never says “yes”" in silent.evidence


def test_a_smaller_error_is_better_and_the_rows_are_named():
    scheme = {"kind": "time", "column": "day"}
    found = headline(version({"mae": 1.5}, {"mae": 2.4}, {"mae": [1.4, 1.6]}, scheme=scheme))
    assert found.beats_guessing and found.evidence.startswith("on later rows, by “day”, it is off by 1.5")


def test_the_versions_own_cut_off_is_listed_with_its_own_figures():
    points = [{"threshold": at, "share": 0.1, "recall": 0.2, "precision": 0.3} for at in (0.5, 0.2)]
    scored = version(
        {"recall": 0.75, "precision": 0.6}, {}, matrix=[[40, 20], [10, 30]], operating_points=points
    )
    assert [each.threshold for each in cut_offs(scored)] == [0.5, 0.35, 0.2]
    assert cut_offs(scored)[1] == (0.35, 0.5, 0.75, 0.6, True)


def test_versions_differ_by_their_columns_and_by_their_own_classifiers_parameters():
    def trained(classifier, columns, **params):
        shared = {"target": "y", "task": "classification", "positive": 1, "threshold": 0.5, "rows": 9}
        features = [{"name": name} for name in columns]
        own = {"classifier": classifier, "params": params, "features": features}
        return {**shared, **own, "data_sha256": "0" * 64, "options": {}}

    versions = [
        trained("tree", "ab", max_depth=3),
        trained("tree", "ac", max_depth=None),
        trained("knn", "abc", k=5),
    ]
    assert differences(versions) == [
        {"with": "“b”", "without": "“c”", "max_depth": "3"},
        {"with": "“c”", "without": "“b”", "max_depth": "not set"},
        {"with": "“b” and “c”"},
    ]
