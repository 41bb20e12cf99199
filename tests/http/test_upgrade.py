"""Java's HttpClient and `curl --http2` offer HTTP/2 with each request, and go on in HTTP/1.1 if declined."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

OFFER = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
BODY = b'{"matrix": [[2, 0], [0, 3]]}'


@pytest.mark.parametrize(
    "body", [BODY, [BODY[:9], BODY[9:]], BODY + b" " * 3_000_000], ids=["whole", "chunked", "large"]
)
def test_a_request_that_offers_an_upgrade_keeps_its_body_and_its_connection(server, body):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        for _ in range(2):
            headers = OFFER | {"Authorization": f"Bearer {server.key}"}
            connection.request("POST", "/v1/kernels/gram", body, headers)
            assert json.load(connection.getresponse())["eigenvalues"] == [3, 2]
