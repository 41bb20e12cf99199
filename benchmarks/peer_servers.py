"""FastAPI + onnxruntime and MLServer, each serving logistic regression from one worker on loopback."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import requests

from benchmarks.environments import child_variables, python_of
from benchmarks.tables import Table
from tests.server import free_port, wait_until


class PeerServer(NamedTuple):
    predict_url: str
    pid: int


def export_models(table: Table) -> Path:
    """The folder in which the servers find the table's model."""
    folder = table.run.folder / "peer-models"
    if not folder.exists():
        folder.mkdir()
        command = [python_of("libraries"), "-m", "benchmarks.peers.export", str(table.file()), table.target]
        subprocess.run(command, cwd=folder, env=child_variables(), check=True)
    return folder


@contextmanager
def stopping(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()


@contextmanager
def _serving(command: list[str], folder: Path, ready_url: str) -> Iterator[int]:
    log_path = folder / "log"
    with log_path.open("ab") as log:
        process = subprocess.Popen(command, cwd=folder, env=child_variables(), stdout=log, stderr=log)

    def is_ready() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"The peer ended:\n{log_path.read_text()[-3000:]}")
        try:
            return requests.get(ready_url, timeout=30).ok
        except requests.ConnectionError:
            return False

    with stopping(process):
        wait_until(is_ready, seconds=180)
        yield process.pid


@contextmanager
def fastapi(folder: Path, app: str = "onnx_app") -> Iterator[PeerServer]:
    port = free_port()
    command = [python_of("libraries"), "-m", "uvicorn", f"benchmarks.peers.{app}:app"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--loop", "uvloop", "--http", "httptools"]
    command += ["--no-access-log", "--no-proxy-headers", "--no-server-header", "--no-date-header"]
    with _serving(command, folder, f"http://127.0.0.1:{port}/ready") as pid:
        yield PeerServer(f"http://127.0.0.1:{port}/predict", pid)


@contextmanager
def mlserver(folder: Path) -> Iterator[PeerServer]:
    port = free_port()
    # Inference in the server's own process, with no metrics, logs or gzip, is its fastest on one core.
    settings = {"parallel_workers": 0, "metrics_endpoint": None, "debug": False, "gzip_enabled": False}
    address = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port()}
    model = {"implementation": "mlserver_sklearn.SKLearnModel", "parameters": {"uri": "model.joblib"}}
    (folder / "settings.json").write_text(json.dumps(settings | address))
    (folder / "model-settings.json").write_text(json.dumps({"name": "model", **model}))
    command = [str(Path(python_of("mlserver")).with_name("mlserver")), "start", "."]
    url = f"http://127.0.0.1:{port}/v2/models/model"
    with _serving(command, folder, f"{url}/ready") as pid:
        yield PeerServer(f"{url}/infer", pid)


PEER_SERVERS: dict[str, Callable[[Path], Any]] = {"FastAPI": fastapi, "MLServer": mlserver}


def v2_request(rows: list[list[float]]) -> dict[str, Any]:
    """Asks for probabilities alone, as MLServer would run the model again for the labels."""
    cells = [cell for row in rows for cell in row]
    tensor = {"name": "input", "shape": [len(rows), len(rows[0])], "datatype": "FP64", "data": cells}
    return {"inputs": [tensor], "outputs": [{"name": "predict_proba"}]}
