"""Bounds the wait for a PostgreSQL server that has gone silent, which no server-side time-out can do."""

from typing import Any

import psycopg
from sqlalchemy import Engine, event


def bound_waits(engine: Engine, seconds: float) -> None:
    class BoundedConnection(psycopg.Connection[Any]):
        def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
            try:
                return super().wait(gen, interval, timeout or seconds)
            except psycopg.OperationalError:
                if self.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                    self.pgconn.finish()  # still awaiting an answer, so of no further use
                raise

    @event.listens_for(engine, "do_connect")
    def connect(dialect: Any, record: Any, arguments: Any, options: Any) -> BoundedConnection:
        return BoundedConnection.connect(*arguments, **options)
