"""Stores the journals that a stopped service has left, since its disk may never be seen again.

It runs in a process of its own, after all the others have ended, so it does not matter how they did.
"""

import logging
import sys
from contextlib import closing

from service import logs
from service.children import die_with_parent
from service.errors import ApiError
from service.settings import Settings
from service.store import Store

log = logging.getLogger("service.server.finish")


def finish(store: Store) -> None:
    if any(store.settings.journals_dir.glob("*")):
        from service.store.prediction_log.sealing import catch_up, seal_closed  # which load Arrow

        catch_up(store)
        seal_closed(store)  # for the scratch files of calls that were cut off
    if not store.settings.journals():
        store.machines.leave()


def main() -> None:
    die_with_parent()
    logs.configure()
    try:
        with closing(Store(Settings.from_environment())) as store:
            finish(store)
    except ApiError as error:
        log.warning("The store cannot be reached: %s", error.detail)
        sys.exit(1)


if __name__ == "__main__":
    main()
