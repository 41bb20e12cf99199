"""Queueing a refresh, for a call or for a schedule. A job worker does so too, and must stay light."""

import json

from service.actor import Actor
from service.errors import ApiError
from service.jobs.client import Jobs
from service.store import Store
from service.store.registry.schedules import RefreshOptions


class RefreshJob(RefreshOptions):
    """The options, and the alias as it was when they arrived."""

    name: str
    champion: str | None  # None if there was no such alias
    alias_step: int  # counts the alias's moves, so that even a move away and back is noticed


def queue_refresh(
    jobs: Jobs, store: Store, actor: Actor, name: str, options: RefreshOptions, idempotency_key: str | None
) -> str:
    version, step = store.aliases.position(name, options["alias"])
    champion = None if version is None else f"{name}:{version}"
    request: RefreshJob = {**options, "name": name, "champion": champion, "alias_step": step}
    # Without the alias's state, since a call may be repeated after its own job has moved the alias.
    fingerprint = json.dumps([name, options], sort_keys=True)
    return jobs.submit("refresh", dict(request), None, actor, idempotency_key, fingerprint)


def start_due_refreshes(jobs: Jobs, store: Store) -> None:
    """Queue a job for each schedule that is due. A turn that is tried twice gets one job, by its key."""
    for turn in store.schedules.due():
        if turn.stopped:
            store.schedules.note_refused(turn, turn.stopped)
            continue
        try:
            key = f"schedule of {turn.name} at {turn.due_at}"
            store.schedules.note_started(
                turn, queue_refresh(jobs, store, turn.actor, turn.name, turn.options, key)
            )
        except ApiError as error:
            if error.status not in (429, 503):  # a full queue or an outage only delays the turn
                store.schedules.note_refused(turn, error.detail)
