"""The pages on algorithms say what the code does."""

import re

import pytest

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.pipeline import fit
from models.selection import Plan, train
from tests.docs.algorithm_reference import DOCS, PAGE, TABLE, refreshed
from tests.models.algorithms import test_contract as contract
from tests.models.features.frames import mixed_problem


def test_every_classifier_has_a_parameter_table():
    marked = [found[2] for found in TABLE.finditer(PAGE.read_text("utf-8"))]
    assert sorted(marked) == sorted(ALGORITHMS), "Give each classifier a section in docs/algorithms.md."


def test_the_parameter_tables_are_current():
    page = PAGE.read_text("utf-8")
    assert page == refreshed(page), "Run: python -m tests.docs.algorithm_reference"


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_keys_listed_for_inspect_exist(name):
    section = PAGE.read_text("utf-8").split(f"\n## {name}\n")[1].split("\n## ")[0]
    paragraph = section.split("\nInspect: ")[1].split("\n\n")[0]
    learned = [fit(mixed_problem(classes=classes), Recipe(name)).inspect() for classes in (2, 3)]
    keys = re.findall(r"`(\w+)`", paragraph)
    assert keys and [key for key in keys if f"'{key}':" not in repr(learned)] == []


@pytest.fixture
def example(monkeypatch):
    """The name of the guide's algorithm, registered for one test."""
    [source] = re.findall(r"```python\n(.*?)```", (DOCS / "adding-an-algorithm.md").read_text("utf-8"), re.S)
    module = {"__name__": __name__}
    exec(source, module)
    algorithm = module["ALGORITHM"]
    monkeypatch.setitem(ALGORITHMS, algorithm.name, algorithm)
    return algorithm.name


def test_the_example_is_tuned_validated_and_calibrated(example):
    trained = train(mixed_problem(), Recipe(example, calibrate=True), Plan(grid="auto"))
    assert len(trained.validation["candidates"]) == 3
    assert trained.validation["metrics"]["accuracy"] > 0.75
    assert trained.fitted.predict(mixed_problem(seed=1).frame).probabilities.shape == (90, 2)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_example_keeps_the_contract(example, classes, tmp_path):
    contract.test_declared_defaults_and_search_values_are_allowed(example)
    contract.test_answers_have_the_promised_shapes(example, classes)
    contract.test_a_rows_answer_does_not_depend_on_its_batch(example, classes, {})
    contract.test_a_stored_model_answers_the_same_and_compiles_nothing(example, classes, tmp_path)
    contract.test_inspect_and_explanations_are_strict_json_in_the_tables_names(example, classes)
    for kind in contract.DEGENERATE:
        contract.test_awkward_but_separable_tables_are_learned(example, classes, kind)
    for label in (0, 1):
        contract.test_scores_speak_for_the_positive_class(example, "ab"[label])
        contract.test_a_heavy_class_wins_the_rows_in_dispute(example, label)
