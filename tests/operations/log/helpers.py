"""Traffic for a log, rows put into it behind the server's back, and ways into its stored files."""

import gzip
import io
import itertools
import secrets
import sqlite3
import threading
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import numpy as np
import psycopg
import pyarrow.parquet as pq
import requests
from obstore.store import LocalStore, S3Store

from models.data.frame import Feature, Frame
from service.store.prediction_log.catalogue import now
from service.store.prediction_log.journal_format import encoded
from service.store.prediction_log.records import Answered, Layout
from tests.http.calls import every_item, new_name
from tests.operations.helpers import ok, train
from tests.server import wait_until

_numbers = itertools.count()


def start_logging(server, name=None, **settings):
    """Trains a model of x0, x1 and x2, with a log whose IDs are in `who`. Returns its name."""
    name = name or new_name()
    ok(train(server, name, cv=False))
    ok(server.put(f"/v1/models/{name}/log", json={"id": "who", **settings}))
    return name


def rows_of(*ids, column="who"):
    return [{column: id, "x0": 0.5, "x1": 0, "x2": 0} for id in ids]


def predict_for(server, ref, *ids, column="who"):
    return ok(server.post(f"/v1/models/{ref}/predict", json={"rows": rows_of(*ids, column=column)}))


def send_outcomes(server, name, *ids, column="who", y="yes", headers=None, **options):
    rows = [{column: id, "y": y} for id in ids]
    return ok(server.post(f"/v1/models/{name}/outcomes", json={"rows": rows, **options}, headers=headers))


def items(server, name, **query):
    return every_item(server, f"/v1/models/{name}/predictions", **query)


def erase(server, name, id, **query):
    return server.delete(f"/v1/models/{name}/predictions", params={"id": id, **query})


def ask(server, name, count=1, x0=0.5):
    """The IDs of a call's rows if it was answered, and else none."""
    rows = [{"who": f"id-{next(_numbers)}", "x0": x0, "x1": 0, "x2": 0} for _ in range(count)]
    with suppress(requests.RequestException):
        if server.post(f"/v1/models/{name}/predict", json={"rows": rows}, timeout=30).ok:
            return [row["who"] for row in rows]
    return []


def logged(server, name):
    return Counter(item["id"] for item in every_item(server, f"/v1/models/{name}/predictions", limit=10_000))


@contextmanager
def traffic(servers, name):
    """Gives the growing list of the IDs that were answered."""
    answered, stopping = [], threading.Event()

    def call(server, count):
        while not stopping.wait(0.005):
            answered.extend(ask(server, name, count))

    with ThreadPoolExecutor(2 * len(servers)) as pool:
        callers = [pool.submit(call, server, count) for server in servers for count in (1, 3)]
        try:
            yield answered
        finally:
            stopping.set()
    for caller in callers:
        caller.result()


def wait_for_more(answered):
    before = len(answered)
    wait_until(lambda: len(answered) > before + 200, seconds=120)


def assert_logged_once(server, name, answered):
    wait_until(lambda: logged(server, name).keys() >= set(answered), every=1)
    assert set(logged(server, name).values()) == {1}


def query(server, statement):
    """The rows that a statement gives on the server's database."""
    url = server.env.get("CLASSIFYD_DATABASE_URL")
    connection = psycopg.connect(url) if url else sqlite3.connect(server.data_dir / "classifyd.db")
    with closing(connection):
        return connection.execute(statement).fetchall()


def revision(server):
    return query(server, "SELECT changes FROM registry")[0][0]


def record(name, id, time=None, with_layout=False):
    """The bytes that a journal gets for one row, answered by the first version of `start_logging`."""
    features = tuple(Feature(f"x{at}", "number") for at in range(3))
    frame = Frame(features, np.zeros((1, 3)), np.empty((1, 0), np.int32))
    layout = Layout(f"{name}:1", features, ("no", "yes"))
    batch = Answered(layout, frame, np.array([1]), np.array([[0.25, 0.75]]), 0.5, [None], ["call"], [id])
    return encoded(batch, "who", time or now(), with_layout)


def leave_journal(server, name, content, as_of=None):
    """Puts a journal into the data folder, as a web worker would that then died."""
    folder = server.data_dir / "journals"
    folder.mkdir(exist_ok=True)
    (draft := server.data_dir / "draft").write_bytes(content)
    draft.rename(folder / f"{name}.{now()}.{secrets.token_hex(8)}.{as_of or revision(server)}.journal")


def storage(server):
    """The server's folder or bucket."""
    if not (url := server.env.get("CLASSIFYD_STORAGE_URL")):
        return LocalStore(server.data_dir / "blobs")
    return S3Store.from_url(
        url,
        endpoint=server.env["AWS_ENDPOINT_URL"],
        access_key_id=server.env["AWS_ACCESS_KEY_ID"],
        secret_access_key=server.env["AWS_SECRET_ACCESS_KEY"],
        client_options={"allow_http": True},
    )


def stored_files(server, folder="", name=""):
    store = storage(server)
    keys = [entry["path"] for entry in store.list(folder).collect() if name in entry["path"]]
    return {key: bytes(store.get(key).bytes()) for key in keys}


def holds(content, text):
    """Whether a file has the text, as it is or once it is unpacked."""
    if text.encode() in content:
        return True
    if content.startswith(b"PAR1"):  # as dictionaries too, which can hold texts that no row uses
        metadata = pq.read_metadata(io.BytesIO(content))
        columns = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(io.BytesIO(content), read_dictionary=columns).read().flatten()
        chunks = (chunk for column in table.columns for chunk in column.chunks)
        return any(
            text.encode() in bytes(buffer or b"")
            for each in chunks
            for buffer in getattr(each, "dictionary", each).buffers()
        )
    if content.startswith(b"\x1f\x8b"):
        return holds(gzip.decompress(content), text)
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(holds(archive.read(member), text) for member in archive.namelist())
    return False


def places_of(text, server, folder):
    """Every file under a folder, object of the bucket and row of PostgreSQL that holds the text."""
    found = set()
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            if holds(path.read_bytes(), text):
                found.add(path.relative_to(folder).as_posix())
    if "CLASSIFYD_STORAGE_URL" in server.env:
        found |= {f"bucket/{key}" for key, content in stored_files(server).items() if holds(content, text)}
        listing = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('public', 'dbos')"
        for schema, table in query(server, listing):
            if text in str(query(server, f"SELECT * FROM {schema}.{table}")):
                found.add(f"database/{table}")
    return found
