from concurrent.futures import ThreadPoolExecutor

import pytest

from service.errors import ApiError
from tests.service.store.helpers import publish, refused


@pytest.fixture
def aliases(store):
    for _ in range(4):
        publish(store)
    return store.aliases


def test_the_history_says_who_moved_an_alias_and_when(aliases):
    aliases.set("churn", "live", 1, "ada")
    aliases.set("churn", "live", 2, "bob")
    aliases.set("churn", "live", 2, "a retry")
    answer = aliases.rollback("churn", "live", 2, "cy")
    assert answer == aliases.get("churn", "live")
    moves = [(event["action"], event["version"], event["key"]) for event in answer["history"]]
    assert moves == [("rollback", 1, "cy"), ("set", 2, "bob"), ("set", 1, "ada")]
    times = [event["at"] for event in answer["history"]]
    assert times == sorted(set(times), reverse=True)
    assert aliases.list("churn") == [{"name": "churn", "alias": "live", "version": 1, "model": "churn:1"}]


def test_expect_guards_a_move(aliases):
    with refused(409, "does not exist"):
        aliases.set("churn", "live", 1, "ada", expect=1)
    aliases.set("churn", "live", 1, "ada", expect=None)
    for wrong in (None, 2):
        with refused(409, "points to version 1"):
            aliases.set("churn", "live", 3, "ada", expect=wrong)
    assert aliases.set("churn", "live", 3, "ada", expect=1)["model"] == "churn:3"


def test_of_racing_moves_from_one_version_exactly_one_wins(aliases):
    aliases.set("churn", "live", 1, "ada")

    def move(version):
        try:
            return aliases.set("churn", "live", version, "ada", expect=1)["version"]
        except ApiError as refusal:
            return refusal.status

    with ThreadPoolExecutor(9) as pool:
        outcomes = sorted(pool.map(move, [2, 3, 4] * 3))
    assert outcomes == [aliases.get("churn", "live")["version"]] + [409] * 8


def test_rollbacks_walk_back_and_a_retry_moves_nothing(aliases):
    for version in (1, 2, 3):
        aliases.set("churn", "live", version, "ada")
    assert aliases.rollback("churn", "live", 3, "ada")["version"] == 2
    with refused(409):
        aliases.rollback("churn", "live", 3, "ada")
    aliases.set("churn", "live", 4, "ada")
    assert [aliases.rollback("churn", "live", expect, "ada")["version"] for expect in (4, 2)] == [2, 1]
    with refused(409, "no earlier version"):
        aliases.rollback("churn", "live", 1, "ada")


def test_a_rollback_to_a_deleted_version_is_refused(aliases, store):
    aliases.set("churn", "live", 1, "ada")
    aliases.set("churn", "live", 2, "ada")
    with refused(409, "A rollback of churn@live would go to churn:1"):
        store.models.delete("churn:1")
    assert aliases.get("churn", "live")["previous"] == 1
    store.models.delete("churn:1", force=True)
    assert aliases.get("churn", "live")["previous"] is None and store.models.next_version("churn") == 5
    with refused(409, "churn:1, was deleted"):
        aliases.rollback("churn", "live", 2, "ada")


def test_only_the_next_rollback_holds_a_version(aliases, store):
    for version in (1, 2, 3):
        aliases.set("churn", "live", version, "ada")
    store.models.delete("churn:1")
    aliases.delete("churn", "live", "ada")
    store.models.delete("churn:2")
    assert [item["version"] for item in store.models.list_versions("churn", 10)["items"]] == [4, 3]


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ({"features": [{"name": "a"}, {"name": "bill"}]}, "needs the column 'bill'"),
        ({"target": "species"}, "target would change from 'y' to 'species'"),
        ({"classes": [False, True]}, "classes would change"),
        ({"positive": 0}, "positive would change from 1 to 0"),
    ],
)
def test_an_alias_moves_to_a_different_kind_of_model_only_by_force(store, change, saying):
    record = {"features": [{"name": "a"}, {"name": "b"}], "target": "y", "classes": [0, 1], "positive": 1}
    for differences in ({}, {"features": [{"name": "b"}]}, change):
        publish(store, **record | differences)
    store.aliases.set("churn", "live", 1, "ada")
    with refused(409, saying):
        store.aliases.set("churn", "live", 3, "ada")
    store.aliases.set("churn", "live", 3, "ada", force=True)
    store.aliases.rollback("churn", "live", 3, "ada")
    assert store.aliases.set("churn", "live", 2, "ada")["version"] == 2


def test_a_deleted_alias_is_gone_but_its_history_is_kept(aliases, store):
    aliases.set("churn", "live", 1, "ada")
    aliases.delete("churn", "live", "bob")
    with refused(404):
        aliases.get("churn", "live")
    with refused(404):
        store.models.record("churn@live")
    aliases.set("churn", "test", 3, "ada")
    assert [(each["alias"], each["version"]) for each in aliases.ever_set("churn", 9)] == [
        ("test", 3),
        ("live", None),
    ]
    assert [event["action"] for event in aliases.history("churn", "live")] == ["delete", "set"]
    history = aliases.set("churn", "live", 2, "ada", expect=None)["history"]
    assert [event["version"] for event in history] == [2, None, 1]
    with refused(409, "no earlier version"):
        aliases.rollback("churn", "live", 2, "ada")


def test_an_alias_needs_a_good_name_and_a_stored_version(aliases):
    with refused(422):
        aliases.set("churn", "Live", 1, "ada")
    for name, version in [("churn", 5), ("churn", 10**30), ("other", 1), ("a\0", 1)]:
        with refused(404):
            aliases.set(name, "live", version, "ada")
    with refused(404):
        aliases.get("churn", "a\0")
