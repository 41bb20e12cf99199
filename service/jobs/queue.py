"""The DBOS queues, on the service's own database. A job's workflow has its ID, and takes it as argument."""

from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions

from service.store import Store
from service.store.database.connection import Database

APPLICATION = "classifyd"
# Constant, because DBOS leaves the workflows of any other version pending for ever.
VERSION = "1"
WORKFLOW = "run_job"
JOBS = "jobs"
# Parts have a queue of their own, so jobs that wait for theirs never hold the slots that they need.
PARTS = "parts"
PART_SLOTS = 1  # one part uses all of a worker's cores
CHORE_WORKFLOW = "run_chore"
CHORES = "chores"
DELIVERY_WORKFLOW = "deliver_event"
DELIVERIES = "deliveries"
DELIVERY_SLOTS = 8


def _url(store: Store) -> str:
    return store.engine.url.render_as_string(hide_password=False)


def migrate_queue(store: Store) -> None:
    DBOS.migrate(_url(store))


class Sender:
    """Enqueues work. It fails at once in an outage, where a launched DBOS would retry for ever."""

    def __init__(self, store: Store) -> None:
        self.client = DBOSClient(
            system_database_engine=store.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def enqueue(self, connection: sa.Connection, job_id: str) -> None:
        self.client.enqueue_in_transaction(
            connection,
            {"workflow_name": WORKFLOW, "queue_name": JOBS, "workflow_id": job_id, "app_version": VERSION},
            job_id,
        )

    def enqueue_delivery(
        self, connection: sa.Connection, event_id: str, failures: int = 0, pause: float | None = None
    ) -> None:
        """Queue one try at posting an event, after `pause` seconds. Queueing it again adds nothing."""
        options: EnqueueOptions = {
            "workflow_name": DELIVERY_WORKFLOW,
            "queue_name": DELIVERIES,
            "workflow_id": f"event-{event_id}-{failures}",
            "app_version": VERSION,
        }
        if pause is not None:
            options["delay_seconds"] = pause
        self.client.enqueue_in_transaction(connection, options, event_id, failures)


def _end_abandoned_transactions(connection: Any, _record: Any) -> None:
    """Have PostgreSQL free the locks of a worker that has vanished, as DBOS does on its own engines."""
    connection.execute("SET idle_in_transaction_session_timeout = '30s'")
    connection.commit()


def launch(store: Store, worker_id: str) -> None:
    """Start taking work. With no Conductor key and OTLP off, DBOS opens no port and calls nobody."""
    # Opened as the store opens it. DBOS's own engine would answer a missing SQLite file by creating an empty
    # one, and would wait for ever on a PostgreSQL connection that a failover has left silent.
    # If a power cut loses its last notes on who ran what, a workflow runs again: that is harmless.
    engine = Database(store.settings, durable=False).engine
    if not store.is_sqlite:
        sa.event.listen(engine, "connect", _end_abandoned_transactions)
    config: DBOSConfig = {
        "name": APPLICATION,
        "system_database_url": _url(store),
        "application_version": VERSION,
        "executor_id": worker_id,
        "serializer": DBOSPortableJSONSerializer(),
        "run_migrations": False,
        "enable_otlp": False,
        "log_level": "WARNING",
        "system_database_engine": engine,
    }
    DBOS(config=config)
    # Before the launch, which would find them only a second later.
    client = Sender(store).client
    client.register_queue(JOBS, worker_concurrency=store.settings.job_slots, on_conflict="always_update")
    client.register_queue(PARTS, worker_concurrency=PART_SLOTS, on_conflict="always_update")
    client.register_queue(CHORES, partition_concurrency=1, on_conflict="always_update")
    client.register_queue(DELIVERIES, worker_concurrency=DELIVERY_SLOTS, on_conflict="always_update")
    DBOS.launch()
