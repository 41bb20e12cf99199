"""The job worker: a process that takes jobs from the queue and runs them in its compute processes."""

import gc
import logging
import os
import signal
import sys
import time
from contextlib import suppress

from service import logs
from service.children import die_with_parent, wait_for_migrations
from service.errors import Refusal
from service.jobs.compute.pool import Pool
from service.jobs.leases import Roster
from service.jobs.records import Records
from service.jobs.worker.attempt import patiently
from service.settings import Settings
from service.store import Store

log = logging.getLogger("service.jobs.worker")

GRACE_SECONDS = 3.0


def main(handlers: str) -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent sets the order
    logs.configure()
    settings = Settings.from_environment()
    pool = Pool(handlers, most=settings.job_slots + 1)
    # DBOS is imported only now, while the first compute process warms up.
    from service.jobs import queue
    from service.jobs.worker.maintenance import Upkeep
    from service.jobs.worker.runner import Runner

    wait_for_migrations()
    while not pool.warm.wait(0.1):
        if pool.cannot_start.is_set():
            return

    store = Store(settings)
    records, roster = Records(store), Roster(store)
    worker_id = roster.join()
    runner, upkeep = Runner(records, pool), Upkeep(records, roster, worker_id)
    signals: list[int] = []
    patiently(roster.renew, worker_id)
    signal.signal(signal.SIGTERM, lambda number, _frame: signals.append(number))
    queue.launch(store, worker_id)
    runner.start()
    upkeep.start()
    gc.freeze()  # or a full collection would now and then hold up a job
    log.info("The job worker is ready", extra={"worker_id": worker_id})

    while not signals:
        time.sleep(0.1)
    with suppress(Refusal):
        runner.close(GRACE_SECONDS)
        upkeep.stop()
    os._exit(0)  # an orderly exit would wait for the workflows that were left pending


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Exception:
        log.exception("The job worker failed")
    os._exit(1)
