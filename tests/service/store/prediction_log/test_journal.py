"""An answer that was sent is in the log, once, whatever fails."""

import resource
import signal
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

import numpy as np
import pytest

from service import metrics
from service.errors import ApiError
from service.settings import Settings
from service.store import backup, restore
from service.store.prediction_log import catalogue, segments, upkeep
from service.store.prediction_log.journal import Journal
from service.store.prediction_log.records import answers_of_logged, frame_of_logged, keys_of
from service.store.prediction_log.sealing import catch_up, seal_closed
from tests.server import wait_until
from tests.service.store.helpers import publish, refused, run_python, start_python
from tests.service.store.prediction_log.calls import answered, logged, logged_ids, start_log

WRITER = """
import itertools, pathlib
from service.store.prediction_log import journal as journals, sealing
from tests.service.store.prediction_log.calls import answered
def die(*_): os.kill(os.getpid(), signal.SIGKILL)
journal = journals.Journal(store)
def send(batch):
    with journal.recording(journal.settings("churn")) as recording: recording.add(batch)
"""
SEALER = "from service.store.prediction_log.sealing import seal_closed\nseal_closed(store)"


@pytest.fixture
def log(store):
    publish(store), publish(store)
    return start_log(store)


@pytest.fixture
def open_journal():
    with ExitStack() as stack:
        yield lambda store: stack.enter_context(closing(Journal(store)))


@pytest.fixture
def journal(store, log, open_journal):
    journal = open_journal(store)
    journal.settings(log.name)
    return journal


def send(journal, log, *batches):
    journal.settings(log.name)  # as every call asks first
    with journal.recording(log) as recording:
        for batch in batches:
            recording.add(batch)


def seal_each(store, journal, log, calls):
    for ids in calls:
        send(journal, log, answered(ids))
        catch_up(store)


def test_rows_come_back_exactly_and_by_version(store, log, journal):
    batch = answered("abcd")._replace(request_ids=["1", "2", "3", "4"])
    send(journal, log, answered("z")._replace(ids=None, aliases=[None]))
    send(journal, log, answered("xy", "churn:2"))
    send(journal, log, batch)
    catch_up(store)
    rows = {row["id"]: row for row in logged(store)}
    assert {id: (row["model"], row["alias"], row["request_id"]) for id, row in rows.items()} == {
        None: ("churn:1", None, "request"),
        **{id: ("churn:1", "live", number) for id, number in zip("abcd", "1234", strict=True)},
        **dict.fromkeys("xy", ("churn:2", "live", "request")),
    }
    assert (rows["b"]["numbers"], rows["b"]["texts"]) == ({"x.y": None}, {"plan": "gold", "note": "of b"})
    assert [rows[id]["prediction"] for id in "abcd"] == ["false", "true", None, "true"]
    assert len({row["serial"] for row in rows.values()}) == 7

    segment = max(store.log.segments("churn"), key=lambda segment: segment.rows)
    [read] = segments.read_rows(store, segment, np.arange(segment.rows - 4, segment.rows))
    frame, (predictions, probabilities) = frame_of_logged(read), answers_of_logged(read)
    np.testing.assert_array_equal(frame.numbers, batch.frame.numbers)
    assert [None if code < 0 else frame.levels[0][code] for code in frame.codes[:, 0]] == [
        None,
        "gold",
        "é",
        None,
    ]
    assert (predictions == batch.predictions).all() and (probabilities == batch.probabilities).all()


def test_a_file_in_batches_is_logged_whole_or_not_at_all(store, log, journal):
    with suppress(KeyError), journal.recording(log) as recording:
        recording.add(answered("a")), recording.add(answered("b"))
        raise KeyError
    with journal.recording(log) as recording:
        recording.add(answered("c")), recording.add(answered("d"))
        catch_up(store)
        assert logged(store) == []
        recording.add(answered("e"))
    catch_up(store)
    assert logged_ids(store) == ["c", "d", "e"]
    assert list(store.settings.journals_dir.iterdir()) == []


@contextmanager
def files_limited_to(size):
    """Writes beyond this size are cut short and then fail, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_write_that_is_cut_short_refuses_the_answer_or_counts_the_loss(store, log, journal, monkeypatch):
    lost, large = [], answered([f"large {number}" for number in range(100_000)])
    monkeypatch.setattr(metrics, "count_unlogged", lambda *loss: lost.append(loss))
    send(journal, log, answered("a"))
    with files_limited_to(4_000_000):
        with refused(503, "cannot be written"):
            send(journal, log, large)
        with refused(503, "cannot be written"):
            send(journal, log, answered("b"), large)
        send(journal, log._replace(on_failure="answer"), large)
        send(journal, log._replace(on_failure="answer"), answered("b"), large, answered("c"))
    send(journal, log, answered("d"))
    catch_up(store)
    assert logged_ids(store) == ["a", "d"]
    assert lost == [("churn", 100_000), ("churn", 100_002)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "crash",
    [
        "sealing.catch_up = die",
        "store.log.add = die",
        "pathlib.Path.unlink = die",
        "store.log.forget_source = die",
    ],
)
def test_a_death_at_any_step_of_sealing_neither_loses_nor_repeats_a_row(store, log, crash):
    if "unlink" in crash:  # only of the journal itself, which follows the commit
        crash = (
            "unlink = pathlib.Path.unlink\npathlib.Path.unlink = "
            "lambda path, **options: die() if path.suffix == '.journal' else unlink(path, **options)"
        )
    # The journal's own thread may be the one that seals it, so the process must stay for that thread's death.
    code = f"{WRITER}\nimport time\n{crash}\nsend(answered('ab'))\nsealing.catch_up(store)\ntime.sleep(30)"
    assert run_python(store.settings, code)[0] == -signal.SIGKILL
    seal_closed(store)
    assert logged_ids(store) == ["a", "b"]
    assert list(store.settings.journals_dir.iterdir()) == []


@pytest.mark.slow
def test_writers_killed_at_full_speed_have_logged_all_that_they_acknowledged(store, log):
    code = f"""{WRITER}
journals.OPEN_SECONDS = 0.1
for number in itertools.count():
    send(answered([id := f"{{os.getpid()}}-{{number}}"]))
    print(id, flush=True)
"""
    writers, sent = [start_python(store.settings, code) for _ in range(2)], []
    while len(store.log.segments("churn")) < 6:
        sent += [writer.stdout.readline().strip() for writer in writers for _ in range(200)]
    for writer in writers:
        writer.kill()
        sent += writer.stdout.read().split("\n")[:-1]
        writer.wait()
    catch_up(store)
    ids = logged_ids(store)
    assert len(set(ids)) == len(ids) <= len(sent) + 2 and set(sent) <= set(ids)


@pytest.mark.cluster
@pytest.mark.parametrize("part", ["postgres", "s3"])
def test_an_outage_stops_no_answer_on_any_machine(cluster_settings, open_store, open_journal, request, part):
    stores = [open_store(replace(cluster_settings, data_dir=cluster_settings.data_dir / n)) for n in "ab"]
    publish(stores[0]), start_log(stores[0])
    journals, server = [open_journal(store) for store in stores], request.getfixturevalue(part)
    wait_until(lambda: all(journal.settings("churn") for journal in journals))
    server.stop()
    try:
        for journal, ids in zip(journals, ("ab", "cd"), strict=True):
            send(journal, journal.settings("churn"), answered(ids))
        with refused(503):
            catch_up(stores[0])
    finally:
        server.start()
    wait_until(lambda: sum(segment.rows for segment in stores[1].log.segments("churn")) >= 4)
    assert logged_ids(stores[0]) == list("abcd")


@pytest.mark.cluster
def test_journals_reach_s3_from_a_disk_that_has_no_room_left(cluster_settings, open_store):
    store = open_store(cluster_settings)
    publish(store), start_log(store)
    code = f"{WRITER}\nsend(answered('ab'))\ndie()"
    assert run_python(store.settings, code)[0] == -signal.SIGKILL
    full = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
    assert run_python(store.settings, f"{full}{SEALER}")[0] == 0
    assert logged_ids(store) == ["a", "b"] and list(store.settings.journals_dir.iterdir()) == []


def test_a_journal_waits_out_an_outage_of_storage(store, log, journal, monkeypatch):
    def fail(*_):
        raise ApiError(503, "Storage is unavailable.")

    with monkeypatch.context() as outage:
        outage.setattr(store.blobs, "put", fail)
        send(journal, log, answered("a"))
        with pytest.raises(ApiError, match="unavailable|still storing"):  # noqa: RUF043
            catch_up(store)
    catch_up(store)
    assert logged_ids(store) == ["a"]


def test_an_erased_id_leaves_the_files_and_any_journal_but_may_return(store, log, journal):
    seal_each(store, journal, log, [["secret", "b"], ["c"], ["secret"]])
    send(journal, log, answered(["secret", "d"]))  # as on another machine, it is sealed only afterwards
    key = int(keys_of(["secret"])[0])
    erasure = store.log.note_erasure("churn", "Customer", key, "tester")
    segments.retrying(lambda: upkeep.rewrite(store, store.log.segments("churn"), [erasure]))
    catch_up(store)
    assert logged_ids(store) == ["b", "c", "d"]
    assert store.blobs.listing("predictions").keys() == {
        segment.blob for segment in store.log.segments("churn")
    }
    seal_each(store, journal, log, [["secret"]])
    assert "secret" in logged_ids(store)


def test_small_segments_are_merged_and_expired_ones_deleted(store, log, journal, monkeypatch):
    seal_each(store, journal, log, ["ab", "c", "de"])
    before, today = logged(store), catalogue.now()

    def tidy_after(days):
        for module in (catalogue, upkeep):
            monkeypatch.setattr(module, "now", lambda: today + days * catalogue.DAY)
        upkeep.tidy(store, log)
        return len(store.blobs.listing("predictions"))

    assert tidy_after(89) == 1 and logged(store) == before
    assert tidy_after(91) == 0 and logged(store) == []


def test_of_two_workers_only_one_maintains_a_log(store, log, journal):
    publish(store, "other")
    other = start_log(store, "other", None)
    for name in ("churn", "other"):
        send(journal, journal.settings(name), answered("a", f"{name}:1"))
    catch_up(store)
    slow = store.log.claim_maintenance()
    first = next(slow)
    second = next(store.log.claim_maintenance())
    assert {first, second} == {log, other} and list(slow) == []


def test_a_backup_holds_the_log_up_to_the_last_answer(store, log, journal, tmp_path, open_store):
    send(journal, log, answered("ab"))
    backup(store.settings, tmp_path / "backup")
    restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")
    restored = open_store(Settings(data_dir=tmp_path / "new"))
    assert logged_ids(restored) == ["a", "b"] and restored.log.settings("churn") == log


def test_a_version_that_the_log_names_is_deleted_only_by_force(store, log, journal):
    seal_each(store, journal, log, ["a"])
    with refused(409, "Logged predictions name churn:1"):
        store.models.delete("churn:1")
    store.models.delete("churn:2"), store.models.delete("churn:1", force=True)
    assert [row["id"] for row in logged(store, "churn~2")] == ["a"]
    assert store.log.settings("churn") == log._replace(name="churn~2", is_on=False)
