"""The web process: gunicorn, on a socket that the parent has opened.

Its application class is our own because the stock one puts the working directory on `sys.path` and
runs any `gunicorn.conf.py` that it finds there.
"""

import logging
import sys
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.util import import_app

from service import logs, resources
from service.children import die_with_parent, import_for_good, wait_for_migrations
from service.settings import Settings

log = logging.getLogger("service.server.gunicorn")

DRAIN_SECONDS = 30
HUNG_SECONDS = 120  # counted from a worker's first heartbeat, so a slow start is not taken for a hang


class WebServer(BaseApplication):
    def __init__(self, factory: str, listener: int) -> None:
        self.factory = factory
        self.listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener}",
            "workers": resources.web_workers(Settings.from_environment()),
            "worker_class": "service.server.connection.Worker",
            "control_socket_disable": True,  # its default path is shared by every gunicorn of this user
            "timeout": HUNG_SECONDS,
            "graceful_timeout": DRAIN_SECONDS,
            "keepalive": 75,  # longer than common proxies keep an idle connection
            "loglevel": "warning",
            "on_starting": lambda _arbiter: logs.configure(),
            "post_fork": lambda _arbiter, worker: die_with_parent(worker.ppid),
            "post_worker_init": _announce,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return import_app(self.factory)

    def run(self) -> None:
        """Import the application before the workers fork, so that they share it. Each then builds its own."""
        logs.configure()
        resources.limit_threads(Settings.from_environment())
        if sys.platform == "linux":  # macOS's system libraries do not survive a fork
            import_for_good(self.factory.partition(":")[0])
        wait_for_migrations()
        super().run()


def _announce(worker: Any) -> None:
    if worker.age == 1:
        settings = Settings.from_environment()
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        log.info("Ready for calls. Listening on http://%s:%s", host, settings.port)


if __name__ == "__main__":
    die_with_parent()
    WebServer(factory=sys.argv[1], listener=int(sys.argv[2])).run()
