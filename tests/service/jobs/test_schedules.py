"""Regular work runs once in a cluster, and outlives the worker that was running it."""

import time
from dataclasses import replace

import pytest

from service.jobs import queue
from service.jobs.leases import Leases
from tests.service.jobs.rig import Caller, Parent, eventually


@pytest.mark.slow
def test_two_workers_run_each_turn_of_a_chore_once(any_settings):
    with Caller(any_settings) as caller:
        workflows = queue.Sender(caller.store).client
        other = replace(any_settings, data_dir=any_settings.data_dir.with_name("other"))

        def turns():
            every = workflows.list_workflows(schedule_name="maintain-logs", status="SUCCESS")
            return [turn for turn in every if "trigger" not in turn.workflow_id]

        with Parent(any_settings), Parent(other if any_settings.database_url else any_settings):
            began = time.time()
            eventually(lambda: Leases(caller.store).count() == 2)
            eventually(turns)
        assert len(turns()) <= (time.time() - began) // 20 + 1


@pytest.mark.slow
def test_a_turn_that_a_killed_worker_held_blocks_no_later_one_and_old_turns_are_deleted(local_settings):
    with Caller(local_settings) as caller:
        workflows = queue.Sender(caller.store).client

        def ended(chore):
            return {
                turn.workflow_id for turn in workflows.list_workflows(schedule_name=chore, status="SUCCESS")
            }

        with Parent(local_settings):
            held = eventually(lambda: ended("prune")).pop()
            old = eventually(lambda: ended("maintain-logs")).pop()
        with caller.store.writing() as connection:
            change = "UPDATE workflow_status SET {} WHERE workflow_uuid = ?"
            connection.exec_driver_sql(change.format("status = 'PENDING'"), (held,))
            connection.exec_driver_sql(change.format("completed_at = 1000"), (old,))
        with Parent(local_settings):
            eventually(lambda: len(ended("prune")) >= 2)
        assert old not in ended("maintain-logs")
