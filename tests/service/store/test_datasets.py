from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from service.actor import SERVICE, Actor
from service.operations.sources import TableSource
from service.store.registry.refreshes import Step, add_step
from service.tables import Limits
from tests.service.store.helpers import refused
from tests.service.tables.helpers import cells, workbook

PROFILE = {"rows": 1, "columns": [{"name": "a"}, {"name": "b"}]}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"a;b\n1;2\n")
    return path


def test_a_dataset_is_stored_once_and_deleted_with_its_file(store, table):
    record = store.datasets.add("abc", table, {"delimiter": ";"}, PROFILE)
    assert (
        store.datasets.add("abc", table, {"delimiter": ";"}, PROFILE) == record == store.datasets.get("abc")
    )
    path, *rest = store.datasets.open("abc")
    assert (path.read_bytes(), rest) == (table.read_bytes(), [{"delimiter": ";"}, record])
    assert len(store.blobs.listing()) == 1

    store.datasets.delete("abc")
    assert store.blobs.listing() == {}
    assert not path.exists()
    for id in ("abc", "\0"):
        with refused(404):
            store.datasets.open(id)


def test_equal_uploads_at_once_share_one_file_that_never_moves(store, table):
    def add(_):
        store.datasets.add("abc", table, {}, PROFILE)
        return store.datasets.open("abc")[0]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(add, range(6)))) == 1
    assert len(store.blobs.listing()) == 1


def test_uploading_again_under_a_new_name_renames(store, table):
    for id, name in [("a", "old"), ("b", "other"), ("a", "new"), ("a", None)]:
        record = store.datasets.add(id, table, {}, PROFILE | {"name": name})
    assert record == store.datasets.get("a") and record["name"] == "new"
    assert [item["name"] for item in store.datasets.list(9)["items"]] == ["new", "other"]


def test_only_a_dataset_that_no_version_needs_is_deleted_as_unused(store, table):
    used, unused = "a" * 32, "b" * 32
    for id in (used, unused):
        store.datasets.add(id, table, {}, PROFILE)
    store.models.publish("churn", {"classifier": "lda", "dataset": used}, {}, "job")
    for id in (used, unused, unused):
        store.datasets.delete_if_unused(id, SERVICE)
    assert [item["id"] for item in store.datasets.list(9)["items"]] == [used]


def test_a_dataset_that_a_refresh_needs_or_a_team_owns_is_not_deleted_as_unused(store, table):
    scheduled, history, teams = (letter * 32 for letter in "abc")
    team = Actor("1", "risk-admin", "admin", "risk-")
    for id, actor in ((scheduled, SERVICE), (history, SERVICE), (teams, team)):
        store.datasets.add(id, table, {}, PROFILE, actor)
    store.models.publish("churn", {"classifier": "lda"}, {}, "job")
    options = {"alias": "production", "dataset": scheduled, "min_outcomes": 1, "promote": False}
    store.schedules.set("churn", "@daily", options, SERVICE)
    with store.writing() as connection:
        add_step(connection, "churn", Step(2, 1, None, history, 0), "refresh", {})
    for id in (scheduled, history, teams):
        store.datasets.delete_if_unused(id, SERVICE)
    assert len(store.datasets.list(9)["items"]) == 3
    store.datasets.delete_if_unused(teams, team)
    assert store.datasets.list(9, prefix="risk-")["items"] == []


def test_a_refreshs_dataset_is_spent_once_it_is_superseded_and_its_version_is_gone(store, table):
    spent, of_a_version, history, of_another_line = ids = [letter * 32 for letter in "abcd"]
    steps = [
        Step(1, 1, None, spent, 0),
        Step(2, 1, None, of_a_version, 0),
        Step(3, 1, None, history, 0),
        Step(4, 1, "base", of_another_line, 0),
    ]
    for step in steps:
        store.datasets.add(step.dataset, table, {}, PROFILE)
        store.models.publish("churn", {"classifier": "lda"}, {}, step.dataset)
        with store.writing() as connection:
            add_step(connection, "churn", step, step.dataset, {})
    for version in (1, 3, 4):
        store.models.delete(f"churn:{version}")
    assert store.refreshes.spent_datasets("churn") == [spent]
    store.datasets.delete_if_unused(spent, SERVICE)
    assert store.refreshes.spent_datasets("churn") == []

    store.models.delete("churn:2")
    assert store.refreshes.steps("churn") == []
    assert store.refreshes.all_datasets("churn") == ids[::-1]


def test_uploading_again_mends_a_lost_file(store, table):
    record = store.datasets.add("abc", table, {}, PROFILE)
    store.blobs.delete(*store.blobs.listing())
    with refused(503, "missing"):
        store.datasets.open("abc")
    assert store.datasets.add("abc", table, {}, PROFILE) == record
    assert store.datasets.open("abc")[0].read_bytes() == table.read_bytes()


def test_datasets_are_listed_newest_first_without_profiles(store, table):
    for id in "bca":
        store.datasets.add(id, table, {}, PROFILE)
    first = store.datasets.list(2)
    second = store.datasets.list(2, first["next"])
    assert [item["id"] for item in first["items"] + second["items"]] == ["a", "c", "b"]
    assert second["next"] is None
    assert second["items"][0].keys() == {"id", "rows", "column_count", "created_at", "created_by"}


CSV = {"format": "csv", "delimiter": ",", "header": True, "title_rows": 0, "encoding": "utf_8"}
# Each file with its options and layout as 0.1.0 or 0.2.0 stored them, and the table that they read.
EARLIER = [
    (b"a,b\n" + "да,нет".encode("cp1251"), {}, CSV | {"encoding": "cp1252"}, {"a": ["äà"], "b": ["íåò"]}),
    (
        "a;b\né;2\n".encode("utf-16"),
        {},
        CSV | {"delimiter": ";", "encoding": "utf_16"},
        {"a": ["é"], "b": ["2"]},
    ),
    (b"1,a\n2,b\n", {}, CSV, {"1": ["2"], "a": ["b"]}),
    (b"1,a\n", {"columns": ["p", "q"]}, CSV, {"p": ["1"], "q": ["a"]}),
    (b"T\na,b\n---,---\n1,2\n", {}, CSV | {"title_rows": 2}, {"a": ["1"], "b": ["2"]}),
    (b"a,b\n-,-\n1,2\n", {}, CSV, {"a": ["-", "1"], "b": ["-", "2"]}),
    (b'a,b\n1,"x\n2,y\n3,z"\n', {}, CSV, {"a": ["1"], "b": ["x\n2,y\n3,z"]}),
    (b"<table>\n</table>\n", {}, CSV | {"delimiter": None}, {"<table>": ["</table>"]}),
    (('[{"a": "' + "€5 " * 9 + '"}]').encode("cp1252"), {}, {"format": "json"}, {"a": ["€5 " * 9]}),
    (
        workbook(Notes=[["About"]], Data=[["Title"], ["a", "b"], [1, 2]]),
        {},
        {"format": "xlsx", "sheet": "Data", "header": True, "title_rows": 1},
        {"a": [1], "b": [2]},
    ),
]


def test_the_datasets_of_earlier_releases_keep_their_tables(store, table):
    for id, (content, options, layout, _) in enumerate(EARLIER):
        table.write_bytes(content)
        store.datasets.add(str(id), table, options, {"layout": layout})
    revision = import_module("service.store.database.migrations.versions.0003_dataset_layouts")
    with store.changes.changing() as connection, Operations.context(MigrationContext.configure(connection)):
        revision.upgrade()
    for id, (*_, expected) in enumerate(EARLIER):
        assert cells(TableSource.of({"dataset": str(id)}, None, store).table(Limits())) == expected
