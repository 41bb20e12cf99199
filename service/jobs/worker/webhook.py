"""Posts each event to the operator's webhook at least once, in the Standard Webhooks form.

Each try is a workflow on a queue of its own. One that fails queues the next with a delay, so waiting holds
no thread, and a receiver that is down or slow delays only its own deliveries.
"""

import logging
import re
import threading
from datetime import UTC, datetime
from urllib.parse import urlsplit

import orjson
import requests
import standardwebhooks
from dbos import DBOS

from service.children import repeat
from service.errors import ApiError
from service.jobs import queue
from service.jobs.worker.attempt import retry_through_outage
from service.settings import Settings
from service.store import Store
from service.store.events import Event, take_unsent

log = logging.getLogger(__name__)

RELAY_SECONDS = 1
TIMEOUT_SECONDS = 15
MINUTE, HOUR = 60, 3600
# The pause after each failed try. Together they outlast a weekend.
PAUSES = (1, 5, 30, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, *[8 * HOUR] * 9)
_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}={0,2})?")  # 24 bytes or more


def check_webhook(settings: Settings) -> None:
    """Refuse settings with which no event could be delivered."""
    if not settings.webhook_url:
        return
    address = urlsplit(settings.webhook_url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ApiError(422, "CLASSIFYD_WEBHOOK_URL must start with http:// or https://, and name a host.")
    if not _SECRET.fullmatch(settings.webhook_secret):
        raise ApiError(
            422,
            "CLASSIFYD_WEBHOOK_URL needs CLASSIFYD_WEBHOOK_SECRET: whsec_ and at least 24 bytes in base64, "
            "such as `openssl rand -base64 32` prints.",
        )


class _WithoutRedirects(requests.Session):
    """With `allow_redirects=False` alone, requests would still read a redirect's body, however large."""

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None


class Webhook:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings = store.settings
        self._sender = queue.Sender(store)

        @DBOS.workflow(name=queue.DELIVERY_WORKFLOW, max_recovery_attempts=None)
        def deliver(event_id: str, failures: int) -> None:
            DBOS.run_step(None, self._deliver, event_id, failures)  # only a step may use the sender

    def start(self) -> None:
        repeat(self._relay, RELAY_SECONDS, threading.Event())

    def _relay(self) -> None:
        """Queue a delivery for each new event. Without a webhook, new events are passed over."""
        if not self._store.events.any_unsent():  # a read, which keeps no writer waiting
            return
        with self._store.writing() as connection:
            for event_id in take_unsent(connection):
                if self._settings.webhook_url:
                    self._sender.enqueue_delivery(connection, event_id)

    def _deliver(self, event_id: str, failures: int) -> None:
        event = retry_through_outage(self._store.events.get, event_id)
        fault = self._post(event)
        if fault is None:
            return
        if failures == len(PAUSES):
            log.error("The event %s is given up: the webhook %s.", event_id, fault)
            return
        log.warning("The event %s will be sent again: the webhook %s.", event_id, fault)
        retry_through_outage(self._try_later, event_id, failures + 1)

    def _try_later(self, event_id: str, failures: int) -> None:
        with self._store.writing() as connection:
            self._sender.enqueue_delivery(connection, event_id, failures, PAUSES[failures - 1])

    def _post(self, event: Event) -> str | None:
        """Send an event once. Return what went wrong, or None if the receiver took it."""
        if not self._settings.webhook_url:
            return "is not set on this worker"
        now = datetime.now(UTC)
        body = orjson.dumps({"type": event["action"], "timestamp": event["time"], "data": event})
        signer = standardwebhooks.Webhook(self._settings.webhook_secret)
        headers = {
            "content-type": "application/json",
            "webhook-id": event["id"],
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(event["id"], now, body),
        }
        try:
            with _WithoutRedirects() as session:
                answer = session.post(
                    self._settings.webhook_url, body, headers=headers, timeout=TIMEOUT_SECONDS, stream=True
                )
                answer.close()  # only the status counts, so the body is never read
        except requests.RequestException as error:
            return f"failed with {type(error).__name__}"  # its message may quote a token in the address
        return None if 200 <= answer.status_code < 300 else f"answered {answer.status_code}"
