"""The front, alone, with a client whose body arrives in pieces."""

import asyncio
from types import SimpleNamespace

from service.api.asgi import front
from service.api.asgi.body import IN_MEMORY_BYTES
from service.settings import Settings


def test_an_upload_that_stalls_is_refused_and_its_file_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(front, "STALL_SECONDS", 0.05)
    uploads = tmp_path / "uploads"
    uploads.mkdir()
    service = SimpleNamespace(settings=Settings(data_dir=tmp_path), limits=None)
    application = front.Front(service, SimpleNamespace(identify=lambda *_: None), None)
    scope = {"type": "http", "method": "POST", "path": "/v1/datasets", "query_string": b"", "headers": []}
    chunks, spooled, sent = [b"0" * (IN_MEMORY_BYTES + 1)], [], []

    async def receive():
        if chunks:
            return {"type": "http.request", "body": chunks.pop(), "more_body": True}
        spooled.extend(uploads.iterdir())
        await asyncio.sleep(30)
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    asyncio.run(application(scope, receive, send))
    assert [message.get("status") for message in sent] == [408, None]
    assert len(spooled) == 1 and not any(uploads.iterdir())
