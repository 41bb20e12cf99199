"""Write the manual's example tables. Every row is made up. Run: .venv/bin/python examples/make_tables.py"""

import csv
import io
import math
import random
from pathlib import Path

from service.console import example

Row = dict[str, object]


def happens(draw: random.Random, log_odds: float) -> bool:
    return draw.random() < 1 / (1 + math.exp(-log_odds))


def payment(draw: random.Random) -> Row:
    """Return a card payment. Few are fraud, mostly large ones on new cards, abroad or online."""
    amount = round(draw.lognormvariate(3.6, 0.9), 2)
    card_days = draw.randint(1, 900)
    channel = draw.choices(["shop", "web"], weights=[3, 2])[0]
    abroad = draw.random() < 0.15
    risk = 0.022 * amount - 0.008 * card_days + 2.5 * (channel == "web") + 3.2 * abroad - 5.6
    return {
        "amount": amount,
        "card_days": card_days,
        "channel": channel,
        "abroad": "yes" if abroad else "no",
        "status": "fraud" if happens(draw, risk) else "legit",
    }


_COMPLAINTS = {
    "account": (
        ["I cannot reset", "I forgot", "please change", "someone else is using", "the site rejects"],
        ["my password", "my login", "my user name", "the email address on my profile", "my security code"],
    ),
    "billing": (
        ["I was charged twice for", "please refund", "the tax is wrong on", "my card was declined for"],
        ["the last invoice", "my subscription", "this month's bill", "the yearly plan", "my order"],
    ),
    "delivery": (
        ["I am still waiting for", "the courier lost", "I cannot track", "please change the address for"],
        ["my parcel", "the package", "the second box", "the shipment", "my order"],
    ),
}
_OPENINGS = ["", "", "Hello, ", "Hi, ", "Good morning, ", "Urgent: ", "Sorry to write again, but "]
_CLOSINGS = [".", ".", ". Thanks.", ". Can you help?", ". Please call me.", ". This is the second time."]


def ticket(draw: random.Random) -> Row:
    """Return a support message put together from stock phrases. A few are filed in the wrong queue."""
    queue = draw.choice(list(_COMPLAINTS))
    complaint = " ".join(draw.choice(phrases) for phrases in _COMPLAINTS[queue])
    return {
        "message": draw.choice(_OPENINGS) + complaint + draw.choice(_CLOSINGS),
        "queue": queue if draw.random() > 0.06 else draw.choice(list(_COMPLAINTS)),
    }


def subscriber(draw: random.Random, number: int, *, after_price_rise: bool) -> Row:
    """Return a subscriber. At first it is the new ones who leave; after a price rise, those who pay most."""
    tenure = draw.randint(1, 72)
    charges = round(draw.uniform(20, 110) * (1.25 if after_price_rise else 1), 2)
    contract = draw.choice(["Monthly", "Yearly"])
    risk = 0.06 * charges - 0.01 * tenure - 6 if after_price_rise else 0.8 - 0.07 * tenure
    return {
        "customer": f"C{number}",
        "tenure": tenure,
        "charges": charges,
        "contract": contract,
        "left": "yes" if happens(draw, risk + 1.5 * (contract == "Monthly")) else "no",
    }


def as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def tables() -> dict[str, bytes]:
    """Return the content of each example file, by its name."""
    draw = random.Random(1)
    payments = [payment(draw) for _ in range(2000)]
    distinct_tickets = {row["message"]: row for row in (ticket(draw) for _ in range(300))}
    files = {
        example.NAME: example.churn_csv(),  # the console offers this one too
        "payments.csv": as_csv(payments),
        "tickets.csv": as_csv(list(distinct_tickets.values())),
    }
    for season, first in (("winter", 1), ("spring", 301), ("summer", 601)):
        numbers = range(first, first + 300)
        rows = [subscriber(draw, number, after_price_rise=season != "winter") for number in numbers]
        files[f"{season}.csv"] = as_csv(rows)
    return files


if __name__ == "__main__":
    for name, content in tables().items():
        Path(__file__).with_name(name).write_bytes(content)
