"""Texts are read by their meaning, and a version that does so answers the same wherever it goes."""

import pytest

from tests.cluster import cluster_environment, postgres, s3
from tests.embeddings.conftest import REPOSITORY
from tests.http.calls import CLASSIFIERS, answer, codes, fault, new_name, predict, send, train, try_train
from tests.server import TRANSFER_SECRET, Server, wait_until

__all__ = ["cluster_environment", "postgres", "s3"]
pytestmark = pytest.mark.embeddings

TOPICS = {
    "animals": "dog cat horse rabbit sheep goat tiger wolf bear fox mouse donkey lion zebra monkey",
    "food": "bread soup pasta cheese salad rice cake pizza butter stew sandwich noodles pie honey yogurt",
    "weather": "rain snow storm fog wind hail thunder frost drizzle sunshine clouds heat breeze sleet mist",
}
# No word that tells a topic occurs twice, so words alone can learn nothing.
ROWS = [
    {"message": f"we were talking about the {word} just now", "topic": topic}
    for topic, words in TOPICS.items()
    for word in words.split()
]
UNSEEN = [
    {"message": f"we were talking about the {word} just now"} for word in ("giraffe", "lasagna", "blizzard")
]
MEANING = {"target": "topic", "types": {"message": "text"}, "text": {"embedding": True}}
OFFLINE = {"HF_HUB_OFFLINE": "1", "CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET}


def many_texts(count):
    return [{"message": f"parcel {at} went astray on road {at * 7}", "topic": at % 2} for at in range(count)]


@pytest.fixture(scope="module")
def best(embedding_server):
    options = {"target": "topic", "types": {"message": "text"}, "name": "topics"}
    return answer(send(embedding_server, "/v1/train", ROWS, **options), 201)


def answers_of(server, model_id):
    found = predict(server, f"/v1/models/{model_id}", UNSEEN, include=["explanations"])
    return found["predictions"], found["probabilities"], found["explanations"]


def test_the_best_model_uses_meaning_where_the_folds_favour_it(embedding_server, best):
    assert best["sentence_encoder"]["name"] == REPOSITORY
    assert best["leaderboard"][0]["variant"] == "meaning"
    predictions, _, explanations = answers_of(embedding_server, best["id"])
    assert predictions == list(TOPICS)
    assert [why["terms"][0]["term"] for why in explanations] == ["giraffe", "lasagna", "blizzard"]
    assert all(list(why["contributions"]) == ["message"] for why in explanations)


def test_false_keeps_to_the_words(embedding_server):
    options = MEANING | {"text": {"embedding": False}, "name": new_name(), "classifiers": ["logistic"]}
    version = answer(send(embedding_server, "/v1/train", ROWS, **options), 201)
    assert "sentence_encoder" not in version and version["validation"]["metrics"]["accuracy"] < 0.5


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_any_classifier_can_read_meaning_and_name_the_words(embedding_server, classifier):
    version = train(embedding_server, classifier, ROWS, **MEANING, cv=False)
    model = f"/v1/models/{version['id']}"
    found = predict(embedding_server, model, [*ROWS[::15], {"message": None}], include=["explanations"])
    assert found["predictions"][:3] == list(TOPICS)
    assert {term["term"] for term in found["explanations"][0]["terms"]} & {"dog"}
    assert found["explanations"][3]["terms"] == []
    assert len(list((embedding_server.data_dir / "blobs" / "encoders").iterdir())) == 1


def test_a_folder_gives_the_same_encoder_as_its_repository(embedding_server, folder, tmp_path):
    by_name = train(embedding_server, "logistic", ROWS, **MEANING)
    with Server(tmp_path / "data", env=OFFLINE | {"CLASSIFYD_EMBEDDING_MODEL": str(folder)}) as server:
        by_folder = train(server, "logistic", ROWS, **MEANING)
    assert by_folder["sentence_encoder"]["sha256"] == by_name["sentence_encoder"]["sha256"]
    assert by_folder["validation"]["metrics"] == by_name["validation"]["metrics"]


def test_a_restored_version_answers_offline_and_without_the_setting(embedding_server, best, tmp_path):
    embedding_server.run("backup", str(tmp_path / "backup"))
    restored = Server(tmp_path / "data", "--no-worker", env=OFFLINE | {"HF_HOME": str(tmp_path / "empty")})
    restored.run("restore", str(tmp_path / "backup"))
    with restored:
        assert answers_of(restored, best["id"]) == answers_of(embedding_server, best["id"])


def test_a_package_takes_the_weights_to_every_machine(embedding_server, best, cluster_environment, tmp_path):
    package = embedding_server.get("/v1/models/topics/package").content
    first, second = (
        Server(tmp_path / name, "--no-worker", env=cluster_environment | OFFLINE) for name in "ab"
    )
    with first, second:
        copy = answer(first.post("/v1/models/topics/versions", data=package), 201)
        assert answers_of(second, copy["id"]) == answers_of(embedding_server, best["id"])


def test_without_the_extra_only_a_version_that_needs_it_is_refused(embedding_server, best, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['tokenizers'] = None\n")
    with Server(tmp_path / "data", env=OFFLINE | {"PYTHONPATH": str(tmp_path)}) as server:
        package = embedding_server.get("/v1/models/topics/package").content
        answer(server.post("/v1/models/topics/versions", data=package), 201)
        refusal = fault(send(server, "/v1/models/topics/predict", UNSEEN), 409)
        assert "classifyd[embeddings]" in refusal["detail"]
        assert "CLASSIFYD_EMBEDDING_MODEL" in fault(try_train(server, "lda", ROWS, **MEANING))["detail"]
        assert train(server, "lda", ROWS, target="topic", types={"message": "text"})["terms"]


def test_a_folder_that_holds_no_encoder_is_named_as_the_cause(tmp_path):
    (tmp_path / "model.onnx").write_text("not a network")
    (tmp_path / "tokenizer.json").write_text("{}")
    with Server(tmp_path / "data", env=OFFLINE | {"CLASSIFYD_EMBEDDING_MODEL": str(tmp_path)}) as server:
        assert answer(try_train(server, "lda", ROWS, **MEANING), 409)["code"] == "unusable_encoder"
    assert not (tmp_path / "data" / "blobs" / "encoders").exists()


def test_a_long_table_shows_progress_and_can_be_cancelled(embedding_server):
    queued = try_train(
        embedding_server, "lda", many_texts(200_000), headers={"Prefer": "respond-async"}, **MEANING
    )
    job = queued.headers["Location"]
    progress = wait_until(lambda: answer(embedding_server.get(job))["progress"])
    assert 0 < progress["done"] < progress["total"] == 200_000
    assert answer(embedding_server.post(f"{job}/cancel"))["status"] == "cancelled"


def test_embedding_that_would_outlast_the_budget_is_skipped_or_if_asked_for_refused(embedding_server):
    options = MEANING | {"name": new_name(), "time_budget": 8, "classifiers": ["logistic"]}
    refusal = fault(send(embedding_server, "/v1/train", many_texts(50_000), **options))
    assert refusal["field"] == "time_budget"
    version = answer(send(embedding_server, "/v1/train", many_texts(50_000), **options | {"text": {}}), 201)
    assert "embedding_skipped" in codes(version) and "sentence_encoder" not in version
