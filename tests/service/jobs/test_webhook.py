"""Events reach a real receiver, whatever it or the worker does meanwhile."""

import threading
from dataclasses import replace

import pytest

from service.errors import ApiError
from service.jobs.worker.webhook import check_webhook
from service.store import events
from tests.receiver import SECRET, Receiver, accept
from tests.service.jobs.rig import Caller, Parent, eventually, working


def happen(store, count=1):
    with store.writing() as connection:
        for number in range(count):
            events.record(connection, "ci", "alias.set", "churn", {"comment": f"<b>größer {number}</b>"})


def ids(receiver):
    return [post["webhook-id"] for post in receiver.posts]


@pytest.mark.parametrize(
    ("url", "secret", "named"),
    [
        ("ftp://127.0.0.1/", SECRET, "CLASSIFYD_WEBHOOK_URL must"),
        ("127.0.0.1:9", SECRET, "CLASSIFYD_WEBHOOK_URL must"),
        ("http://127.0.0.1/", "", "CLASSIFYD_WEBHOOK_SECRET"),
        ("http://127.0.0.1/", "whsec_c2hvcnQ=", "24 bytes"),
        ("http://127.0.0.1/", "a long phrase, but one that is not in base64", "base64"),
    ],
)
def test_settings_that_could_deliver_nothing_are_refused(local_settings, url, secret, named):
    with pytest.raises(ApiError, match=named):
        check_webhook(replace(local_settings, webhook_url=url, webhook_secret=secret))


@pytest.mark.slow
def test_each_event_is_posted_signed_and_a_change_that_is_undone_is_not(any_settings):
    with Receiver() as receiver, working(any_settings, env=receiver.environment) as caller:
        with pytest.raises(ZeroDivisionError), caller.store.writing() as connection:
            events.record(connection, "ci", "version.deleted", "churn", {})
            raise ZeroDivisionError
        happen(caller.store, 20)
        eventually(lambda: len(receiver.posts) >= 20)
        stored = caller.store.events.list("", 100)["items"]
    posts = sorted(receiver.posts, key=lambda post: post["webhook-id"], reverse=True)
    assert [post["data"] for post in posts] == stored
    assert [post["timestamp"] for post in posts] == [event["time"] for event in stored]
    assert {post["type"] for post in posts} == {"alias.set"}


@pytest.mark.slow
def test_a_post_that_is_cut_off_by_killing_the_worker_is_sent_again(any_settings):
    release = threading.Event()
    with (
        Receiver(lambda call: release.wait(120)) as receiver,
        working(any_settings, env=receiver.environment) as caller,
    ):
        happen(caller.store)
        eventually(lambda: receiver.posts)
        caller.parent.kill()
        happen(caller.store)  # while no worker runs
        receiver.answer = accept
        caller.parent.start()
        eventually(lambda: len(receiver.posts) >= 3)
        release.set()
    first, second = sorted(set(ids(receiver)))
    assert sorted(ids(receiver)) == [first, first, second]


@pytest.mark.slow
def test_a_receiver_that_hangs_delays_no_job(local_settings):
    release = threading.Event()
    with (
        Receiver(lambda call: release.wait(120)) as receiver,
        working(local_settings, env=receiver.environment) as caller,
    ):
        happen(caller.store, 50)
        eventually(lambda: len(receiver.posts) >= 8)
        assert caller.run("echo")["status"] == "succeeded"
        assert len(set(ids(receiver))) < 50  # the receiver still holds every slot
        release.set()


@pytest.mark.slow
def test_a_redirect_is_a_failure_and_an_endless_answer_is_not_read(local_settings):
    hung_up = []

    def endless(call):
        call.send_response(307 if len(receiver.posts) == 1 else 200)
        call.send_header("Location", "/elsewhere")
        call.end_headers()
        try:
            for _ in range(4096):
                call.wfile.write(bytes(1 << 16))
        except OSError:
            hung_up.append(True)

    with Receiver(endless) as receiver, working(local_settings, env=receiver.environment) as caller:
        happen(caller.store)
        eventually(lambda: len(hung_up) == 2)
    assert [post["path"] for post in receiver.posts] == ["/hook?token=private"] * 2
    assert "the webhook answered 307" in caller.parent.log_path.read_text()


@pytest.mark.slow
def test_a_receiver_that_is_down_is_tried_again_and_its_address_is_not_logged(local_settings):
    with Receiver() as receiver:
        pass
    with working(local_settings, env=receiver.environment) as caller:
        happen(caller.store)
        eventually(lambda: caller.parent.log_path.read_text().count("failed with ConnectionError") >= 2)
    assert "private" not in caller.parent.log_path.read_text()


@pytest.mark.slow
def test_turning_the_webhook_on_does_not_send_the_past(local_settings):
    with Receiver() as receiver, Caller(local_settings) as caller:
        happen(caller.store)
        with Parent(local_settings):
            eventually(lambda: not caller.store.events.any_unsent())
        happen(caller.store)
        with Parent(local_settings, env=receiver.environment):
            eventually(lambda: receiver.posts)
        assert ids(receiver) == [caller.store.events.list("", 1)["items"][0]["id"]]
