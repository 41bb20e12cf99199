"""Writes churn.csv: 400 made-up customers, some of whom leave. Run: python examples/make_churn.py"""

import csv
import math
import random
from pathlib import Path

CONTRACT_RISK = {"Month-to-month": 1.4, "One year": -0.6, "Two year": -1.8}


def customer(draw: random.Random) -> dict[str, object]:
    contract = draw.choices(list(CONTRACT_RISK), weights=[5, 3, 2])[0]
    tenure = draw.randint(1, 72)
    charges = round(draw.uniform(20, 110), 2)
    risk = CONTRACT_RISK[contract] - 0.07 * tenure + 0.04 * charges - 1.2
    return {
        "tenure": tenure,
        "MonthlyCharges": charges if draw.random() > 0.02 else "",
        "Contract": contract,
        "Churn": "Yes" if draw.random() < 1 / (1 + math.exp(-risk)) else "No",
    }


def main() -> None:
    draw = random.Random(1)
    rows = [customer(draw) for _ in range(400)]
    with Path(__file__).with_name("churn.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
