"""Tables of several batches get the answer that their rows get when sent a few at a time."""

import numpy as np
import pytest

from service.tables import BATCH_ROWS
from tests.http.calls import codes, fault, fit, predict, send

chance = np.random.default_rng(0)
ROWS = [{"x": float(x), "kind": "ab"[int(kind)]} for x, kind in chance.uniform(0, 2, (101, 2)).round(3)]
TRAINING = [row | {"y": "high" if row["x"] > 1 else "low"} for row in ROWS]
REPEATS = BATCH_ROWS // len(ROWS) + 2
FORMS = {
    "csv": lambda rows: "x,kind\n" + "".join(f"{row['x']},{row['kind']}\n" for row in rows),
    "json": list,
}


@pytest.mark.parametrize(
    ("form", "classifier", "include"),
    [("csv", "logistic", ["scores", "explanations"]), ("json", "perceptron", ["distances"])],
)
def test_batches_add_up_to_one_json_answer(server, form, classifier, include):
    model, last = fit(server, classifier, TRAINING, target="y"), [{"x": 1.5, "kind": "new"}]
    few = predict(server, model, ROWS + last, include=include)
    many = predict(server, model, FORMS[form](ROWS * REPEATS + last), include=include)
    assert list(many) == list(few) and codes(few)
    for key, value in few.items():
        has_rows = key not in ("model", "classes", "warnings")
        assert many[key] == (value[:-1] * REPEATS + value[-1:] if has_rows else value)


@pytest.mark.parametrize("accept", ["application/json", "text/csv"])
def test_a_huge_number_in_a_late_batch_names_its_row_in_the_whole_table(server, accept):
    model, rows = fit(server, "lda", TRAINING, target="y"), [*ROWS * REPEATS, {"x": 1e308, "kind": "a"}]
    refusal = fault(send(server, f"{model}/predict", FORMS["csv"](rows), headers={"Accept": accept}))
    assert refusal["row"] == len(rows) - 1 and "too large" in refusal["message"]
