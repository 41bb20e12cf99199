"""A webhook's receiver on loopback, which checks each post with the Standard Webhooks library."""

import base64
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a secret for the tests' receiver").decode()


def accept(call):
    call.send_response(204)
    call.end_headers()


class Receiver:
    """`posts` holds every verified post. `answer` may be replaced, to be slow or to refuse."""

    def __init__(self, answer=accept):
        self.answer = answer
        self.posts = []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                post = Webhook(SECRET).verify(body, dict(self.headers))
                receiver.posts.append(post | {"webhook-id": self.headers["webhook-id"], "path": self.path})
                with suppress(OSError):  # the sender has hung up
                    receiver.answer(self)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/hook?token=private"
        self.environment = {"CLASSIFYD_WEBHOOK_URL": self.url, "CLASSIFYD_WEBHOOK_SECRET": SECRET}

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
