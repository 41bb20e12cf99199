"""Small tables for the console's tests."""

import csv
import io
import json
import random

MARKUP = "<script>alert(1)</script>"
DOLLARS = "cost $ in $\\frac{a"
BROKEN = "[two\nlines\x01] 'quoted\""
LONG = "how satisfied were you with the overall quality of the service in the last twelve months " * 2
LABELS = ["<img src=x onerror=alert(1)>", "$x^$", "_客户"]
TARGET = "<b>kind</b>"


def awkward_rows(count=120):
    """Three classes, told apart by the first two columns."""
    draw = random.Random(0)
    return [
        {
            MARKUP: round(draw.gauss(3 * (row % 3), 1), 2),
            DOLLARS: round(draw.gauss(3 * (row % 3 == 1), 1), 2),
            BROKEN: draw.choice(["a&b", "</select>", "$5 to $9"]),
            LONG.strip(): round(draw.random(), 2),
            TARGET: LABELS[row % 3],
        }
        for row in range(count)
    ]


def csv_of(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def train(server, classifier, name, table, target, **options):
    """The new version's record."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in options.items()}
    answer = server.post(
        f"/v1/classifiers/{classifier}/train",
        files={"file": table},
        data={"name": name, "target": target, **texts},
        headers={"Prefer": "wait=110"},
    )
    assert answer.status_code == 201, answer.text
    return answer.json()


def customers(seed, later=False):
    """The old leave. Later customers are older, and the young among them leave."""
    draw, rows = random.Random(seed), []
    for number in range(300):
        spread = draw.gauss(0, 10)
        left = (spread + draw.gauss(0, 5) > 0) != later
        cells = {"age": round(40 + 20 * later + spread, 1), "plan": draw.choice(["basic", "plus"])}
        rows.append({"customer": f"C{seed}-{number}", **cells, "left": "yes" if left else "no"})
    return rows
