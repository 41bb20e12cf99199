import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from classifyd_client import Client
from tests.protocols.conftest import CHURN


@pytest.fixture
def client(server):
    with Client(server.url, server.key) as opened:
        yield opened


@pytest.fixture(scope="session")
def model(server):
    with Client(server.url, server.key) as client:
        return client.train("logistic", CHURN, target="Churn", name="client-churn", cv=False)["id"]


class Relay(ThreadingHTTPServer):
    """Stands before the real service, to see each request and to spoil some.

    `script` says what befalls each request in turn: None passes it on; (status, headers) turns it away;
    "lose" passes it on and loses the answer; a function is called first.
    """

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Relaying)
        self.target, self.url = target, f"http://127.0.0.1:{self.server_port}"
        self.script, self.seen = [], []


class Relaying(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers))
        fate = self.server.script.pop(0) if self.server.script else None
        if isinstance(fate, tuple):
            return self.answer(*fate, b"<p>Turned away</p>")
        if callable(fate):
            fate()
        url = self.server.target + self.path
        real = requests.request(self.command, url, data=body, headers=dict(self.headers), timeout=120)
        if fate != "lose":
            self.answer(real.status_code, {}, real.content)

    do_GET = do_DELETE = do_POST

    def answer(self, status, headers, content):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(server):
    with Relay(server.url) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
