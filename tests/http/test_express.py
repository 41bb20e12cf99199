"""The express lane and Flask answer alike, refusals included."""

import json
import socket
import time
from contextlib import ExitStack
from http.client import parse_headers

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.http.calls import CHURN, CUSTOMER, fit, predict

THROUGH_FLASK = {"Content-Encoding": "identity"}  # changes nothing, but the lane takes no encoded body

numbers = st.none() | st.integers(-100, 100) | st.floats(-1e3, 1e3) | st.sampled_from(["12", "NA", " 1.5 "])
levels = st.none() | st.sampled_from(["One year", "Two year", "one YEAR", "Ten years", "", 7])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*CUSTOMER, "other"]), inner),
    max_leaves=5,
)
arrays = st.tuples(numbers, numbers, levels)
objects = st.fixed_dictionaries(
    {"tenure": numbers, "MonthlyCharges": numbers, "Contract": levels}, optional={"other": anything}
)
tables = st.one_of(
    st.lists(arrays, min_size=1, max_size=4),
    st.lists(objects, min_size=1, max_size=4),
    st.lists(arrays, min_size=1, max_size=2).map(lambda rows: rows * 150),
    st.lists(arrays | objects | st.tuples(anything, anything, anything) | anything, max_size=3),
    anything,
)
headers = st.fixed_dictionaries(
    {},
    optional={
        "Content-Type": st.sampled_from(
            [
                "application/json",
                "application/json; charset=utf-8",
                "application/x-www-form-urlencoded",
                "text/xml",
            ]
        ),
        "Accept": st.sampled_from(["application/json", "*/*", "text/csv", "Text/CSV"]),
    },
)


@pytest.fixture(scope="module")
def models(server, churn):
    paths = [
        churn,
        fit(server, "svm", CHURN, target="Churn"),
        fit(
            server,
            "tree",
            CHURN,
            labels=[at * 7 % 400 for at in range(400)],
            exclude=["Churn"],
            task="regression",
        ),
    ]
    for path in paths:
        predict(server, path, [CUSTOMER])  # the lane serves only what is loaded
    return paths


def seen(response):
    return response.status_code, response.headers["Content-Type"], response.content


def test_the_two_requests_take_different_ways(server, models):
    def came_from_flask(headers):
        response = server.post(f"{models[0]}/predict", json={"rows": [CUSTOMER]}, headers=headers)
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        return "content-type" in list(response.raw.headers)  # the bridge to Flask lowers the names

    assert came_from_flask(THROUGH_FLASK)
    assert any(not came_from_flask({}) for _ in range(20))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2), tables, headers, st.sampled_from([None] * 8 + ["", "wrong"]))
def test_both_ways_give_the_same_bytes(server, models, which, rows, headers, key):
    path, body = f"{models[which]}/predict", json.dumps({"rows": rows})
    express = server.post(path, data=body, headers=headers, key=key)
    assert seen(express) == seen(server.post(path, data=body, headers=headers | THROUGH_FLASK, key=key))
    assert express.status_code < 500


def raw_request(server, path, document, *more_headers):
    body = json.dumps(document)
    head = [f"POST {path}/predict HTTP/1.1", "Host: localhost", f"Authorization: Bearer {server.key}"]
    return "\r\n".join([*head, f"Content-Length: {len(body)}", *more_headers, "", body]).encode()


def read_answer(stream):
    status = int(stream.readline().split()[1])
    headers = parse_headers(stream)
    return status, headers, stream.read(int(headers.get("Content-Length", 0)))


@pytest.fixture
def connection(server):
    with socket.create_connection(("127.0.0.1", server.port), 60) as link, link.makefile("rb") as stream:
        yield link, stream


def test_pipelined_requests_are_answered_in_order_whichever_way_each_takes(server, models, connection):
    link, stream = connection
    plain, with_option, wrong = {"rows": [CUSTOMER]}, {"rows": [CUSTOMER], "threshold": 0.5}, {"rows": [[]]}
    documents = [plain, plain, with_option, plain, wrong, plain]
    calls = [
        raw_request(server, models[0], each, f"X-Request-Id: r{at}") for at, each in enumerate(documents)
    ]
    link.sendall(b"".join(calls))
    answers = [read_answer(stream) for _ in calls]
    assert [headers["X-Request-Id"] for _, headers, _ in answers] == [f"r{at}" for at in range(6)]
    assert [status for status, _, _ in answers] == [200, 200, 200, 200, 422, 200]
    assert len({content for status, _, content in answers if status == 200}) == 1


def test_a_body_may_come_in_pieces_in_chunks_or_after_a_go_ahead(server, models, connection):
    link, stream = connection
    document = {"rows": [CUSTOMER]}
    expected = server.post(f"{models[0]}/predict", json=document, headers=THROUGH_FLASK).content
    call = raw_request(server, models[0], document)
    for pause in (0.02, 1.2):  # the connection holds a body back for a second at most
        for piece in (call[:10], call[10:-20]):
            link.sendall(piece)
        time.sleep(pause)
        link.sendall(call[-20:])
        assert read_answer(stream)[2] == expected
    call = raw_request(server, models[0], document, "Expect: 100-continue")
    link.sendall(call[:-20])
    assert read_answer(stream)[0] == 100
    link.sendall(call[-20:])
    assert read_answer(stream)[2] == expected
    assert server.post(f"{models[0]}/predict", data=iter([json.dumps(document).encode()])).content == expected


def test_a_connection_is_closed_after_the_answer_if_the_caller_asks(server, models, connection):
    link, stream = connection
    link.sendall(raw_request(server, models[0], {"rows": [CUSTOMER]}, "Connection: close"))
    assert read_answer(stream)[0] == 200
    assert stream.read() == b""


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 2),
    st.lists(arrays, min_size=8, max_size=8) | st.lists(arrays | objects | anything, max_size=6),
)
def test_rows_that_arrive_together_are_answered_as_if_alone(server, models, which, odd_rows):
    plain_rows = [[tenure, 20.5 + tenure, "One year"] for tenure in range(8)]
    for rows in (plain_rows, odd_rows):
        with ExitStack() as stack:
            links = [
                stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)) for _ in rows
            ]
            calls = [raw_request(server, models[which], {"rows": [row]}) for row in rows]
            for piece in (slice(-1), slice(-1, None)):  # the last bytes all go at nearly the same moment
                for link, call in zip(links, calls, strict=True):
                    link.sendall(call[piece])
            answers = [read_answer(stack.enter_context(link.makefile("rb"))) for link in links]
        for row, (status, _, content) in zip(rows, answers, strict=True):
            alone = server.post(
                f"{models[which]}/predict", data=json.dumps({"rows": [row]}), headers=THROUGH_FLASK
            )
            assert (status, content) == (alone.status_code, alone.content)


def test_rows_of_many_classes_without_probabilities_are_counted_once(server):
    model = fit(server, "perceptron", [[n] for n in range(300)], labels=[n // 2 for n in range(300)])
    predict(server, model, [[0]])
    for _ in range(3):  # more rows than one batch of 150 classes holds
        assert len(predict(server, model, [[1]] * 4000)["predictions"]) == 4000
    name = model.rpartition("/")[2].partition(":")[0]
    assert f'rows_total{{model="{name}",version="1"}} 12001.0' in server.get("/metrics").text


def test_a_thousand_rows_are_cheap_enough_for_a_boosted_model_but_not_for_a_forest(server):
    def ever_takes_the_lane(path):
        calls = (server.post(f"{path}/predict", json={"rows": [CUSTOMER] * 1000}) for _ in range(10))
        return any(call.ok and "Content-Type" in list(call.raw.headers) for call in calls)

    assert ever_takes_the_lane(fit(server, "boosting", CHURN, target="Churn", params={"rounds": 200}))
    assert not ever_takes_the_lane(fit(server, "forest", CHURN, target="Churn"))
