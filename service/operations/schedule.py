"""The work that job workers do on a schedule. They import this module, so it must load no heavy library."""

from service.jobs import Chore

CHORES = [
    Chore(
        "prediction-logs",
        "*/20 * * * * *",
        "service.operations.monitoring.jobs:maintain_logs",
        lambda store: bool(store.log.due_for_maintenance()),
    )
]
