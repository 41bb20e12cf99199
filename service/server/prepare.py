"""Migrates the store, in a process of its own, so that the supervisor need not keep the libraries for it.

A failure that the operator can mend is printed to standard output, for the supervisor to report.
"""

import logging
import sys

from service import logs
from service.children import die_with_parent
from service.errors import ApiError
from service.jobs.queue import migrate_queue
from service.jobs.worker.webhook import check_webhook
from service.settings import Settings
from service.store import Store, migrate

log = logging.getLogger("service.server.prepare")


def prepare(settings: Settings, needs_key: bool) -> None:
    """Bring the store's and the queue's tables up to date. With `needs_key`, make a first admin key."""
    check_webhook(settings)
    migrate(settings)
    store = Store(settings)
    try:
        migrate_queue(store)
        if needs_key and (path := store.keys.ensure_admin_key()):
            log.info("The admin key is in %s", path)
    finally:
        store.close()


def main() -> None:
    die_with_parent()
    logs.configure()
    settings = Settings.from_environment()
    try:
        return prepare(settings, needs_key="--key" in sys.argv)
    except ApiError as error:
        print(error.detail)
    except OSError as error:
        print(f"Cannot use the data folder {settings.data_dir}: {error}")
    sys.exit(1)


if __name__ == "__main__":
    main()
