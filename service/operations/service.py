"""The parts that a web worker's use cases share, wired in one place."""

from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

from service.errors import ApiError
from service.jobs import Jobs
from service.operations.serving.served_model import ServedModel
from service.settings import MB, Settings
from service.store import ModelCache, Store
from service.store.prediction_log.journal import Journal
from service.tables import Limits


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        settings.uploads_dir.mkdir(mode=0o700, exist_ok=True)
        self.limits = Limits.of(settings)
        self.store = Store(settings)
        self.jobs = Jobs(self.store)
        self.journal = Journal(self.store)
        self.cache = ModelCache(self.store, partial(ServedModel.of, self.store))

    def new_spool(self) -> IO[bytes]:
        """Return a temporary file that stays in memory while it is small."""
        return SpooledTemporaryFile(2 * MB, dir=str(self.settings.uploads_dir))

    def check_can_predict(self) -> None:
        """Refuse unless this worker holds a model, which needs no database, or can look one up."""
        if self.cache.is_empty():
            self.store.ping()

    def check_ready(self) -> None:
        self.store.ping()
        if not self.settings.no_worker and not self.jobs.worker_ready():
            raise ApiError.at(503, "The job worker is still starting.")
