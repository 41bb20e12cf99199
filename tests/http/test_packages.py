"""A version goes from one installation to another as a signed package, and nothing else gets in that way."""

import io
import json
import os
import pickle
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest
from click.testing import CliRunner

from service import cli
from service.store import packages
from tests.cluster import cluster_environment, postgres, s3
from tests.http.calls import CHURN, answer, every_item, fault, new_name, send, train
from tests.server import TRANSFER_SECRET, Server

__all__ = ["cluster_environment", "postgres", "s3"]

WITH_SECRET = {"CLASSIFYD_TRANSFER_SECRET": TRANSFER_SECRET, "CLASSIFYD_MAX_BODY_MB": "8"}


@pytest.fixture(scope="module")
def staging(server):
    return server


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("production") / "data", "--no-worker", env=WITH_SECRET) as running:
        yield running


@pytest.fixture(scope="module")
def approved(staging):
    options = {"target": "Churn", "name": "approved", "description": "Signed off", "tags": {"ticket": "7"}}
    return answer(send(staging, "/v1/train", CHURN, classifiers=["logistic", "boosting"], **options), 201)


@pytest.fixture(scope="module")
def package(staging, approved):
    return download(staging, approved["id"])


def download(server, ref):
    response = server.get(f"/v1/models/{ref}/package")
    assert response.status_code == 200, response.text
    return response.content


def upload(server, name, package, **options):
    return server.post(f"/v1/models/{name}/versions", data=package, **options)


def behaviour(server, model_id):
    """All that a version does, without its own name."""
    path = f"/v1/models/{model_id}"
    few_rows = b"".join(CHURN.read_bytes().splitlines(keepends=True)[:20])
    answers = [
        answer(send(server, f"{path}/predict", few_rows, include=["explanations"])),
        answer(send(server, f"{path}/drift", CHURN.read_bytes().replace(b"One year", b"Two year"))),
        answer(send(server, f"{path}/evaluate", CHURN)),
        answer(server.get(f"{path}/inspect")),
    ]
    plot, graph = server.get(f"{path}/plots/roc.svg"), server.get(f"{path}/export.onnx")
    assert plot.status_code == graph.status_code == 200
    return json.dumps(answers), plot.content, graph.content


def resigned(package, secret=TRANSFER_SECRET, model=None, **changes):
    """The package with a changed manifest or model, signed anew."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        manifest = json.loads(archive.read(packages.MANIFEST)) | changes
        stored = io.BytesIO(model or archive.read(packages.MODEL))

    class InMemory:
        def open(self, _mode):
            return stored

    file = io.BytesIO()
    packages.write_package(file, json.dumps(manifest).encode(), {packages.MODEL: InMemory()}, secret.encode())
    return file.getvalue()


def test_a_version_does_the_same_on_the_second_installation(staging, production, approved, package):
    copy = answer(upload(production, "approved", package), 201)
    assert copy == answer(production.get("/v1/models/approved:1"))
    origin = copy.pop("origin")
    assert (origin["id"], origin["created_at"]) == (approved["id"], approved["created_at"])
    assert copy | {"created_at": None} == approved | {"created_at": None}
    assert behaviour(production, "approved:1") == behaviour(staging, "approved:1")
    (event,) = every_item(production, "/v1/events", model="approved")
    assert (event["action"], event["details"]["origin"]) == ("version.imported", "approved:1")


@pytest.mark.cluster
def test_a_version_goes_from_sqlite_to_postgresql_and_back(
    staging, production, approved, package, cluster_environment, tmp_path
):
    with Server(tmp_path / "node", "--no-worker", env=cluster_environment | WITH_SECRET) as cluster:
        assert answer(upload(cluster, "approved", package), 201)["id"] == "approved:1"
        assert behaviour(cluster, "approved:1") == behaviour(staging, "approved:1")
        back = answer(upload(production, new_name(), download(cluster, "approved")), 201)
    assert back["validation"] == approved["validation"]


def test_sending_a_version_again_returns_the_same_one(staging, production, approved, package):
    name = new_name()
    first = answer(upload(production, name, package), 201)
    assert answer(upload(production, name, download(staging, approved["id"])), 201) == first
    assert answer(production.post(f"/v1/models/{name}/versions", files={"file": package}), 201) == first
    other = download(staging, train(staging, "lda", CHURN, target="Churn")["id"])
    assert answer(upload(production, name, other), 201)["version"] == 2
    assert [item["version"] for item in every_item(production, f"/v1/models/{name}/versions")] == [2, 1]


def test_a_copy_is_as_old_as_its_training_so_the_dates_since_then_are_no_drift(staging):
    def rows(first):
        days = (first + timedelta(days=at % 100) for at in range(300))
        return [{"day": str(day), "x": at % 7, "y": "ab"[at % 7 > 2]} for at, day in enumerate(days)]

    def drifted(model_id):
        report = answer(send(staging, f"/v1/models/{model_id}/drift", rows(date(2021, 1, 1))))
        return [column["name"] for column in report["columns"] if column["drifted"]]

    new = train(staging, "logistic", rows(date(2020, 1, 1)), target="y", cv=False)
    package = download(staging, new["id"])
    origin = answer(upload(staging, new_name(), package), 201)["origin"]
    assert origin["trained_at"] == new["created_at"]
    long_ago = (datetime.now(UTC) - timedelta(days=500)).isoformat()
    old = answer(
        upload(staging, new_name(), resigned(package, origin=origin | {"trained_at": long_ago})), 201
    )
    passed_on = answer(upload(staging, new_name(), download(staging, old["id"])), 201)
    assert drifted(new["id"]) == ["day"]
    assert drifted(old["id"]) == drifted(passed_on["id"]) == []


def test_a_copy_is_retrained_under_its_own_name(staging):
    name, original = new_name(), train(staging, "lda", CHURN, target="Churn")
    assert answer(upload(staging, name, download(staging, original["id"])), 201)["recipe"]["name"] == name
    assert answer(send(staging, f"/v1/models/{name}/retrain", CHURN), 201)["id"] == f"{name}:2"


def test_a_bad_package_is_refused_unopened_and_stores_nothing(production, package, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    bait, middle = pickle.dumps(MakesAFolder()), len(package) // 2
    changed = package[:middle] + bytes([package[middle] ^ 1]) + package[middle + 1 :]
    refusals = [
        (changed, 422, "wrong_signature"),
        (b"x" + package, 422, "wrong_signature"),
        (resigned(package, "another installation's secret, just as long", bait), 422, "wrong_signature"),
        (package[:-1], 422, "unsigned_package"),
        (package[:middle], 422, "unsigned_package"),
        (package + b"\n", 422, "unsigned_package"),
        (b"", 422, "unsigned_package"),
        (bait, 422, "unsigned_package"),
        (resigned(package, model=bait, format=2), 422, "newer_package"),
        (resigned(package, model=bait, artifact_format=99), 422, "newer_package"),
    ]
    name, files = new_name(), set((production.data_dir / "blobs").rglob("*"))
    for bad, status, code in refusals:
        assert answer(upload(production, name, bad), status)["code"] == code
    assert "8 MB" in fault(upload(production, name, package + bytes(9 << 20)), 413)["detail"]
    assert production.get(f"/v1/models/{name}").status_code == 404
    assert every_item(production, "/v1/events", model=name) == []
    assert set((production.data_dir / "blobs").rglob("*")) == files
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.slow
def test_without_the_secret_both_routes_name_it(package, tmp_path):
    with Server(tmp_path / "data", "--no-worker") as server:
        responses = [server.get("/v1/models/churn/package"), upload(server, "churn", package)]
    for response in responses:
        assert "CLASSIFYD_TRANSFER_SECRET" in fault(response, 409)["detail"]


def test_a_train_key_downloads_but_only_an_admin_of_that_name_imports(staging, approved, package):
    trainer = staging.run("keys", "create", "--name", new_name(), "--scope", "train").strip()
    team = staging.run(
        "keys", "create", "--name", "importer", "--scope", "admin", "--prefix", "risk-"
    ).strip()
    assert staging.get("/v1/models/approved/package", key=trainer).content == package
    assert upload(staging, new_name(), package, key=trainer).status_code == 403
    assert staging.get("/v1/models/approved/package", key=team).status_code == 404
    assert answer(upload(staging, "approved", package, key=team), 403)["code"] == "needs_prefix"
    assert answer(upload(staging, "risk-copy", package, key=team), 201)["created_by"] == "importer"


@pytest.mark.slow
def test_the_command_line_moves_a_version(staging, production, approved, package, tmp_path):
    name, file = new_name(), tmp_path / "approved.classifyd"
    staging.run("package", "export", "approved", str(file))
    assert file.read_bytes() == package
    assert production.run("package", "import", name, str(file)).strip() == f"{name}:1"
    (line,) = production.run("events", "--model", name).splitlines()
    assert json.loads(line)["actor"] == "command line"


def test_the_command_line_refuses_to_export_to_a_folder(tmp_path):
    refused = CliRunner().invoke(cli.package, ["export", "approved", str(tmp_path)])
    assert refused.exit_code == 2 and "is a directory" in refused.output


@pytest.mark.parametrize("route", ["/v1/models/churn/versions", "/v1/train"])
def test_a_broken_form_is_a_400(server, route):
    nameless = b"--b\r\nContent-Disposition: form-data\r\n\r\n1\r\n--b--\r\n"
    for content_type in ("multipart/form-data", "multipart/form-data; boundary=b"):
        response = server.post(route, data=nameless, headers={"Content-Type": content_type})
        assert "multipart form" in fault(response, 400)["detail"]
