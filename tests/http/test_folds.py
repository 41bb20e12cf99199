"""Every learning call finds a table's clock, entities or copies, says so, and repeats the choice."""

import numpy as np
import pandas as pd
import pytest

from tests.data import data_file
from tests.http.calls import (
    answer,
    codes,
    cross_validate,
    evaluate,
    fault,
    messages,
    new_name,
    predict,
    send,
    train,
    try_train,
)


def csv(table):
    return table.to_csv(index=False).encode()


def visits(seed=0, patients=50):
    """Eight rows for each patient, whose columns tell who it is and nothing else."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), 8)
    table = pd.DataFrame(
        rng.normal(size=(patients, 3))[who] + rng.normal(size=(len(who), 3)) / 10, columns=list("abc")
    )
    return table.round(3).assign(
        who=[f"P-{number:x}" for number in who], y=rng.choice(["ill", "well"], patients)[who]
    )


def orders(seed=0):
    rng = np.random.default_rng(seed)
    amounts = rng.normal(size=400).round(6)
    placed = pd.date_range("2025-01-01", periods=400, freq="7h")
    return pd.DataFrame({"placed": placed, "amount": amounts, "y": 1 * (amounts > rng.logistic(size=400))})


def copies():
    return (
        orders()
        .drop(columns="placed")
        .assign(other=np.arange(400) % 97 / 7)
        .head(130)
        .sample(400, replace=True, random_state=0)
    )


def train_best(server, table, **options):
    return answer(send(server, "/v1/train", table, target="y", name=new_name(), **options), 201)


def names(record):
    return [feature["name"] for feature in record["features"]]


@pytest.mark.parametrize(
    ("table", "kind", "column"),
    [(orders, "time", "placed"), (visits, "groups", "who"), (copies, "groups", None)],
)
def test_every_learning_call_finds_the_same_and_a_retraining_repeats_it(server, table, kind, column):
    file, scheme = csv(table()), {"kind": kind, "column": column, "inferred": True}
    records = [
        train(server, "boosting", file, target="y"),
        train_best(server, file, classifiers=["logistic", "boosting"]),
    ]
    comparison = answer(send(server, "/v1/compare", file, target="y", classifiers=["lda"]))
    reports = [
        *(record["validation"] for record in records),
        cross_validate(server, "lda", file, target="y"),
        *comparison["ranking"],
    ]
    for report in reports:
        assert report["scheme"] == scheme
        assert (column or "copies") in report["meaning"] and '{"shuffle": true}' in report["meaning"]
    for record in records:
        assert "folds_inferred" in codes(record) and "duplicate_rows" not in codes(record)
        assert (column in names(record)) == (kind == "time")
        assert record["recipe"].get("cv") == (column and {kind: column})
        again = answer(send(server, f"/v1/models/{record['id']}/retrain", file), 201)
        assert again["validation"]["scheme"] == scheme | {"inferred": column is None}
        assert again["validation"]["metrics"] == pytest.approx(record["validation"]["metrics"])
        first, second = (predict(server, f"/v1/models/{each['id']}", file) for each in (record, again))
        assert first["probabilities"] == second["probabilities"]


@pytest.mark.parametrize("cv", [{"shuffle": True}, {"shuffle": False}, "loo"])
def test_the_caller_can_overrule_it(server, cv):
    record = train(server, "lda", csv(visits()), target="y", cv=cv)
    assert record["validation"]["scheme"] == {"kind": "shuffled", "column": None, "inferred": False}
    assert "who" in names(record) and record["validation"]["doubts"] == []


def test_a_table_without_structure_writes_shuffled_folds_into_its_recipe(server):
    record = train(server, "lda", csv(orders().drop(columns="placed")), target="y", cv=3)
    assert (record["recipe"]["cv"], record["warnings"]) == ({"folds": 3, "shuffle": True}, [])


def test_a_clock_that_the_caller_names_is_no_feature(server):
    record = train(server, "lda", csv(orders()), target="y", cv={"time": "placed"})
    assert (names(record), record["validation"]["meaning"]) == (
        ["amount"],
        "Validated on later rows, by 'placed'.",
    )


@pytest.mark.parametrize(
    "options", [{"exclude": ["who"]}, {"features": ["a", "b"]}, {"features": ["a", "who"]}]
)
def test_the_entity_is_found_whichever_columns_are_features(server, options):
    table = visits().assign(broken=["n.a.", *range(399)])  # it could not be a feature, and is not asked to be
    table.loc[::9, "y"] = None
    record = train(
        server,
        "lda",
        csv(table),
        target="y",
        **options | {"exclude": [*options.get("exclude", []), "broken"]},
    )
    assert record["validation"]["scheme"]["column"] == "who"
    assert names(record) == options.get("features", ["a", "b", "c"])


@pytest.mark.parametrize(("make", "column"), [(visits, "who"), (orders, "placed")])
def test_a_gap_in_the_column_that_a_recipe_names_does_not_stop_a_retraining(server, make, column):
    record, later = train(server, "lda", csv(make()), target="y"), make(1)
    later.loc[[0, 77], column] = None
    again = answer(send(server, f"/v1/models/{record['id']}/retrain", csv(later)), 201)
    assert (again["validation"]["scheme"]["column"], again["rows"]) == (column, 400)


def test_an_entity_with_gaps_is_followed_by_a_retraining(server):
    table = visits()
    table.loc[[5, 77], "who"] = None
    record = train(server, "lda", csv(table), target="y")
    again = answer(send(server, f"/v1/models/{record['id']}/retrain", csv(table)), 201)
    assert record["recipe"]["cv"] == {"groups": "who"}
    assert again["validation"]["metrics"] == pytest.approx(record["validation"]["metrics"], abs=1e-12)


def test_a_clock_of_quarters_is_found_again_by_a_retraining(server):
    file = csv(orders().assign(placed=[f"{2020 + row // 100}-Q{row // 25 % 4 + 1}" for row in range(400)]))
    record = train_best(server, file, classifiers=["logistic", "boosting"])
    again = answer(send(server, f"/v1/models/{record['id']}/retrain", file), 201)
    assert again["validation"]["scheme"] == {"kind": "time", "column": "placed", "inferred": True}
    assert evaluate(server, f"/v1/models/{record['id']}", file)["metrics"]["roc_auc"] > 0.6
    assert answer(send(server, f"/v1/models/{record['id']}/drift", file))["rows"] == 400


def test_evaluate_resamples_by_an_entity_that_had_gaps(server):
    def interval(table):
        record = train(server, "lda", csv(table), target="y")
        return evaluate(server, f"/v1/models/{record['id']}", csv(visits(1)))["intervals"]["accuracy"]

    table = visits()
    without_gaps = interval(table)
    table.loc[5, "who"] = None
    assert interval(table) == without_gaps


def test_a_doubt_gives_both_figures_and_an_option_that_works(server):
    file = csv(visits().sample(frac=1, random_state=0))
    record = train(server, "forest", file, target="y")
    (doubt,) = record["validation"]["doubts"]
    assert record["validation"]["scheme"]["kind"] == "shuffled" and "doubtful_folds" in codes(record)
    for fact in (f"{doubt['score']:.3g}", f"{doubt['score_with_cv']:.3g}", '{"groups": "who"}'):
        assert fact in messages(record)
    honest = cross_validate(server, "forest", file, target="y", cv=doubt["cv"])
    assert honest["metrics"]["accuracy"] < 0.7 < 0.95 < record["validation"]["metrics"]["accuracy"]


def test_a_constant_model_is_served_like_any_other(server):
    record = train_best(server, csv(visits()), classifiers=["forest"])
    assert [(each["classifier"], each["weight"]) for each in record["members"]] == [
        ("forest", 0),
        ("constant", 1),
    ]
    path = f"/v1/models/{record['id']}"
    scored = evaluate(server, path, csv(visits(1)), include=["importance"])
    assert scored["metrics"]["roc_auc"] == 0.5
    assert sum(answer(server.get(f"{path}/inspect"))["members"][1]["learned"]["shares"]) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "scheme", "constant"),
    [
        ("voices", ("groups", "subject"), 0.7965),
        ("wages", ("groups", "id"), 0.6763),
        ("flights", ("time", "date"), 0.5082),
    ],
)
def test_later_rows_of_real_tables_get_about_the_reported_score(server, table, scheme, constant):
    target = {"voices": "severe", "wages": "union", "flights": "late"}[table]
    record = answer(
        send(
            server,
            "/v1/train",
            data_file(f"later/{table}-train.csv.gz"),
            target=target,
            name=new_name(),
            time_budget=600,
        ),
        201,
    )
    validation = record["validation"]
    real = evaluate(server, f"/v1/models/{record['id']}", data_file(f"later/{table}-later.csv.gz"))[
        "metrics"
    ]["log_loss"]
    assert (validation["scheme"]["kind"], validation["scheme"]["column"]) == scheme
    assert 0.8 < real / validation["metrics"]["log_loss"] < 1.25 and real < 1.02 * constant


def test_weights_that_are_shares_act_as_rows_and_counts_as_repeated_rows(server):
    table = orders().drop(columns="placed").assign(w=np.arange(400) % 3 + 1)

    def probabilities(rows, **options):
        record = train(server, "logistic", csv(rows), target="y", cv=False, scale="none", **options)
        return np.array(predict(server, f"/v1/models/{record['id']}", [{"amount": 1}])["probabilities"])

    of_shares = probabilities(table.assign(w=table.w / table.w.sum()), weight="w")
    assert of_shares == pytest.approx(probabilities(table.assign(w=table.w / table.w.mean()), weight="w"))
    repeated = table.loc[table.index.repeat(table.w)].drop(columns="w")
    assert probabilities(table, weight="w") == pytest.approx(probabilities(repeated), abs=1e-4)


def test_a_target_that_names_its_rows_is_refused_unless_it_is_not_validated(server):
    file = csv(orders().assign(y=[f"Person {row}" for row in range(400)]))
    for response in (send(server, "/v1/train", file, target="y"), try_train(server, "knn", file, target="y")):
        assert "400 of them have one row" in fault(response)["detail"]
    assert len(train(server, "knn", file, target="y", cv=False)["classes"]) == 400


@pytest.mark.parametrize("mark", [";", "|", ", "])
def test_a_target_of_joined_tags_is_refused_but_one_of_paths_is_not(server, mark):
    rng = np.random.default_rng(0)
    tags = [mark.join(sorted(set(rng.choice(list("abcdefgh"), 2)))) for _ in range(400)]
    assert (
        "lists of tags" in fault(try_train(server, "lda", csv(orders().assign(y=tags)), target="y"))["detail"]
    )
    paths = [
        f"{rng.choice(['cards', 'loans', 'apps'])}{mark}{rng.choice(['new', 'lost', 'late'])}"
        for _ in range(400)
    ]
    assert len(train(server, "lda", csv(orders().assign(y=paths)), target="y")["classes"]) == 9
