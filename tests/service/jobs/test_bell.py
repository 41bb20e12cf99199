from dataclasses import replace
from queue import SimpleQueue

from service.jobs.bell import ENDED, QUEUED, Bell
from service.store import Store, migrate
from tests.service.jobs.rig import PATIENCE


def test_a_ring_reaches_every_listener_of_its_topic_and_service(any_settings, tmp_path):
    migrate(any_settings)
    store = Store(any_settings)
    listening, ringing = Bell(store), Bell(store)
    stranger = Bell(Store(replace(any_settings, data_dir=tmp_path / "other", database_url="")))
    ears = [SimpleQueue(), SimpleQueue()]
    for ear in ears:
        listening.listen(ENDED, ear.put)
        assert ear.get(timeout=PATIENCE) == ""
    stranger.ring(ENDED, "another service")
    ringing.ring(QUEUED, "another topic")
    ringing.ring(ENDED, "first")
    ringing.ring(ENDED, "second")
    for ear in ears:
        assert [ear.get(timeout=PATIENCE), ear.get(timeout=PATIENCE)] == ["first", "second"]
    listening.close()
    store.close()
