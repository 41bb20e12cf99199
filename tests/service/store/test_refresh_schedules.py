from sqlalchemy import update

from service.actor import SERVICE
from service.store.database.job_schema import jobs
from service.store.database.schema import refresh_schedules


def make_due(store):
    with store.writing() as connection:
        connection.execute(update(refresh_schedules).values(due_at=1.0))


def test_a_turn_waits_until_the_last_ones_job_has_ended(store):
    store.models.publish("churn", {"classifier": "lda"}, {}, "training")
    options = {"alias": "production", "min_outcomes": 1, "promote": False}
    store.schedules.set("churn", "* * * * *", options, SERVICE)
    make_due(store)
    [turn] = store.schedules.due()
    with store.writing() as connection:
        connection.execute(
            jobs.insert(), {"id": "slow", "kind": "refresh", "status": "running", "created_at": 1}
        )
    store.schedules.note_started(turn, "slow")
    make_due(store)
    assert store.schedules.due() == []
    with store.writing() as connection:
        connection.execute(update(jobs).values(status="succeeded"))
    assert store.schedules.due() == [turn]
