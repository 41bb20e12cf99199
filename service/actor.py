"""Whoever asks for something: a key, the command line, or the service itself."""

from typing import NamedTuple

SCOPES = ("predict", "train", "admin")  # each includes those before it


class Actor(NamedTuple):
    id: str
    name: str  # recorded as the author of what it changes
    scope: str
    prefix: str = ""  # it knows only of the models whose names start so, and of its team's tables and jobs

    def allows(self, scope: str) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)


SERVICE = Actor("service", "classifyd", "admin")
DEVELOPER = Actor("no-auth", "no-auth", "admin")
ENVIRONMENT_KEY = Actor("environment", "CLASSIFYD_API_KEY", "admin")
COMMAND_LINE = Actor("command-line", "command line", "admin")
BUILT_IN = (SERVICE, DEVELOPER, ENVIRONMENT_KEY, COMMAND_LINE)
