"""The database, the stored files, the registry of models, aliases, keys and datasets, and the log."""

from service.store.backups import backup, restore
from service.store.database.connection import database_url
from service.store.database.migration import migrate
from service.store.registry.cache import ModelCache
from service.store.store import Store

__all__ = ["ModelCache", "Store", "backup", "database_url", "migrate", "restore"]
