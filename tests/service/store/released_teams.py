"""What a store holds from 0.4.0 on: a team's models of the newer kinds, events, a schedule and a package."""

import numpy as np

from tests.http.calls import answer, every_item

BRANDS = ["LYFT", "UBER", "TESCO", "ALDI"]
TRAININGS = {
    "shop-spend": ("train", {"target": "spend", "task": "regression", "both_ways": ["merchant"]}),
    "shop-large": ("train", {"target": "large", "monotone": {"items": "up"}}),
    "shop-ridge": ("classifiers/ridge/train", {"target": "spend", "task": "regression"}),
}


def purchases(count, seed):
    """Rows in time, with a vector and a category whose words count."""
    random = np.random.default_rng(seed)
    rows = []
    for day in range(count):
        brand, items, taste = random.integers(4), int(random.integers(1, 9)), random.normal(size=3).round(2)
        spend = max(round(float(10 * brand + 3 * items + 5 * taste[0]), 2), 0)
        rows.append(
            {
                "date": str(np.datetime64("2025-01-01") + day + seed * 400),
                "merchant": f"{BRANDS[brand]} #{random.integers(12)}",
                "items": items,
                "taste": taste.tolist(),
                "spend": spend,
                "large": spend > 30,
            }
        )
    return rows


def answers(server, name, rows, key=None):
    found = answer(server.post(f"/v1/models/{name}/predict", json={"rows": rows}, key=key))
    return {field: found.get(field) for field in ("model", "predictions", "probabilities")}


def notes(server, name):
    record = answer(server.get(f"/v1/models/{name}"))
    return {field: record[field] for field in ("created_by", "description", "tags", "recipe")}


def fill_team(server):
    """Stores a team's things, and returns what the service must remember of them."""
    key = server.run("keys", "create", "--name", "shop", "--scope", "admin", "--prefix", "shop-").strip()
    shared = {"rows": purchases(320, 0), "features": ["date", "merchant", "items", "taste"]}
    shared |= {"description": "Made-up purchases", "tags": {"stage": "approved"}}
    for name, (route, options) in TRAININGS.items():
        answer(server.post(f"/v1/{route}", json=shared | options | {"name": name}, key=key), 201)
    model = "/v1/models/shop-large"
    answer(server.put(f"{model}/aliases/production", json={"version": 1, "comment": "First"}, key=key))
    answer(server.put(f"{model}/log", json={"id": "order", "keep_days": 36_500}, key=key))
    answer(server.put(f"{model}/refresh/schedule", json={"cron": "0 3 29 2 *"}, key=key))
    rows = [row | {"order": at} for at, row in enumerate(purchases(4, 1))]
    return {
        "key": key,
        "rows": rows,
        "answers": {name: answers(server, name, rows) for name in TRAININGS},
        "notes": {name: notes(server, name) for name in TRAININGS},
        "events": every_item(server, "/v1/events", actor="shop"),
        "logged": every_item(server, f"{model}/predictions"),
    }
