import numpy as np
import pandas as pd
import pytest

from models.data.problem import Recipe
from models.selection import Plan, cross_validate
from service.tables import Reading, Roles, build_problem, labelled_problem, read_file
from tests.data import REFERENCE_SCORES, data_file
from tests.service.tables.helpers import LIMITS, labels, place, refusal, values

# The target, pandas' options, and the columns that are identifiers or text.
TABLES = {
    "Telco-Customer-Churn.csv": ("Churn", {}, ["customerID"], []),
    "titanic.csv": ("Survived", {}, ["PassengerId"], ["Name"]),
    "bank.csv": ("y", {"sep": ";"}, [], []),
    "credit.csv": ("default", {}, [], []),
    "adult-train.csv": ("target", {}, [], []),
    "adult-test.csv": ("target", {}, [], []),
    "mushrooms.csv": ("type", {}, [], []),
    "sms_spam.csv": ("type", {}, [], ["text"]),
    "letter.csv": ("lettr", {}, [], []),
    "penguins.csv": ("species", {"na_values": {"sex": [], **dict.fromkeys(range(2, 6), "NA")}}, [], []),
    "abalone.csv": ("x0", {"header": None}, [], []),
    "auto-mpg.data": ("x7", {"header": None, "sep": r"\s+", "na_values": "?"}, [], ["x8"]),
}


def table_of(name, **reading):
    return read_file(data_file(f"tables/{name}"), Reading(**reading), LIMITS)


@pytest.mark.parametrize("name", TABLES)
def test_a_real_table_reads_as_pandas_does_when_told_how(name):
    target, options, identifiers, texts = TABLES[name]
    options = {"keep_default_na": False, "na_values": "", "skipinitialspace": True, **options}
    expected = pd.read_csv(data_file(f"tables/{name}"), **options)
    header = None
    if "header" in options:
        assert place(refusal(table_of, name))["field"] == "header"
        expected, header = expected.add_prefix("x"), False
    problem, schema, _ = build_problem(table_of(name, header=header), Roles(target=target), LIMITS)

    assert labels(problem) == expected.pop(target).tolist()
    assert schema.names == [column for column in expected if column not in identifiers]
    assert [feature.name for feature in schema.features if feature.type == "text"] == texts
    for column, found in values(problem.frame).items():
        cells = expected[column].replace({np.nan: None})
        assert found == [cell.strip() if isinstance(cell, str) else cell for cell in cells], column


@pytest.mark.slow
@pytest.mark.parametrize(("name", "classifier", "metric", "reference"), REFERENCE_SCORES)
def test_a_raw_file_reaches_the_score_of_columns_prepared_for_scikit_learn(
    name, classifier, metric, reference
):
    problem = build_problem(table_of(name), Roles(target=TABLES[name][0]), LIMITS).problem
    assert cross_validate(problem, Recipe(classifier), Plan())["metrics"][metric] >= reference - 0.01


def test_labels_that_end_in_a_dot_are_unknown():
    problem, schema, _ = build_problem(table_of("adult-train.csv"), Roles(target="target"), LIMITS)
    error = refusal(labelled_problem, table_of("adult-test.csv"), schema, problem.classes)
    assert error.status == 422 and "'<=50K.', '>50K.' are unknown" in error.detail
