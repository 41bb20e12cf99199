"""A request's body: in memory while it is small, in the uploads folder once it is large."""

import gzip
import io
import shutil
import zlib
from pathlib import Path
from typing import BinaryIO

from service.errors import ApiError
from service.settings import MB, Settings
from service.store.spools import new_spool_path

IN_MEMORY_BYTES = 2 * MB


def too_large(settings: Settings) -> ApiError:
    return ApiError.at(
        413, f"The body is over the limit of {settings.max_body_mb} MB (CLASSIFYD_MAX_BODY_MB)."
    )


class Body:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._chunks: list[bytes] = []
        self._path: Path | None = None
        self.size = 0

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size > self._settings.max_body_bytes:
            raise too_large(self._settings)
        self._chunks.append(chunk)
        if self.size > IN_MEMORY_BYTES:
            self._path = self._path or new_spool_path(self._settings)
            with self._path.open("ab") as file:
                file.writelines(self._chunks)
            self._chunks.clear()

    def content(self) -> Path | bytes:
        """Return a small body's bytes, or a large one's file, which `discard` removes unless it was moved."""
        return self._path or self.read()

    def open(self) -> BinaryIO:
        return self._path.open("rb") if self._path else io.BytesIO(self.read())

    def read(self) -> bytes:
        return self._path.read_bytes() if self._path else b"".join(self._chunks)

    def inflate(self) -> None:
        """Replace a gzip body with its content, under the same size limit."""
        with self.open() as packed:
            self.discard()  # an open file outlives its name
            try:
                shutil.copyfileobj(gzip.GzipFile(fileobj=packed), self, MB)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise ApiError.at(400, "Content-Encoding is gzip, but the body is not whole gzip.") from None

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
        self._chunks, self._path, self.size = [], None, 0
