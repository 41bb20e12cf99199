"""Each limit is a setting, and input past it is refused by name however it is sent."""

import gzip

import pytest

from tests.http.calls import answer, assert_no_upload_stays, every_item, fault, fit, send, try_train
from tests.server import Server

MB = 1024 * 1024
LIMITS = {
    "MAX_BODY_MB": 3,
    "MAX_ROWS": 500,
    "MAX_COLUMNS": 20,
    "MAX_ENCODED_CELLS": 5000,
    "MAX_CLASSES": 5,
    "MAX_GRID": 6,
    "MAX_WAITING_JOBS": 2,
    "JOB_SLOTS": 1,
    "JOB_NICENESS": 0,
}
TRAIN = "/v1/classifiers/tree/train?target=y"
OVERSIZE = b"x,y\n" + b"1,a\n" * (3 * MB // 4)


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    settings = {f"CLASSIFYD_{name}": str(value) for name, value in LIMITS.items()}
    with Server(tmp_path_factory.mktemp("strict") / "data", env=settings) as running:
        yield running
        assert_no_upload_stays(running)


@pytest.fixture(scope="module")
def model(strict):
    return fit(strict, "tree", [[0], [1]], labels=["a", "b"])


@pytest.mark.parametrize(
    "sending",
    [
        lambda: {"data": OVERSIZE},
        lambda: {"data": (OVERSIZE[at : at + MB] for at in range(0, len(OVERSIZE), MB))},
        lambda: {"data": gzip.compress(OVERSIZE), "headers": {"Content-Encoding": "gzip"}},
        lambda: {"data": gzip.compress(OVERSIZE)},
        lambda: {"files": {"file": OVERSIZE}},
        lambda: {"files": {"file": gzip.compress(OVERSIZE)}},
    ],
    ids=["plain", "chunked", "compressed", "gzip file", "form", "gzip file in a form"],
)
def test_a_body_over_the_limit_is_refused_however_it_comes(strict, model, sending):
    for path in (TRAIN, f"{model}/predict"):
        assert "MAX_BODY_MB" in fault(strict.post(path, **sending()), 413)["detail"]
    assert_no_upload_stays(strict)


def test_a_body_at_the_limit_is_taken(strict, model):
    assert answer(strict.post(f"{model}/predict", data=b'{"rows": [[1]]}'.ljust(3 * MB)))["predictions"] == [
        "b"
    ]


def test_rows_are_limited_on_every_route(strict, model):
    assert len(answer(send(strict, f"{model}/predict", [[0]] * 500))["predictions"]) == 500
    for table in ([[0]] * 501, [{"x0": 0}] * 501, "x0\n" + "0\n" * 501):
        for response in (
            send(strict, f"{model}/predict", table),
            send(strict, f"{model}/predict", table, {"Accept": "text/csv"}),
            send(strict, f"{model}/evaluate", table, labels=["a"] * 501),
            send(strict, "/v1/datasets", table),
            try_train(strict, "tree", table, labels=["a"] * 501),
        ):
            assert "MAX_ROWS" in fault(response, 413)["detail"]


def test_columns_are_limited(strict, model):
    rows = [{f"x{n}": value for n in range(21)} for value in (0, 1)]
    assert "MAX_COLUMNS" in fault(try_train(strict, "tree", rows, labels=[0, 1]), 413)["detail"]
    assert "MAX_COLUMNS" in fault(send(strict, f"{model}/predict", rows), 413)["detail"]


def test_encoded_cells_classes_and_grids_are_limited(strict):
    levels = [[f"level {n % 40}"] for n in range(200)]
    refusals = {
        "5,000": try_train(strict, "logistic", levels, labels=[0, 1] * 100),
        "5": try_train(strict, "tree", levels[:12], labels=list("abcdef") * 2),
        "6": try_train(strict, "knn", levels, labels=[0, 1] * 100, grid={"k": list(range(1, 8))}),
    }
    for limit, response in refusals.items():
        assert response.status_code in (413, 422) and limit in response.json()["detail"]


def test_a_full_queue_says_when_to_retry(strict):
    rows = [[n % 17, n % 5] for n in range(500)]
    slow = {"labels": [n % 2 for n in range(500)], "params": {"epochs": 100_000}, "cv": {"repeats": 100}}
    path, at_once = "/v1/classifiers/perceptron/cross-validate", {"Prefer": "respond-async"}
    responses = [send(strict, path, rows, at_once, **slow) for _ in range(4)]
    for job in every_item(strict, "/v1/jobs"):
        strict.post(f"/v1/jobs/{job['id']}/cancel")
    assert [response.status_code for response in responses[:2]] == [202, 202]
    fault(next(response for response in responses if response.status_code != 202), 429)
    assert int(next(r for r in responses if r.status_code == 429).headers["Retry-After"]) > 0
