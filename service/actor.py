"""Whoever asks for something: a key, or the service's own command line."""

from typing import NamedTuple

SCOPES = ("predict", "train", "admin")  # each includes those before it


class Actor(NamedTuple):
    id: str
    name: str  # recorded as the author of what it changes
    scope: str
    prefix: str = ""  # it knows only of the models whose names start so

    def allows(self, scope: str) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)


COMMAND_LINE = Actor("command-line", "command line", "admin")
