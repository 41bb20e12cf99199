"""Clients that stall or leave hold no thread, and no connection for long."""

import socket
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests
import uvicorn
from flask import Flask, Response

from service.api.asgi import front, wsgi
from service.api.context import current_exchange
from service.server import connection
from service.settings import MB, Settings
from tests.server import wait_until


@pytest.fixture
def web(tmp_path, monkeypatch):
    """The real connection and front, around three small views, with two threads."""
    monkeypatch.setattr(wsgi, "THREADS", 2)
    monkeypatch.setattr(front, "ExpressLane", lambda *_: None)
    app, events = Flask(__name__), []

    @app.get("/long")
    def long():
        response = Response(b"x" * (MB // 8) for _ in range(160))
        response.call_on_close(lambda: events.append("closed"))
        return response

    @app.get("/patient")
    def patient():
        events.append("began")
        wait_until(lambda: current_exchange().caller_left)
        events.append("stopped")
        return ""

    app.get("/short")(lambda: "short")
    application = front.Front(SimpleNamespace(settings=Settings(data_dir=tmp_path)), None, app)
    options = {"http": connection.Connection, "loop": "uvloop", "lifespan": "off", "log_config": None}
    server = uvicorn.Server(uvicorn.Config(application, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as links:
        address = listener.getsockname()

        def send(data):
            link = links.enter_context(socket.create_connection(address, 60))
            link.sendall(data)
            return link

        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{address[1]}", send=send, events=events)
        links.close()
        server.should_exit = True
        thread.join(60)


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def test_callers_that_never_read_hold_no_thread(web):
    links = [web.send(get("/long")) for _ in range(6)]
    assert all(link.recv(12) == b"HTTP/1.1 200" for link in links)
    assert requests.get(f"{web.url}/short", timeout=30).text == "short"
    assert not web.events
    assert len(requests.get(f"{web.url}/long", timeout=30).content) == 20 * MB


def test_a_caller_that_never_reads_is_dropped_and_its_answer_closed(web, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.1)
    web.send(get("/long"))
    assert wait_until(lambda: web.events) == ["closed"]


@pytest.mark.parametrize("sent", [b"", b"GET /short HTTP/1.1\r\nHo", get("/short") + b"GET /sh"])
def test_a_caller_that_never_finishes_its_headers_is_dropped(web, monkeypatch, sent):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.1)
    link = web.send(sent)
    while link.recv(MB):  # it would time out if the connection stayed open
        pass


def test_a_caller_may_wait_long_for_its_answer_and_the_view_learns_when_it_leaves(web, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.1)
    link = web.send(get("/patient"))
    wait_until(lambda: web.events)
    time.sleep(0.5)
    assert web.events == ["began"]
    link.close()
    wait_until(lambda: web.events == ["began", "stopped"])
