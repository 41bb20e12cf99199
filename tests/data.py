"""The public tables that some tests read. They live beside the checkout, not in it."""

import os
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# File, classifier, metric, and what scikit-learn scores in five folds on prepared columns.
REFERENCE_SCORES = [
    ("Telco-Customer-Churn.csv", "logistic", "roc_auc", 0.845),
    ("titanic.csv", "logistic", "roc_auc", 0.845),
    ("bank.csv", "logistic", "roc_auc", 0.889),
    ("credit.csv", "logistic", "roc_auc", 0.792),
    ("adult-train.csv", "logistic", "roc_auc", 0.907),
    ("mushrooms.csv", "tree", "accuracy", 1.0),
    ("sms_spam.csv", "linear-svm", "accuracy", 0.986),
]


def data_file(name):
    """The path of `tables/titanic.csv` or the like; skips the test, or fails it, if that is absent."""
    path = DATA / name
    if not path.exists():
        stop = pytest.fail if os.environ.get("CLASSIFYD_REQUIRE_TEST_DATA") == "1" else pytest.skip
        stop(f"the test data {name} is not in {DATA}")
    return path
