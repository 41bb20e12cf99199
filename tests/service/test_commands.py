"""Commands called as a job or a schedule calls them: with an actor, and no HTTP."""

from contextlib import closing

import pytest

from service.actor import Actor
from service.jobs.queue import migrate_queue
from service.operations.envelope import Envelope
from service.operations.jobs import get_job
from service.operations.learning.commands import train
from service.operations.registry.aliases import set_alias
from service.operations.service import Service
from service.settings import Settings
from service.store import migrate
from tests.service.store.helpers import publish, refused

ANN = Actor("1", "ann", "train", "risk-")


@pytest.fixture
def service(tmp_path):
    migrate(settings := Settings(data_dir=tmp_path))
    service = Service(settings)
    migrate_queue(service.store)
    with closing(service.store):
        yield service


def test_a_command_decides_access_however_its_model_is_passed(service):
    admin, move = ANN._replace(scope="admin"), {"version": 1}
    for name in ("risk-a", "ads-a"):
        publish(service.store, name)
    with refused(403, "admin scope"):
        set_alias(service, ANN, "risk-a", "live", move)
    with refused(404, "no model named 'ads-a'"):
        set_alias(service, admin, "ads-a", "live", move)
    with refused(404, "no model named 'ads-a'"):
        set_alias(service, admin, alias="live", request=move, name="ads-a")
    assert set_alias(service, admin, "risk-a", "live", move)["history"][0]["key"] == "ann"


def test_a_command_queues_its_job_once_for_each_idempotency_key(service):
    envelope = Envelope(b"x,y\n1,a\n2,b\n", idempotency_key="march")
    first, again = (train(service, ANN, "lda", {"target": "y", "name": "risk-a"}, envelope) for _ in range(2))
    job = get_job(service, ANN, first.id)
    assert first == again
    assert (job["status"], job["created_by"], job["request"]["classifier"]) == ("queued", "ann", "lda")
