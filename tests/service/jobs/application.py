"""A small ASGI application. /info describes its process; /KIND runs a job and waits for it."""

import asyncio
import json
import os
import sys
import time
from urllib.parse import parse_qsl

from service.actor import SERVICE
from service.jobs import Jobs
from service.settings import Settings
from service.store import Store


def create():
    time.sleep(float(os.environ.get("BOOT_SECONDS", 0)))
    jobs = Jobs(Store(Settings.from_environment()))

    def answer(kind, request):
        if kind == "info":
            metrics = os.environ["PROMETHEUS_MULTIPROC_DIR"]
            return {"pid": os.getpid(), "path": sys.path, "metrics": metrics, "ready": jobs.worker_ready()}
        return jobs.wait(jobs.submit(kind, request, None, SERVICE), 600)

    async def application(scope, receive, send):
        if scope["type"] == "http":
            request = dict(parse_qsl(scope["query_string"].decode()))
            body = json.dumps(await asyncio.to_thread(answer, scope["path"][1:], request)).encode()
            await send({"type": "http.response.start", "status": 200, "headers": []})
            await send({"type": "http.response.body", "body": body})

    return application
