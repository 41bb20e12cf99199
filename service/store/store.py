"""Everything that the service keeps, behind one object."""

from service.settings import Settings
from service.store.blobs import open_blobs
from service.store.database.changes import Changes, Mirror
from service.store.database.connection import Database
from service.store.events import Events
from service.store.housekeeping import Housekeeping
from service.store.machines import Machines
from service.store.prediction_log.catalogue import Catalogue
from service.store.registry.aliases import Aliases
from service.store.registry.datasets import Datasets
from service.store.registry.keys import Keys
from service.store.registry.refreshes import Refreshes
from service.store.registry.schedules import RefreshSchedules
from service.store.registry.sentence_encoders import SentenceEncoders
from service.store.registry.versions import Models


class Store(Database):
    """The registry, its files and the prediction log. It can be opened while the database is down."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.blobs = open_blobs(settings)
        self.changes = Changes(self)
        self.files = Housekeeping(self, self.changes, self.blobs)
        self.models = Models(self, self.changes, self.blobs, self.files)
        self.aliases = Aliases(self, self.changes)
        self.keys = Keys(self, self.changes)
        self.datasets = Datasets(self, self.changes, self.blobs, self.files)
        self.sentence_encoders = SentenceEncoders(self, self.blobs, self.files)
        self.log = Catalogue(self, self.changes, self.files)
        self.machines = Machines(self, self.changes, self.blobs, self.files)
        self.events = Events(self)
        self.refreshes = Refreshes(self)
        self.schedules = RefreshSchedules(self)
        if self.blobs.is_remote:
            # Follows each change, so that machines without a worker free their copies too.
            Mirror(self.changes, self.files.trim_copies, None)

    def sweep(self) -> None:
        """Remove the files that crashes and ended jobs have left behind. This is safe at any time."""
        self.files.sweep()

    def sweep_own_disk(self) -> None:
        """Do the part of a sweep that no other machine can do for this one."""
        self.files.sweep_own_disk()

    def close(self) -> None:
        self.machines.close()
        self.changes.close()
        super().close()
