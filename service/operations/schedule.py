"""The work that job workers do on a schedule. They import this module, so it must load no heavy library."""

from service.jobs import Chore

CHORES: list[Chore] = []
