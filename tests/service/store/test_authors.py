"""Each change to the registry is an event with its author, and one that is refused leaves none."""

from service.actor import Actor
from service.jobs import Jobs
from service.jobs.queue import migrate_queue
from tests.service.store.helpers import refused

ANN = Actor("1", "ann", "admin", "risk-")


def story(store, prefix=""):
    events = reversed(store.events.list(prefix, 100)["items"])
    return [(event["actor"], event["action"], event["model"]) for event in events]


def test_each_change_of_a_model_is_one_event(store):
    for job in ("first", "second", "second"):  # a job that runs again publishes nothing
        store.models.publish("risk-a", {"classifier": "svm"}, {}, job, ANN)
    for _ in range(2):
        store.models.annotate("risk-a:1", {"description": "Approved"}, ANN)
        store.aliases.set("risk-a", "live", 1, "ann")
    store.aliases.set("risk-a", "live", 2, "bob", comment="Better")
    with refused(409):
        store.models.delete("risk-a:2", actor=ANN)
    store.aliases.rollback("risk-a", "live", 2, "ann")
    store.aliases.delete("risk-a", "live", "ann")
    store.models.delete("risk-a:2", actor=ANN)
    assert [(actor, action) for actor, action, _ in story(store, "risk-")] == [
        ("ann", "version.created"),
        ("ann", "version.created"),
        ("ann", "version.updated"),
        ("ann", "alias.set"),
        ("bob", "alias.set"),
        ("ann", "alias.rolled_back"),
        ("ann", "alias.deleted"),
        ("ann", "version.deleted"),
    ]
    [move] = store.events.list("", 10, actor="bob")["items"]
    assert move["details"] == {"alias": "live", "version": 2, "previous": 1, "comment": "Better"}
    assert story(store, "ads-") == []


def test_the_events_of_keys_tables_and_jobs_are_their_teams(store, tmp_path):
    key, secret = store.keys.create("app", "predict", "risk-")
    for _ in range(2):
        store.keys.revoke(key["id"])
    (path := tmp_path / "table.csv").write_text("x\n1\n")
    for name in ("first", "first", "second"):
        store.datasets.add("0" * 32, path, {}, {"name": name, "rows": 1}, ANN)
    store.datasets.delete("0" * 32, ANN)
    migrate_queue(store)
    jobs = Jobs(store)
    job = jobs.submit("echo", {}, None, ANN)
    for _ in range(2):
        jobs.cancel(job, ANN)
    assert story(store, "risk-") == [
        ("command line", "key.created", None),
        ("command line", "key.revoked", None),
        ("ann", "dataset.created", None),
        ("ann", "dataset.renamed", None),
        ("ann", "dataset.deleted", None),
        ("ann", "job.cancelled", None),
    ]
    assert story(store, "ads-") == []
    assert secret not in str(store.events.list("", 100))


def test_no_two_keys_get_one_name(store):
    record, _ = store.keys.create("app", "predict")
    store.keys.revoke(record["id"])
    for name in ("app", "CLASSIFYD_API_KEY", "classifyd"):
        with refused(409, "is taken"):
            store.keys.create(name, "train")
    assert [store.keys.create(None, "train")[0]["name"] for _ in range(3)] == ["train", "train-2", "train-3"]


def test_a_prefix_is_the_start_of_a_name(local_store):
    for prefix in ("", "Risk-", "risk:", "%"):
        with refused(422, "prefix"):
            local_store.keys.create("app", "predict", prefix)
