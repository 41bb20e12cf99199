"""Stored files, in a folder or in S3."""

from pathlib import Path
from urllib.parse import unquote

from service.errors import ApiError
from service.settings import Settings
from service.store.blobs.folder import Blobs


def open_blobs(settings: Settings) -> Blobs:
    url = settings.storage_url
    if not url:
        return Blobs(settings.data_dir / "blobs")
    if url.startswith("file:///"):
        return Blobs(Path(unquote(url.removeprefix("file://"))))
    if url.startswith("s3://"):
        from service.store.blobs.bucket import BucketBlobs  # obstore is loaded only where it is used

        return BucketBlobs(url, settings.data_dir / "blob-cache")
    raise ApiError(422, "CLASSIFYD_STORAGE_URL must be s3://BUCKET/PREFIX or file:///FOLDER, or unset.")
