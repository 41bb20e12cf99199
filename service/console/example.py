"""The example table: 400 made-up customers, some of whom leave."""

import csv
import io
import math
import random

NAME = "churn.csv"
_CONTRACT_RISK = {"Month-to-month": 1.4, "One year": -0.6, "Two year": -1.8}


def _customer(draw: random.Random) -> dict[str, object]:
    contract = draw.choices(list(_CONTRACT_RISK), weights=[5, 3, 2])[0]
    tenure = draw.randint(1, 72)
    charges = round(draw.uniform(20, 110), 2)
    risk = _CONTRACT_RISK[contract] - 0.07 * tenure + 0.04 * charges - 1.2
    return {
        "tenure": tenure,
        "MonthlyCharges": charges if draw.random() > 0.02 else "",
        "Contract": contract,
        "Churn": "Yes" if draw.random() < 1 / (1 + math.exp(-risk)) else "No",
    }


def churn_csv() -> bytes:
    draw = random.Random(1)
    rows = [_customer(draw) for _ in range(400)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
