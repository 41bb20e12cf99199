"""The database, the stored files, and the registry of models, aliases, keys and datasets."""

from service.store.backups import backup, restore
from service.store.cache import ModelCache
from service.store.database import database_url
from service.store.keys import Key
from service.store.migration import migrate
from service.store.store import Store

__all__ = ["Key", "ModelCache", "Store", "backup", "database_url", "migrate", "restore"]
