from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert

from service.store.database import job_schema
from tests.service.store.helpers import publish, refused, start_python


def test_a_version_is_found_by_id_name_and_alias(store):
    first, second = publish(store, rows=10), publish(store, rows=20)
    store.aliases.set("churn", "production", 1, "ada")
    assert (first["id"], second["id"]) == ("churn:1", "churn:2")
    assert store.models.record("churn") == store.models.record("churn:2") == second
    assert store.models.record("churn@production") == first | {"aliases": ["production"]}


def test_what_names_no_version_is_not_found(store):
    publish(store)
    absent = ["other", "churn:2", "churn@x", "churn:0", "churn:01", "churn:" + "9" * 30, "churn\n", "a\0", ""]
    for ref in absent:
        with refused(404):
            store.models.record(ref)


def test_a_bad_name_stores_nothing(store):
    with refused(422, "lower-case"):
        publish(store, "../Churn")
    assert store.blobs.listing() == {}


def test_numbers_are_not_reused_after_every_version_is_deleted(store):
    publish(store), publish(store)
    store.models.delete("churn:2")
    assert store.models.record("churn")["id"] == "churn:1"
    store.models.delete("churn:1")
    assert store.models.list_models(10)["items"] == []
    assert store.blobs.listing() == {} == dict(store.blobs.local_files())
    assert publish(store)["id"] == "churn:3"


def test_delete_needs_an_id_that_no_alias_points_to(store):
    publish(store)
    store.aliases.set("churn", "production", 1, "ada")
    with refused(422, "ID"):
        store.models.delete("churn")
    with refused(409, "production"):
        store.models.delete("churn:1")
    assert len(store.blobs.listing()) == 1


def test_fifty_publishes_at_once_from_two_processes_give_versions_one_to_fifty(settings, open_store):
    code = """
from concurrent.futures import ThreadPoolExecutor
migrate(settings)
def publish(number):
    return store.models.publish("churn", {"classifier": "svm"}, {}, f"{os.getpid()}-{number}")["version"]
print(*ThreadPoolExecutor(25).map(publish, range(25)))
"""
    processes = [start_python(settings, code) for _ in range(2)]
    numbers = [int(number) for process in processes for number in process.communicate()[0].split()]
    assert sorted(numbers) == list(range(1, 51))
    assert len(open_store(settings).blobs.listing()) == 50


def test_a_job_that_runs_many_times_publishes_once(store):
    with ThreadPoolExecutor(6) as pool:
        records = list(pool.map(lambda n: publish(store, weights=[n], job_id="job"), range(6)))
    assert records == [store.models.published_by("job")] * 6
    assert store.models.published_by("another") is None
    assert list(store.blobs.listing()) == [store.models.locate("churn:1").blob]


def test_a_cancelled_job_publishes_nothing(store):
    with store.writing() as connection:
        job = {"id": "job", "kind": "train", "status": "cancelled", "created_at": 0}
        connection.execute(insert(job_schema.jobs), job)
    with refused(409):
        publish(store, job_id="job")
    assert store.blobs.listing() == {}
    assert publish(store)["version"] == 1


def walk(fetch):
    pages = [fetch(None)]
    while pages[-1]["next"]:
        pages.append(fetch(pages[-1]["next"]))
    return [[item["id"] for item in page["items"]] for page in pages]


def test_lists_are_paged_and_filtered(store):
    for name, classifier in [("b", "svm"), ("a_1", "knn"), ("a-1", "svm"), ("b", "tree"), ("b", "svm")]:
        publish(store, name, classifier=classifier)
    models, versions = store.models.list_models, store.models.list_versions
    assert walk(lambda after: models(2, after)) == [["a-1:1", "a_1:1"], ["b:3"]]
    assert walk(lambda after: models(1, after, classifier="svm")) == [["a-1:1"], ["b:3"]]
    assert walk(lambda after: models(5, after, prefix="a_")) == [["a_1:1"]]
    assert walk(lambda after: models(5, after, prefix="\0")) == [[]]
    assert walk(lambda after: versions("b", 2, after)) == [["b:3", "b:2"], ["b:1"]]
    assert walk(lambda after: versions("b", 2, after, classifier="svm")) == [["b:3", "b:1"]]
    with refused(404):
        versions("c", 2)


@pytest.mark.parametrize("after", ["\0", "-1", "9" * 99])
def test_a_made_up_cursor_is_refused(local_store, after):
    publish(local_store)
    with refused(422, "after"):
        local_store.models.list_versions("churn", 2, after)
    with refused(422, "after"):
        local_store.models.list_models(2, after)


def test_list_items_have_headline_metrics_and_aliases_but_no_bulk(store):
    validation = {"metrics": {"accuracy": 0.8}, "folds": [{"size": 3}], "confusion_matrix": [[1]]}
    publish(store, validation=validation, features=[{"name": "x"}], params={"C": 1}, rows=3)
    publish(store, validation=None)
    store.aliases.set("churn", "production", 1, "ada")
    second, first = store.models.list_versions("churn", 5)["items"]
    assert first["validation"] == {"metrics": {"accuracy": 0.8}}
    assert (first["params"], first["rows"], first["aliases"]) == ({"C": 1}, 3, ["production"])
    assert "features" not in first
    assert (second["validation"], second["aliases"], second["alias_versions"]) == (
        None,
        [],
        {"production": 1},
    )
