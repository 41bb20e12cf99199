"""The package format: one signed file that takes a version to another installation.

A package is a ZIP archive of a manifest and the version's stored files. The archive's comment, which ends
the file, holds an HMAC-SHA256 of every byte before it. Loading a model can run code, so nothing in a package
is looked at until that signature holds.
"""

import hashlib
import hmac
import os
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from service.errors import ApiError
from service.settings import MB, Settings

MANIFEST = "manifest.json"
MODEL = "model.joblib"
SENTENCE_ENCODER = "sentence-encoder.zip"

_SHORTEST_SECRET = 32
_MARK = b"classifyd-package hmac-sha256 "
_SIGNATURE_BYTES = 2 * hashlib.sha256().digest_size  # in hexadecimal digits


def transfer_secret(settings: Settings) -> bytes:
    """Return the secret that signs packages, or refuse if the installation has none that is safe to use."""
    if len(settings.transfer_secret) < _SHORTEST_SECRET:
        raise ApiError(
            409,
            f"Packages need CLASSIFYD_TRANSFER_SECRET, of at least {_SHORTEST_SECRET} characters. "
            "Give both installations the same one, such as `openssl rand -hex 32` prints.",
            code="no_transfer_secret",
        )
    return os.fsencode(settings.transfer_secret)


def write_package(file: IO[bytes], manifest: bytes, files: Mapping[str, Path], secret: bytes) -> None:
    """Fill an empty file with a signed package. The same contents always give the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = _MARK + bytes(_SIGNATURE_BYTES)
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest)
        for name, path in files.items():
            add_file(archive, name, path)
    signature = _signature_of(file, secret)
    file.write(signature)


def add_file(archive: zipfile.ZipFile, name: str, path: Path) -> None:
    """Add a file without its time and its mode, so that the archive's bytes depend on its contents alone."""
    with path.open("rb") as source, archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as entry:
        shutil.copyfileobj(source, entry, MB)


def open_package(file: IO[bytes], secret: bytes) -> zipfile.ZipFile:
    """Check a package's signature, and only then open its archive."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - len(_MARK) - _SIGNATURE_BYTES, 0))
    ending = file.read()
    if not ending.startswith(_MARK):
        raise ApiError.at(
            422,
            "This file does not end with a package's signature: it was cut short, or is not a package. "
            "Send the file from GET /v1/models/{ref}/package as it came.",
            code="unsigned_package",
        )
    if not hmac.compare_digest(ending.removeprefix(_MARK), _signature_of(file, secret)):
        raise ApiError.at(
            422,
            "The package's signature does not match: the file was changed, "
            "or it comes from an installation with another CLASSIFYD_TRANSFER_SECRET.",
            code="wrong_signature",
        )
    return zipfile.ZipFile(file)


def _signature_of(file: IO[bytes], secret: bytes) -> bytes:
    """Sign all of a file but its signature's place, and leave the file's position there."""
    remaining = file.seek(0, os.SEEK_END) - _SIGNATURE_BYTES
    file.seek(0)
    digest = hmac.new(secret, digestmod=hashlib.sha256)
    while remaining > 0 and (piece := file.read(min(remaining, MB))):
        digest.update(piece)
        remaining -= len(piece)
    return digest.hexdigest().encode()
