"""One call for predictions: which version answers it, who asked, and where it is logged."""

from typing import NamedTuple

from service import logs
from service.operations.service import Service
from service.operations.serving.served_model import ServedModel
from service.store.prediction_log.catalogue import LogSettings


class Call(NamedTuple):
    """A call. `aliases` and `request_ids` have one entry, or one for each row if callers share a pass."""

    service: Service
    model: ServedModel
    log: LogSettings | None  # None while the model's log is off
    aliases: list[str | None]
    request_ids: list[str]

    @classmethod
    def of(cls, service: Service, model: ServedModel, ref: str) -> "Call":
        """Describe the request in hand, which named `model` as `ref`."""
        log = service.journal.settings(model.name)
        return cls(service, model, log, [ref.partition("@")[2] or None], [logs.request_id.get() or ""])

    @property
    def id_column(self) -> str | None:
        """The column whose cells identify the rows in the log."""
        return self.log.id if self.log else None
