"""Moving a version to another installation, as a signed package."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import IO, TypedDict, cast
from zipfile import ZipFile

import orjson

from service.actor import Actor
from service.errors import ApiError
from service.operations.access import command
from service.operations.service import Service
from service.store import packages
from service.store.blobs import artifacts
from service.store.durable_files import disk_faults
from service.store.registry.names import check_name
from service.store.registry.records import NewVersion, Origin, Version, trained_at
from service.store.spools import new_spool_path

FORMAT = 1  # of the manifest, and of which files go with it
_OF_THE_REGISTRY = ("id", "name", "version", "created_at", "created_by", "aliases", "origin")


class Manifest(TypedDict):
    format: int
    artifact_format: int  # the newest that the model's file may have
    origin: Origin
    record: NewVersion


@command("train")
def export_package(service: Service, actor: Actor, ref: str) -> tuple[str, IO[bytes]]:
    """Download a version as one signed file, which another installation can store.

    Both installations need the same `CLASSIFYD_TRANSFER_SECRET`.
    """
    store = service.store
    secret = packages.transfer_secret(service.settings)
    stored = store.models.locate(ref)
    record = stored.record
    manifest: Manifest = {
        "format": FORMAT,
        "artifact_format": artifacts.FORMAT,
        "origin": {
            "id": stored.id,
            "created_at": record["created_at"],
            "created_by": record.get("created_by"),  # which versions from before 0.4.0 lack
            "trained_at": trained_at(record),
            "sha256": stored.sha256,
            "release": installed_version("classifyd"),
        },
        "record": cast(NewVersion, {key: record[key] for key in record if key not in _OF_THE_REGISTRY}),
    }
    files = {packages.MODEL: store.blobs.local_path(stored.blob, stored.sha256)}
    if encoder := record.get("sentence_encoder"):
        files[packages.SENTENCE_ENCODER] = store.sentence_encoders.local_path(encoder["sha256"])
    file = service.new_spool()
    packages.write_package(file, orjson.dumps(manifest), files, secret)
    return stored.id, file


@command("admin", creates=True)
def import_package(service: Service, actor: Actor, name: str, file: IO[bytes]) -> Version:
    """Store a package from another installation as this name's next version.

    Send the package as the whole body. Sending it again returns the same version.
    """
    store = service.store
    check_name(name, "name")  # before its encoder is stored
    with packages.open_package(file, packages.transfer_secret(service.settings)) as archive:
        manifest = _manifest_of(archive)
        origin, record = manifest["origin"], manifest["record"]
        record["origin"] = origin
        if "recipe" in record:
            record["recipe"]["name"] = name
        if encoder := record.get("sentence_encoder"):
            with _extracted(service, archive, packages.SENTENCE_ENCODER) as path, path.open("rb") as weights:
                store.sentence_encoders.add(weights, encoder["name"])
        with _extracted(service, archive, packages.MODEL) as model:
            return store.models.add_copy(name, record, model, _import_id(name, origin), actor)


@contextmanager
def _extracted(service: Service, archive: ZipFile, entry: str) -> Iterator[Path]:
    path = new_spool_path(service.settings)
    try:
        with disk_faults(), archive.open(entry) as source, path.open("wb") as file:
            shutil.copyfileobj(source, file)
        yield path
    finally:
        path.unlink(missing_ok=True)


def _manifest_of(archive: ZipFile) -> Manifest:
    manifest: Manifest = orjson.loads(archive.read(packages.MANIFEST))
    if manifest["format"] > FORMAT or manifest["artifact_format"] > artifacts.FORMAT:
        raise ApiError.at(
            422,
            "The package comes from a newer release of classifyd, in a format that this one cannot read. "
            "Upgrade classifyd here.",
            code="newer_package",
        )
    return manifest


def _import_id(name: str, origin: Origin) -> str:
    """Return what stands for the job of an import. It is the same for every package of one version."""
    identity = orjson.dumps([name, origin["id"], origin["created_at"], origin["sha256"]])
    return f"package-{hashlib.sha256(identity).hexdigest()}"


def file_name(model_id: str) -> str:
    return f"{model_id.replace(':', '-')}.classifyd"
