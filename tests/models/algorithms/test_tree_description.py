import json
import re

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from models import pipeline
from models.algorithms.shared.params import resolve
from models.algorithms.tree import ALGORITHM
from models.data.column_meanings import ColumnMeanings
from models.data.problem import Recipe
from tests.models.algorithms.trees import fit, mixed_table
from tests.models.features.frames import frame_of, problem_of

COLOURS = ["amber", "blue", "cyan", "teal", None]
MIXED = {"names": ["a", "b", "gappy", "colour", "flag"], "levels": [None] * 3 + [COLOURS, ["off", "on"]]}


def meanings_of(names, classes=("no", "yes"), levels=None, offset=0.0, scale=1.0, sources=None):
    ones, levels = np.ones(len(names)), levels or [None] * len(names)
    return ColumnMeanings(names, sources or names, offset * ones, scale * ones, levels, classes, np.arange(0))


def strict(report):
    return json.loads(json.dumps(report, allow_nan=False))


def holds(rule, row):
    """Reads a rule as a person would, against a row of named values."""
    if two_sided := re.fullmatch(r"\(?(\S+) < (\w+) <= (\S+)( or missing\))?", rule):
        above, name, at_most, or_missing = two_sided.groups()
        return bool(or_missing) if row[name] is None else float(above) < row[name] <= float(at_most)
    name, relation, operand = re.fullmatch(r"\(?(\w+) (<=|>|is not|is|not in|in) (.*)", rule).groups()
    value = row[name]
    if relation in ("<=", ">"):
        if value is None:
            return operand.endswith(" or missing)")
        return (value <= float(operand.split()[0])) == (relation == "<=")
    listed = ("missing" if value is None else repr(value)) in operand.strip("{}").split(", ")
    return listed != ("not" in relation)


def named_rows(X):
    for x in X.tolist():
        cells = zip(MIXED["names"], MIXED["levels"], x, strict=True)
        yield {name: levels[int(v)] if levels else None if np.isnan(v) else v for name, levels, v in cells}


def mixed_tree(classes, **params):
    training = mixed_table(1, 150, classes, weighted=True)
    meanings = meanings_of(classes=list("xyz"[:classes]), **MIXED)
    return ALGORITHM.fit(training, resolve(ALGORITHM.params, params)), training, meanings


def test_thresholds_and_rules_are_in_the_columns_own_units():
    report = strict(fit([[-1], [0], [1]], [0, 1, 1]).inspect(meanings_of(["age"], offset=40, scale=10)))
    assert report["rules"] == [
        "if age > 35 then yes (100.0% of 2 rows)",
        "if age <= 35 then no (100.0% of 1 row)",
    ]
    root = report["nodes"][0]
    assert (root["column"], root["threshold"], root["left"], root["right"]) == ("age", 35, 1, 2)
    assert root["probabilities"] == pytest.approx([1 / 3, 2 / 3])
    assert (report["criterion"], report["depth"], report["leaves"]) == ("entropy", 1, 2)


def test_a_rule_keeps_every_digit_of_a_timestamp():
    tree = fit([[1700000002], [1700000003]], [0, 1])
    assert tree.inspect(meanings_of(["at"]))["nodes"][0]["rule"] == "at <= 1700000002.5"


def test_a_split_on_being_missing_says_so():
    root = strict(fit([[1], [2], [np.nan]], [0, 0, 1]).inspect(meanings_of(["age"])))["nodes"][0]
    assert (root["rule"], root["threshold"], root["missing"]) == ("age is not missing", None, "right")


def test_a_tree_of_one_leaf_describes_itself():
    tree, meanings = fit([[1], [1]], [2.0, 4.0]), meanings_of(["x"], classes=())
    report = strict(tree.inspect(meanings))
    assert report["rules"] == ["always 3 (2 rows)"] and report["importance"] == {"x": 0}
    assert tree.explain(np.zeros((1, 1)), meanings) == [{"path": [], "leaf": 0, "rows": 2, "value": 3}]


def test_each_training_row_meets_exactly_one_rule_which_gives_its_class():
    tree, training, meanings = mixed_tree(3)
    rules = [re.fullmatch(r"if (.*) then (\w) .*", rule).groups() for rule in tree.inspect(meanings)["rules"]]
    for row, y in zip(named_rows(training.X), training.y, strict=True):
        met = [label for parts, label in rules if all(holds(part, row) for part in parts.split(" and "))]
        assert met == [meanings.classes[y]]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_an_explanation_is_true_of_its_row_and_reproduces_the_answer(classes):
    tree, _, meanings = mixed_tree(classes, min_samples_leaf=3)
    X = mixed_table(2, 100, classes).X
    X[::5, 0] = np.nan
    outputs, explanations = tree.predict(X), strict(tree.explain(X, meanings))
    for row, explanation in zip(named_rows(X), explanations, strict=True):
        assert explanation["path"] and all(holds(step["rule"], row) for step in explanation["path"])
        columns = [step["column"] for step in explanation["path"]]
        assert len(set(columns)) == len(columns)
    told = [each["probabilities" if classes else "value"] for each in explanations]
    assert told == (outputs.probabilities if classes else outputs.values).tolist()


def test_the_roots_probabilities_are_the_weighted_class_shares():
    tree, training, meanings = mixed_tree(3, max_depth=4)
    expected = np.bincount(training.y, training.weights) / training.weights.sum()
    assert tree.inspect(meanings)["nodes"][0]["probabilities"] == pytest.approx(expected)


def test_importance_is_scikit_learns_summed_by_table_column():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 3)).astype(np.float32)
    y = (X @ [1, 2, 1] + rng.normal(size=800) > 0).astype(int)
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0).fit(X, y)
    a, b, c = peer.feature_importances_
    report = fit(X, y, max_depth=3).inspect(meanings_of(["t:a", "b", "t:c"], sources=["t", "b", "t"]))
    assert report["importance"] == pytest.approx({"t": a + c, "b": b})


def test_a_large_tree_is_cut_and_says_by_how_much():
    rng = np.random.default_rng(0)
    tree = fit(rng.normal(size=(6000, 2)), rng.integers(0, 2, 6000))
    report = strict(tree.inspect(meanings_of(["a", "b"])))
    assert len(report["nodes"]) == 1023 and len(report["rules"]) == 200
    assert report["omitted"] == {"nodes": len(tree.links) - 1023, "rules": report["leaves"] - 200}
    children = {node.get(side) for node in report["nodes"] for side in ("left", "right")} - {None}
    assert children | {0} == {node["id"] for node in report["nodes"]}


def test_names_stay_text_in_graphviz():
    drawing = fit([[0], [1]], [0, 1]).inspect(meanings_of(['a"];\nb\\'], classes=["&lt;", 7]))["graphviz"]
    assert drawing.splitlines()[2:6] == [
        r'  0 [label="a\"]; b\\ <= 0.5\n7 (50.0% of 2 rows)"];',
        '  0 -> 1 [label="yes"];',
        '  0 -> 2 [label="no"];',
        r'  1 [label="&amp;lt; (100.0% of 1 row)"];',
    ]


def paths_of(model, frame):
    explanations = model.predict(frame, include=["explanations"]).extras["explanations"]
    return [[step["rule"] for step in each["path"]] for each in explanations]


def test_an_explanation_names_only_the_rows_own_level():
    addresses = [f"user{row % 10}@example.org" for row in range(60)]
    model = pipeline.fit(problem_of({"email": addresses}, np.arange(60) % 10 < 3), Recipe("tree"))
    asked = frame_of({"email": ["user1@example.org", "user7@example.org", "other@example.org"]})
    assert paths_of(model, asked) == [
        ["email is 'user1@example.org'"],
        ["email is 'user7@example.org'"],
        ["email is a new level"],
    ]
    assert "user2@example.org" in str(model.inspect()["rules"])


def test_a_rule_on_a_word_is_one_on_its_presence_and_an_explanation_names_only_the_rows_own():
    notes = ["prize"] * 4 + ["lottery"] * 2 + [f"note{row}" for row in range(20)]
    problem = problem_of(frame_of({"text": notes}, text="text"), [1] * 6 + [0] * 20)
    model = pipeline.fit(problem, Recipe("tree"))
    assert "if 'prize' is present in text then 1 (100.0% of 4 rows)" in model.inspect()["rules"]
    faint = " ".join(["lottery", *notes[6:]])
    assert paths_of(model, frame_of({"text": ["note3", faint]}, text="text")) == [
        ["2 terms that the tree looks for are absent from text"],
        ["a term that the tree looks for is absent from text", "'lottery' is present in text"],
    ]


def test_a_weighted_share_is_called_one():
    tree = fit([[1], [1], [1]], [0, 0, 1], np.array([1.0, 1.0, 6.0]))
    report = tree.inspect(meanings_of(["x"]))
    assert report["weighted"] and report["rules"] == ["always yes (75.0% weighted, 3 rows)"]


def test_many_splits_on_one_column_read_as_one_range():
    tree, meanings = fit([[age] for age in range(12)], [0, 1] * 6), meanings_of(["age"])
    assert tree.inspect(meanings)["depth"] > 5
    assert "if 4.5 < age <= 5.5 then yes (100.0% of 1 row)" in tree.inspect(meanings)["rules"]
    paths = [each["path"] for each in tree.explain(np.array([[0.0], [5.0], [11.0]]), meanings)]
    assert paths == [
        [{"column": "age", "rule": rule}] for rule in ("age <= 0.5", "4.5 < age <= 5.5", "age > 10.5")
    ]


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_rule_on_a_date_is_written_in_dates(scale):
    days = np.arange("2025-01-01", "2025-02-01", dtype="datetime64[D]")
    is_inside = (days >= np.datetime64("2025-01-11")) & (days <= np.datetime64("2025-01-20"))
    frame = frame_of({"joined": days.astype("datetime64[s]").astype(float)}, joined="date")
    model = pipeline.fit(problem_of(frame, is_inside), Recipe("tree", scale=scale))
    rules = {rule for path in paths_of(model, frame.take(np.flatnonzero(is_inside))) for rule in path}
    assert rules == {"2025-01-10 12:00 < joined <= 2025-01-20 12:00"}
    assert "1970" not in str(model.inspect())
