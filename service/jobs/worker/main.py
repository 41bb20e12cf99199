"""The job worker: a process that takes jobs from the queue and runs them in its compute processes."""

import gc
import logging
import os
import signal
import sys
import time
from contextlib import suppress
from functools import partial

from service import logs, resources
from service.children import die_with_parent, wait_for_migrations
from service.errors import ApiError
from service.jobs import Jobs, queue
from service.jobs.compute.pool import Pool
from service.jobs.leases import Leases
from service.jobs.records import Records
from service.jobs.refresh import start_due_refreshes
from service.jobs.worker.attempt import retry_through_outage
from service.jobs.worker.maintenance import Maintenance
from service.jobs.worker.runner import Runner
from service.jobs.worker.schedules import Chore, Schedules
from service.jobs.worker.upkeep import Upkeep
from service.jobs.worker.webhook import Webhook
from service.settings import Settings
from service.store import Store

log = logging.getLogger("service.jobs.worker")

GRACE_SECONDS = 3.0


def main(handlers: str) -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent sets the order
    logs.configure()
    settings = Settings.from_environment()
    resources.limit_threads(settings)
    wait_for_migrations()
    store = Store(settings)
    records, leases = Records(store), Leases(store)
    worker_id = leases.join()
    pool = Pool(handlers, resources.jobs_memory_mb(settings), resources.can_stay_warm())
    runner = Runner(records, pool)
    maintenance = Maintenance(records, leases, worker_id)
    refreshes = Chore("refresh", "* * * * *", partial(start_due_refreshes, Jobs(store), store))
    schedules = Schedules([*Upkeep(records, pool).chores(), refreshes])
    webhook = Webhook(store)
    signals: list[int] = []
    retry_through_outage(leases.renew, worker_id)
    signal.signal(signal.SIGTERM, lambda number, _frame: signals.append(number))
    queue.launch(store, worker_id)
    runner.start()
    store.machines.attend()
    maintenance.start()
    schedules.start()
    webhook.start()
    gc.freeze()  # or a full collection would now and then hold up a job
    log.info("The job worker is ready", extra={"worker_id": worker_id})

    while not signals:
        time.sleep(0.1)
    with suppress(ApiError):
        runner.close(GRACE_SECONDS)
        maintenance.stop()
    os._exit(0)  # an orderly exit would wait for the workflows that were left pending


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception:
        log.exception("The job worker failed")
    os._exit(1)
