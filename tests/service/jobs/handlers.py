"""Handlers that misbehave on request. A run notes its process ID in the file `request["log"]`."""

import ctypes
import os
import resource
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil

from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from service.errors import ApiError
from service.jobs import Spread

threading.Thread(target=threading.Event().wait, daemon=True).start()  # as the thread pool would


def note_run(request):
    """How many runs there have been, this one included."""
    with open(request["log"], "a") as log:
        log.write(f"{os.getpid()}\n")
    return len(Path(request["log"]).read_text().split())


def wait_for_gate(request):
    while "gate" in request and not Path(request["gate"]).exists():
        time.sleep(0.01)


def echo(context, request):
    return {"request": request, "upload": context.upload and context.upload.read_text()}


def describe(context, request):
    threads = [thread.id for thread in psutil.Process().threads()] if sys.platform == "linux" else [0]
    return {
        "path": sys.path,
        "niceness": sorted({os.getpriority(os.PRIO_PROCESS, thread) for thread in threads}),
        "session": os.getsid(0),
        "workers": context.workers,
        "seconds_spent": context.seconds_spent(),
        "seconds_left": context.seconds_left(),
        "threads": os.environ["CLASSIFYD_THREADS"],
        "has_dbos": "dbos" in sys.modules,
    }


def gated(context, request):
    runs = note_run(request)
    context.progress(1, 4)
    wait_for_gate(request)
    return {"runs": runs, **echo(context, {})}


def stuck(context, request):
    """Blocks in native code that keeps the GIL, where no Python thread or signal handler can run."""
    note_run(request)
    while True:
        ctypes.PyDLL(None).sleep(1000)


def polite(context, request):
    while True:
        check_deadline()
        time.sleep(0.01)


def hog(context, request):
    held = np.ones(request["megabytes"] << 20, np.uint8)
    time.sleep(300)
    return {"sum": int(held.sum())}


def hold(context, request):
    runs = note_run(request)
    held = np.ones(request["megabytes"] << 20, np.uint8)
    wait_for_gate(request)
    return {"runs": runs, "sum": int(held.sum())}


def maintain_logs(context, request):
    note_run({"log": context.settings.data_dir.with_name("maintained")})


def crash(context, request):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if (runs := note_run(request)) <= request["times"]:
        os.kill(os.getpid(), request["signal"])
    return {"runs": runs}


def refuse(context, request):
    if request["how"] == "invalid":
        raise InvalidInput("Not a number.", row=3, column="age")
    if request["how"] == "refusal":
        raise ApiError(413, "Too many rows.")
    if request["how"] == "memory":
        return {"sum": np.ones(1 << 60, np.uint8).sum()}
    return {"number": float(request["cell"])}


def publish(context, request):
    note_run(request)
    wait_for_gate(request)
    record = context.store.models.publish(request["name"], {"classifier": "tree"}, {"w": [1]}, context.job_id)
    if request.get("then_stick"):
        stuck(context, request)
    return record


def spread(context, request):
    if context.parts is None:
        return Spread(request.get("kind", "square"), request["parts"])
    return {
        "squares": [part["square"].item() for part in context.parts],
        "uploads": [part["upload"] for part in context.parts],
        "machines": sorted({part["machine"] for part in context.parts}),
    }


def square(context, request):
    if "log" in request:
        note_run(request)
    context.progress(5, 10)
    wait_for_gate(request)
    if request["number"] < 0:
        raise InvalidInput("Negative.", field="number")
    machine = context.settings.data_dir.name
    return {"square": np.array([request["number"] ** 2]), "machine": machine, **echo(context, {})}


HANDLERS = {
    handler.__name__: handler
    for handler in (echo, describe, gated, stuck, polite, hog, hold, crash, refuse, publish, spread, square)
} | {"maintain-logs": maintain_logs}
