from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
CHURN = ROOT / "examples" / "churn.csv"
FEATURES = ["tenure", "MonthlyCharges", "Contract"]
ROWS = [[3, 80.5, "Month-to-month"], [60, None, "Two year"], [14, 20.25, None]]
POINTS = [[0.0, 0.5], [1.0, 0.0], [4.0, 4.5], [5.0, 4.0], [9.0, 0.5], [8.0, 0.0]]


def train(server, classifier, name, **options):
    answer = server.post(f"/v1/classifiers/{classifier}/train", json={"name": name, "cv": False, **options})
    assert answer.status_code == 201, answer.text
    return answer.json()


def predict(server, ref, rows, **options):
    answer = server.post(f"/v1/models/{ref}/predict", json={"rows": rows, **options})
    assert answer.status_code == 200, answer.text
    return answer.json()


def churn_rows():
    table = pd.read_csv(CHURN)
    return table.astype(object).where(table.notna(), None).to_dict("records")


@pytest.fixture(scope="session")
def churn(server):
    """A loaded model of numbers and a category, as version 1 of its name."""
    train(server, "logistic", "protocols-churn", rows=churn_rows(), target="Churn")
    predict(server, "protocols-churn", ROWS)
    return "protocols-churn"


@pytest.fixture(scope="session")
def points(server):
    """A loaded model of two unnamed numbers, with three whole-number classes."""
    train(server, "lda", "protocols-points", rows=POINTS, labels=[7, 7, 8, 8, 9, 9])
    predict(server, "protocols-points", POINTS)
    return "protocols-points"
