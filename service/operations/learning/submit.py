"""The console's way to the commands, until it calls them itself."""

from service.operations.jobs import digest_of
from service.operations.learning.commands import LEARNING_KINDS

__all__ = ["LEARNING_KINDS", "digest_of"]
