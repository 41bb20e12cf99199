"""A compute process: it runs the jobs that its worker sends, one at a time."""

import json
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import orjson

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, time_budget
from service import logs, resources
from service.children import die_with_parent, give_way, import_for_good, start_thread
from service.errors import ApiError
from service.jobs import failures
from service.jobs.compute.pool import BEGUN, PROGRESS, READY, REFUSED, RESULT, SPREAD, WorkOrder
from service.jobs.context import JobContext, Spread
from service.jobs.spool import JobFiles, root_id
from service.settings import Settings
from service.store import Store

log = logging.getLogger("service.jobs.compute")

Handlers = Mapping[str, Callable[[JobContext, dict[str, Any]], Any]]
PROGRESS_SECONDS = 0.1


def main(module_name: str, descriptor: int) -> None:
    die_with_parent()
    for number in (signal.SIGINT, signal.SIGTERM):  # sent to the whole group, they are the worker's business
        signal.signal(number, signal.SIG_IGN)
    logs.configure()
    module = import_for_good(module_name)
    store = Store(Settings.from_environment())
    give_way(store.settings.job_niceness)
    with Connection(descriptor) as worker, suppress(EOFError, ConnectionError):
        reporter = _Reporter(worker)
        reporter.answer((READY, None))
        while True:
            order = worker.recv()
            reporter.answer((BEGUN, None))
            logs.request_id.set(order.job.request_id)
            reporter.answer(_answer(module.HANDLERS, store, order, reporter.progress))


class _Reporter:
    """Sends all messages to the worker. Any thread may report progress often: only the latest is sent."""

    def __init__(self, worker: Connection) -> None:
        self._worker = worker
        self._latest: tuple[int, int] | None = None
        self._has_news = threading.Event()
        self._sending = threading.Lock()
        start_thread(self._keep_reporting)

    def progress(self, done: int, total: int) -> None:
        self._latest = (int(done), int(total))
        self._has_news.set()

    def answer(self, message: tuple[str, Any]) -> None:
        with self._sending:
            self._send_progress()
            self._latest = None
            self._worker.send(message)

    def _keep_reporting(self) -> None:
        while self._has_news.wait():
            time.sleep(PROGRESS_SECONDS)
            self._has_news.clear()
            with self._sending:
                self._send_progress()

    def _send_progress(self) -> None:
        if self._latest:
            self._worker.send((PROGRESS, self._latest))


def _answer(
    handlers: Handlers, store: Store, order: WorkOrder, progress: Callable[[int, int], None]
) -> tuple[str, Any]:
    try:
        return _run(handlers, store, order, progress)
    except ApiError as raised:
        error = raised
    except InvalidInput as raised:
        error = ApiError.from_invalid_input(raised)
    except OutOfTime:
        error = failures.out_of_time(store.settings.max_job_seconds)
    except MemoryError:
        error = failures.out_of_memory(resources.job_memory_mb(store.settings))
    except Exception:
        log.exception("A job met an internal error", extra={"job_id": root_id(order.job.id)})
        error = failures.unexpected(root_id(order.job.id))
    document = error.document()
    del error  # its traceback holds the job's tables, in a cycle with this frame
    return REFUSED, document


def _run(
    handlers: Handlers, store: Store, order: WorkOrder, progress: Callable[[int, int], None]
) -> tuple[str, Any]:
    files = JobFiles(store)
    context = JobContext(
        job_id=order.job.id,
        settings=store.settings,
        store=store,
        actor=order.job.submitter,
        upload=files.open_upload(order.job.id, order.job.upload) if order.job.upload else None,
        parts=None if order.parts is None else [files.load_part(receipt) for receipt in order.parts],
        progress=progress,
        started=order.started,
        deadline=order.deadline,
    )
    with time_budget(context.seconds_left()):
        answer = handlers[order.job.kind](context, json.loads(order.job.request))
    if order.job.id != root_id(order.job.id):
        answer = files.put_part(order.job.id, order.job.attempt, answer)
    elif isinstance(answer, Spread) and order.parts is None:
        return SPREAD, answer
    return RESULT, orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
